//! The extensions that are implemented, and what each turns on.

macro_rules! features {
    ($($feature:ident)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the flags")]
        enum Position {
            $($feature,)*
        }

        bitflags::bitflags! {
            /// `DESKTOP_4` and `ES_3_2` stand for what older versions lack of those versions' core.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct Features: u128 {
                $(const $feature = 1 << Position::$feature as u32;)*
            }
        }
    };
}

features! {
    DESKTOP_4 ES_3_2 CONVERSIONS F64 I64 STORAGE_8 STORAGE_16 I8 I16 SIZED F16 ATOMIC_I64 ATOMIC_FLOAT IMAGE_I64
    SUBGROUP SUBGROUP_VOTE SUBGROUP_BALLOT SUBGROUP_ARITHMETIC SUBGROUP_SHUFFLE SUBGROUP_RELATIVE SUBGROUP_CLUSTERED
    SUBGROUP_QUAD SUBGROUP_ROTATE SUBGROUP_I8 SUBGROUP_I16 SUBGROUP_I64 SUBGROUP_F16 QUAD_CONTROL GROUP_VOTE BALLOT
    CLOCK REALTIME_CLOCK DRAW_PARAMETERS STENCIL_EXPORT VERTEX_LAYER INTERLOCK POST_DEPTH_COVERAGE EARLY_COVERAGE
    SPARSE LOD_CLAMP SHADOW_LOD SAMPLERLESS REFERENCES REFERENCE_ARITHMETIC SCALAR_LAYOUT SHARED_BLOCKS NON_UNIFORM
    UNIFORM_HINT NON_TEMPORAL NULL_INITIALIZER MEMORY_SCOPES SPLIT_BARRIER ATTRIBUTES UNIFORM_CONTROL_FLOW
    RECONVERGENCE DEMOTE TERMINATE PRINTF EXPECT INTEGER_DOT DEVICE_GROUP MULTIVIEW DENSITY BARYCENTRICS SHADING_RATE
    ANY_ATTACHMENT COMPUTE_DERIVATIVES MESH RAY_TRACING RAY_QUERY RAY_MASK RAY_POSITIONS COOPERATIVE INTRINSICS
    TILE_IMAGE
}

macro_rules! extensions {
    ($([$($feature:ident)*] $($name:literal)+,)*) => {
        /// What the extension `GL_name` turns on.
        pub fn find(name: &str) -> Option<Features> {
            Some(match name {
                $($($name)|+ => Features::empty()$(.union(Features::$feature))*,)*
                _ => return None,
            })
        }

        const NAMES: &[&str] = &[$($($name,)+)*];
    };
}

extensions! {
    [] "ARB_separate_shader_objects" "ARB_explicit_attrib_location" "ARB_explicit_uniform_location",
    [] "ARB_uniform_buffer_object" "ARB_shading_language_include" "GOOGLE_include_directive",
    [] "GOOGLE_cpp_style_line_directive" "ARB_fragment_coord_conventions" "ARB_draw_instanced" "ARB_texture_rectangle",
    [] "ARB_shader_texture_lod" "ARB_vertex_attrib_64bit" "ARB_conservative_depth" "ARB_arrays_of_arrays",
    [] "ARB_cull_distance" "EXT_clip_cull_distance" "ARB_viewport_array" "OES_standard_derivatives" "EXT_frag_depth",
    [] "EXT_shader_texture_lod" "EXT_blend_func_extended" "EXT_shader_non_constant_global_initializers",
    [] "EXT_shader_image_load_formatted" "EXT_shader_integer_mix" "EXT_spec_constant_composites",
    [] "EXT_geometry_point_size" "OES_geometry_point_size" "EXT_tessellation_point_size" "OES_tessellation_point_size",
    [] "EXT_ray_flags_primitive_culling" "EXT_opacity_micromap" "KHR_vulkan_glsl" "ARB_shader_atomic_counters",
    [] "EXT_texture_offset_non_const",
    [DESKTOP_4] "ARB_gpu_shader5" "ARB_shader_bit_encoding" "ARB_shading_language_packing" "ARB_texture_gather",
    [DESKTOP_4] "ARB_texture_query_lod" "ARB_texture_query_levels" "ARB_texture_cube_map_array",
    [DESKTOP_4] "ARB_texture_multisample" "ARB_sample_shading" "ARB_shader_image_load_store" "ARB_shader_image_size",
    [DESKTOP_4] "ARB_shader_texture_image_samples" "ARB_shader_storage_buffer_object" "ARB_compute_shader",
    [DESKTOP_4] "ARB_derivative_control" "ARB_tessellation_shader" "ARB_shading_language_420pack",
    [DESKTOP_4] "ARB_enhanced_layouts",
    [ES_3_2] "EXT_geometry_shader" "OES_geometry_shader" "EXT_tessellation_shader" "OES_tessellation_shader",
    [ES_3_2] "EXT_gpu_shader5" "OES_gpu_shader5" "EXT_shader_io_blocks" "OES_shader_io_blocks" "EXT_texture_buffer",
    [ES_3_2] "OES_texture_buffer" "EXT_texture_cube_map_array" "OES_texture_cube_map_array" "OES_sample_variables",
    [ES_3_2] "OES_shader_image_atomic" "OES_shader_multisample_interpolation",
    [ES_3_2] "OES_texture_storage_multisample_2d_array" "ANDROID_extension_pack_es31a",
    [CONVERSIONS] "EXT_shader_implicit_conversions",
    [F64] "ARB_gpu_shader_fp64",
    [I64] "ARB_gpu_shader_int64",
    [STORAGE_8] "EXT_shader_8bit_storage",
    [STORAGE_16] "EXT_shader_16bit_storage",
    [I8 CONVERSIONS] "EXT_shader_explicit_arithmetic_types_int8",
    [I16 CONVERSIONS] "EXT_shader_explicit_arithmetic_types_int16",
    [SIZED CONVERSIONS] "EXT_shader_explicit_arithmetic_types_int32" "EXT_shader_explicit_arithmetic_types_float32",
    [I64 CONVERSIONS] "EXT_shader_explicit_arithmetic_types_int64",
    [F16 CONVERSIONS] "EXT_shader_explicit_arithmetic_types_float16",
    [F64 CONVERSIONS] "EXT_shader_explicit_arithmetic_types_float64",
    [I8 I16 I64 F16 F64 SIZED CONVERSIONS] "EXT_shader_explicit_arithmetic_types",
    [F16 CONVERSIONS] "AMD_gpu_shader_half_float",
    [I16 CONVERSIONS] "AMD_gpu_shader_int16",
    [ATOMIC_I64] "EXT_shader_atomic_int64",
    [ATOMIC_FLOAT] "EXT_shader_atomic_float" "EXT_shader_atomic_float2",
    [IMAGE_I64] "EXT_shader_image_int64",
    [SUBGROUP] "KHR_shader_subgroup_basic",
    [SUBGROUP_VOTE SUBGROUP] "KHR_shader_subgroup_vote",
    [SUBGROUP_BALLOT SUBGROUP] "KHR_shader_subgroup_ballot",
    [SUBGROUP_ARITHMETIC SUBGROUP] "KHR_shader_subgroup_arithmetic",
    [SUBGROUP_SHUFFLE SUBGROUP] "KHR_shader_subgroup_shuffle",
    [SUBGROUP_RELATIVE SUBGROUP] "KHR_shader_subgroup_shuffle_relative",
    [SUBGROUP_CLUSTERED SUBGROUP] "KHR_shader_subgroup_clustered",
    [SUBGROUP_QUAD SUBGROUP] "KHR_shader_subgroup_quad",
    [SUBGROUP_ROTATE SUBGROUP] "KHR_shader_subgroup_rotate",
    [SUBGROUP_I8 I8 CONVERSIONS] "EXT_shader_subgroup_extended_types_int8",
    [SUBGROUP_I16 I16 CONVERSIONS] "EXT_shader_subgroup_extended_types_int16",
    [SUBGROUP_I64 I64 CONVERSIONS] "EXT_shader_subgroup_extended_types_int64",
    [SUBGROUP_F16 F16 CONVERSIONS] "EXT_shader_subgroup_extended_types_float16",
    [QUAD_CONTROL SUBGROUP_VOTE SUBGROUP] "EXT_shader_quad_control",
    [GROUP_VOTE] "ARB_shader_group_vote",
    [BALLOT I64] "ARB_shader_ballot",
    [CLOCK] "ARB_shader_clock",
    [REALTIME_CLOCK] "EXT_shader_realtime_clock",
    [DRAW_PARAMETERS] "ARB_shader_draw_parameters",
    [STENCIL_EXPORT] "ARB_shader_stencil_export",
    [VERTEX_LAYER] "ARB_shader_viewport_layer_array",
    [INTERLOCK] "ARB_fragment_shader_interlock",
    [POST_DEPTH_COVERAGE] "EXT_post_depth_coverage",
    [POST_DEPTH_COVERAGE EARLY_COVERAGE] "ARB_post_depth_coverage",
    [SPARSE] "ARB_sparse_texture2",
    [LOD_CLAMP] "ARB_sparse_texture_clamp",
    [SHADOW_LOD] "EXT_texture_shadow_lod",
    [SAMPLERLESS] "EXT_samplerless_texture_functions",
    [REFERENCES] "EXT_buffer_reference" "EXT_buffer_reference_uvec2",
    [REFERENCE_ARITHMETIC REFERENCES] "EXT_buffer_reference2",
    [SCALAR_LAYOUT] "EXT_scalar_block_layout",
    [SHARED_BLOCKS] "EXT_shared_memory_block",
    [NON_UNIFORM] "EXT_nonuniform_qualifier",
    [UNIFORM_HINT] "EXT_subgroupuniform_qualifier",
    [NON_TEMPORAL] "EXT_nontemporal_keyword",
    [NULL_INITIALIZER] "EXT_null_initializer",
    [MEMORY_SCOPES] "KHR_memory_scope_semantics",
    [SPLIT_BARRIER] "EXT_split_barrier",
    [ATTRIBUTES] "EXT_control_flow_attributes" "EXT_control_flow_attributes2",
    [UNIFORM_CONTROL_FLOW] "EXT_subgroup_uniform_control_flow",
    [RECONVERGENCE] "EXT_maximal_reconvergence",
    [DEMOTE] "EXT_demote_to_helper_invocation",
    [TERMINATE] "EXT_terminate_invocation",
    [PRINTF] "EXT_debug_printf",
    [EXPECT] "EXT_expect_assume",
    [INTEGER_DOT] "EXT_integer_dot_product",
    [DEVICE_GROUP] "EXT_device_group",
    [MULTIVIEW] "EXT_multiview" "OVR_multiview" "OVR_multiview2",
    [DENSITY] "EXT_fragment_invocation_density",
    [BARYCENTRICS] "EXT_fragment_shader_barycentric",
    [SHADING_RATE] "EXT_fragment_shading_rate",
    [ANY_ATTACHMENT] "EXT_optional_input_attachment_index",
    [COMPUTE_DERIVATIVES] "KHR_compute_shader_derivatives",
    [MESH] "EXT_mesh_shader",
    [RAY_TRACING] "EXT_ray_tracing",
    [RAY_QUERY] "EXT_ray_query",
    [RAY_MASK] "EXT_ray_cull_mask",
    [RAY_POSITIONS] "EXT_ray_tracing_position_fetch",
    [COOPERATIVE MEMORY_SCOPES] "KHR_cooperative_matrix",
    [TILE_IMAGE] "EXT_shader_tile_image",
    [INTRINSICS] "EXT_spirv_intrinsics",
}

/// The first extension that turns on any of `features`.
#[cold]
pub fn provider(features: Features) -> Option<&'static str> {
    let features = features - Features::DESKTOP_4 - Features::ES_3_2;
    NAMES.iter().copied().find(|name| find(name).is_some_and(|given| given.intersects(features)))
}

/// When something is available: from some version on, or with any of some features.
#[derive(Clone, Copy)]
pub struct Gate {
    pub desktop: u16,
    pub es: u16,
    pub features: Features,
}

impl Gate {
    pub const NEVER: u16 = u16::MAX;
    pub const OPEN: Self = Self::since(0, 0);
    pub const DESKTOP: Self = Self::since(0, Self::NEVER);

    /// The extensions that bring later core features to older versions open it too.
    pub const fn since(desktop: u16, es: u16) -> Self {
        let on_es = if es == 320 { Features::ES_3_2 } else { Features::empty() };
        Self { desktop, es, features: on_es.union(Features::DESKTOP_4) }
    }

    pub const fn with(features: Features) -> Self {
        Self { desktop: Self::NEVER, es: Self::NEVER, features }
    }
}
