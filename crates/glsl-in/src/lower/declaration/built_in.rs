//! The built-in variables and constants. Each is declared when it is first used.

use polyshade_base::{Handle, Name, Span};
use polyshade_cfamily::ast::List;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Attributes, BuiltIn, Length, Member, Op, Qualifiers, Scalar, Space, Stage, Struct, Type, TypeKind};

use super::block::instance_of;
use super::global::qualifiers_of;
use super::{Key, LayoutQualifiers, Varying};
use crate::extensions::{Features, Gate};
use crate::lower::operand::{Marks, Operand};
use crate::lower::types::Sizing;
use crate::lower::{Lowerer, Symbol};
use crate::syntax::{Block, Field};
use crate::words::Keywords;

#[derive(Clone, Copy)]
struct Row {
    built_in: BuiltIn,
    element: Type,
    /// What gives its length, if it is an array.
    length: Option<Sizing>,
    /// The stages that read it, or that write it, as bits by their discriminants.
    inputs: u16,
    outputs: u16,
    gate: Gate,
}

const fn stages(list: &[Stage]) -> u16 {
    match list {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u16 | stages(rest),
    }
}

const VERTEX: u16 = stages(&[Stage::Vertex]);
const CONTROL: u16 = stages(&[Stage::TessControl]);
const EVALUATION: u16 = stages(&[Stage::TessEvaluation]);
const GEOMETRY: u16 = stages(&[Stage::Geometry]);
const FRAGMENT: u16 = stages(&[Stage::Fragment]);
const MESH: u16 = stages(&[Stage::Mesh]);
const BEFORE_RASTER: u16 = VERTEX | EVALUATION | GEOMETRY;
const WORKGROUPS: u16 = stages(&[Stage::Compute, Stage::Task, Stage::Mesh]);
const HITS: u16 = stages(&[Stage::AnyHit, Stage::ClosestHit]);
const OBJECTS: u16 = HITS | stages(&[Stage::Intersection]);
const RAYS: u16 = OBJECTS | stages(&[Stage::Miss]);
const LAUNCHED: u16 = RAYS | stages(&[Stage::RayGeneration, Stage::Callable]);
const ALL: u16 = u16::MAX;

const INT: Type = Type::I32;
const UINT: Type = Type::U32;
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC3: Type = Type::vector(Scalar::U32, 3);
const UVEC4: Type = Type::vector(Scalar::U32, 4);
const TRANSFORM: Type = Type::matrix(Scalar::F32, 4, 3);

const fn input(built_in: BuiltIn, element: Type, inputs: u16) -> Row {
    Row { built_in, element, length: None, inputs, outputs: 0, gate: Gate::OPEN }
}

const fn output(built_in: BuiltIn, element: Type, outputs: u16) -> Row {
    Row { outputs, ..input(built_in, element, 0) }
}

impl Row {
    const fn array(self, length: Sizing) -> Self {
        Self { length: Some(length), ..self }
    }

    const fn with(self, features: Features) -> Self {
        Self { gate: Gate::with(features), ..self }
    }

    const fn gated(self, gate: Gate) -> Self {
        Self { gate, ..self }
    }
}

/// The variable `gl_name`.
fn variable(name: &str) -> Option<Row> {
    use {BuiltIn::*, Features as F, Sizing::*};
    let samples = Gate::since(400, 320);
    let ray = |built_in, ty, stages| input(built_in, ty, stages).with(F::RAY_TRACING);
    let mask = |built_in| input(built_in, UVEC4, ALL).with(F::SUBGROUP_BALLOT.union(F::BALLOT));
    let draw = |built_in, stages| {
        input(built_in, INT, stages).gated(Gate { desktop: 460, ..Gate::with(F::DRAW_PARAMETERS.union(F::MESH)) })
    };
    Some(match name {
        "Position" => output(Position, VEC4, BEFORE_RASTER),
        "PointSize" => output(PointSize, Type::F32, BEFORE_RASTER),
        "ClipDistance" => Row { inputs: FRAGMENT, ..output(ClipDistance, Type::F32, BEFORE_RASTER) }.array(Use),
        "CullDistance" => Row { inputs: FRAGMENT, ..output(CullDistance, Type::F32, BEFORE_RASTER) }.array(Use),
        "VertexIndex" => input(VertexIndex, INT, VERTEX),
        "InstanceIndex" => input(InstanceIndex, INT, VERTEX),
        "BaseVertex" | "BaseVertexARB" => draw(BaseVertex, VERTEX),
        "BaseInstance" | "BaseInstanceARB" => draw(BaseInstance, VERTEX),
        "DrawID" | "DrawIDARB" => draw(DrawIndex, VERTEX | WORKGROUPS & !stages(&[Stage::Compute])),
        "PatchVerticesIn" => input(PatchVertices, INT, CONTROL | EVALUATION),
        "InvocationID" => input(InvocationId, INT, CONTROL | GEOMETRY),
        "PrimitiveID" => {
            Row { outputs: GEOMETRY, ..input(PrimitiveId, INT, CONTROL | EVALUATION | FRAGMENT | OBJECTS) }
        }
        "PrimitiveIDIn" => input(PrimitiveId, INT, GEOMETRY),
        "TessCoord" => input(TessCoord, VEC3, EVALUATION),
        "TessLevelOuter" => {
            Row { inputs: EVALUATION, ..output(TessLevelOuter, Type::F32, CONTROL) }.array(Redeclared(4))
        }
        "TessLevelInner" => {
            Row { inputs: EVALUATION, ..output(TessLevelInner, Type::F32, CONTROL) }.array(Redeclared(2))
        }
        "Layer" => Row { inputs: FRAGMENT, ..output(Layer, INT, BEFORE_RASTER) },
        "ViewportIndex" => Row { inputs: FRAGMENT, ..output(ViewportIndex, INT, BEFORE_RASTER) },
        "FragCoord" => input(FragCoord, VEC4, FRAGMENT),
        "FrontFacing" => input(FrontFacing, Type::BOOL, FRAGMENT),
        "PointCoord" => input(PointCoord, VEC2, FRAGMENT),
        "HelperInvocation" => input(HelperInvocation, Type::BOOL, FRAGMENT),
        "SampleID" => input(SampleId, INT, FRAGMENT).gated(samples),
        "SamplePosition" => input(SamplePosition, VEC2, FRAGMENT).gated(samples),
        "SampleMaskIn" => input(SampleMask, INT, FRAGMENT).array(Redeclared(1)).gated(samples),
        "SampleMask" => output(SampleMask, INT, FRAGMENT).array(Redeclared(1)).gated(samples),
        "FragDepth" | "FragDepthEXT" => output(FragDepth, Type::F32, FRAGMENT),
        "FragStencilRefARB" => output(FragStencilRefEXT, INT, FRAGMENT).with(F::STENCIL_EXPORT),
        "FragSizeEXT" => input(FragSizeEXT, Type::vector(Scalar::I32, 2), FRAGMENT).with(F::DENSITY),
        "FragInvocationCountEXT" => input(FragInvocationCountEXT, INT, FRAGMENT).with(F::DENSITY),
        "BaryCoordEXT" => input(BaryCoordKHR, VEC3, FRAGMENT).with(F::BARYCENTRICS),
        "BaryCoordNoPerspEXT" => input(BaryCoordNoPerspKHR, VEC3, FRAGMENT).with(F::BARYCENTRICS),
        "ShadingRateEXT" => input(ShadingRateKHR, INT, FRAGMENT).with(F::SHADING_RATE),
        "PrimitiveShadingRateEXT" => output(PrimitiveShadingRateKHR, INT, VERTEX | GEOMETRY).with(F::SHADING_RATE),
        "ViewIndex" => input(ViewIndex, INT, ALL).with(F::MULTIVIEW),
        "ViewID_OVR" => input(ViewIndex, UINT, ALL).with(F::MULTIVIEW),
        "DeviceIndex" => input(DeviceIndex, INT, ALL).with(F::DEVICE_GROUP),
        "NumWorkGroups" => input(NumWorkgroups, UVEC3, WORKGROUPS),
        "WorkGroupID" => input(WorkgroupId, UVEC3, WORKGROUPS),
        "LocalInvocationID" => input(LocalInvocationId, UVEC3, WORKGROUPS),
        "GlobalInvocationID" => input(GlobalInvocationId, UVEC3, WORKGROUPS),
        "LocalInvocationIndex" => input(LocalInvocationIndex, UINT, WORKGROUPS),
        "NumSubgroups" => input(NumSubgroups, UINT, WORKGROUPS).with(F::SUBGROUP),
        "SubgroupID" => input(SubgroupId, UINT, WORKGROUPS).with(F::SUBGROUP),
        "SubgroupSize" | "SubGroupSizeARB" => input(SubgroupSize, UINT, ALL).with(F::SUBGROUP.union(F::BALLOT)),
        "SubgroupInvocationID" | "SubGroupInvocationARB" => {
            input(SubgroupLocalInvocationId, UINT, ALL).with(F::SUBGROUP.union(F::BALLOT))
        }
        "SubgroupEqMask" => mask(SubgroupEqMask),
        "SubgroupGeMask" => mask(SubgroupGeMask),
        "SubgroupGtMask" => mask(SubgroupGtMask),
        "SubgroupLeMask" => mask(SubgroupLeMask),
        "SubgroupLtMask" => mask(SubgroupLtMask),
        "CullPrimitiveEXT" => output(CullPrimitiveEXT, Type::BOOL, 0),
        "PrimitivePointIndicesEXT" => output(PrimitivePointIndicesEXT, UINT, MESH).array(Primitives),
        "PrimitiveLineIndicesEXT" => {
            output(PrimitiveLineIndicesEXT, Type::vector(Scalar::U32, 2), MESH).array(Primitives)
        }
        "PrimitiveTriangleIndicesEXT" => output(PrimitiveTriangleIndicesEXT, UVEC3, MESH).array(Primitives),
        "LaunchIDEXT" => ray(LaunchIdKHR, UVEC3, LAUNCHED),
        "LaunchSizeEXT" => ray(LaunchSizeKHR, UVEC3, LAUNCHED),
        "InstanceID" => ray(InstanceId, INT, OBJECTS),
        "InstanceCustomIndexEXT" => ray(InstanceCustomIndexKHR, INT, OBJECTS),
        "GeometryIndexEXT" => ray(RayGeometryIndexKHR, INT, OBJECTS),
        "WorldRayOriginEXT" => ray(WorldRayOriginKHR, VEC3, RAYS),
        "WorldRayDirectionEXT" => ray(WorldRayDirectionKHR, VEC3, RAYS),
        "ObjectRayOriginEXT" => ray(ObjectRayOriginKHR, VEC3, OBJECTS),
        "ObjectRayDirectionEXT" => ray(ObjectRayDirectionKHR, VEC3, OBJECTS),
        "RayTminEXT" => ray(RayTminKHR, Type::F32, RAYS),
        "RayTmaxEXT" => ray(RayTmaxKHR, Type::F32, RAYS),
        "IncomingRayFlagsEXT" => ray(IncomingRayFlagsKHR, UINT, RAYS),
        "HitKindEXT" => ray(HitKindKHR, UINT, HITS),
        "ObjectToWorldEXT" => ray(ObjectToWorldKHR, TRANSFORM, OBJECTS),
        "WorldToObjectEXT" => ray(WorldToObjectKHR, TRANSFORM, OBJECTS),
        "CullMaskEXT" => input(CullMaskKHR, UINT, RAYS).with(F::RAY_MASK),
        "HitTriangleVertexPositionsEXT" => {
            input(HitTriangleVertexPositionsKHR, VEC3, HITS).array(Redeclared(3)).with(F::RAY_POSITIONS)
        }
        _ => return None,
    })
}

/// The constant `gl_name`. The limits are those that glslang has by default.
fn constant(name: &str) -> Option<(Type, i64)> {
    let position = |prefix: &str, suffix: &str, names: &str| {
        let rest = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
        names.split(' ').position(|known| known == rest).map(|index| index as i64)
    };
    let bit = |prefix, suffix, names| position(prefix, suffix, names).map(|index| 1 << index >> 1);
    let ray_flags = "None Opaque NoOpaque TerminateOnFirstHit SkipClosestHitShader CullBackFacingTriangles CullFrontFacingTriangles \
                     CullOpaque CullNoOpaque SkipTriangles SkipAABB ForceOpacityMicromap2State";
    let unsigned = bit("RayFlags", "EXT", ray_flags)
        .or_else(|| position("HitKind", "FacingTriangleEXT", "Front Back").map(|side| 0xfe + side))
        .or_else(|| position("RayQueryCommittedIntersection", "EXT", "None Triangle Generated"))
        .or_else(|| position("RayQueryCandidateIntersection", "EXT", "Triangle AABB"));
    let signed = position("Scope", "", "- Device Workgroup Subgroup Invocation QueueFamily ShaderCallEXT")
        .or_else(|| {
            bit(
                "Semantics",
                "",
                "Relaxed - Acquire Release AcquireRelease - - - - - - - - - MakeAvailable MakeVisible Volatile",
            )
        })
        .or_else(|| bit("StorageSemantics", "", "None - - - - - - Buffer - Shared - - Image Output"))
        .or_else(|| bit("ShadingRateFlag", "PixelsEXT", "- 2Vertical 4Vertical 2Horizontal 4Horizontal"))
        .or_else(|| position("MatrixUse", "", "A B Accumulator"))
        .or_else(|| position("CooperativeMatrixLayout", "Major", "Row Column"))
        .or_else(|| {
            position("CooperativeMatrixLayout", "BlockedInterleavedARM", "Row Column").map(|order| 4202 + order)
        })
        .or_else(|| position("MatrixOperands", "", "SaturatingAccumulation").map(|_| 0x10))
        .or_else(|| limit(name));
    unsigned.map(|number| (UINT, number)).or(signed.map(|number| (INT, number)))
}

fn limit(name: &str) -> Option<i64> {
    Some(match name {
        "MinProgramTexelOffset" => -8,
        "MaxProgramTexelOffset" => 7,
        "MaxSamples" | "MaxTransformFeedbackBuffers" => 4,
        "MaxClipDistances"
        | "MaxCullDistances"
        | "MaxCombinedClipAndCullDistances"
        | "MaxImageUnits"
        | "MaxVaryingVectors" => 8,
        "MaxViewports"
        | "MaxTessEvaluationTextureImageUnits"
        | "MaxTessControlTextureImageUnits"
        | "MaxVertexOutputVectors" => 16,
        "MaxFragmentInputVectors" => 15,
        "MaxDrawBuffers" | "MaxPatchVertices" | "MaxTextureImageUnits" | "MaxVertexTextureImageUnits" => 32,
        "MaxVertexAttribs" | "MaxTessGenLevel" | "MaxVertexOutputComponents" | "MaxGeometryInputComponents" => 64,
        "MaxCombinedTextureImageUnits" => 80,
        "MaxTessPatchComponents" => 120,
        "MaxTessControlInputComponents"
        | "MaxTessControlOutputComponents"
        | "MaxTessEvaluationInputComponents"
        | "MaxTessEvaluationOutputComponents"
        | "MaxGeometryOutputComponents"
        | "MaxFragmentInputComponents"
        | "MaxVertexUniformVectors" => 128,
        "MaxGeometryOutputVertices" => 256,
        "MaxTessControlUniformComponents"
        | "MaxTessEvaluationUniformComponents"
        | "MaxGeometryUniformComponents"
        | "MaxGeometryTotalOutputComponents"
        | "MaxComputeUniformComponents" => 1024,
        "MaxVertexUniformComponents" | "MaxFragmentUniformComponents" | "MaxTessControlTotalOutputComponents" => 4096,
        _ => return None,
    })
}

impl Lowerer<'_> {
    #[inline(never)]
    pub(in crate::lower) fn built_in_variable(&mut self, name: Name, span: Span) -> Outcome<Operand> {
        let text = self.text(name).to_owned();
        let Some(bare) = text.strip_prefix("gl_") else { return Err(self.unknown(name, span, "a value")) };
        let is_opengl = self.options.accept_opengl && self.stage == Stage::Vertex;
        let operand = match bare {
            "VertexID" if is_opengl => self.other_built_in("gl_VertexIndex", span)?,
            "InstanceID" if is_opengl => self.other_built_in("gl_InstanceIndex", span)?,
            "FragColor" | "FragData" if self.profile.is_legacy() && self.stage == Stage::Fragment => {
                self.legacy_output(name, bare == "FragData", span)?
            }
            "HitTEXT" => self.other_built_in("gl_RayTmaxEXT", span)?,
            "in" | "out" | "MeshVerticesEXT" | "MeshPrimitivesEXT" => self.default_block(name, span)?,
            "WorkGroupSize" => return self.workgroup_size_constant(span),
            "ObjectToWorld3x4EXT" | "WorldToObject3x4EXT" => {
                let matrix = self.other_built_in(&text.replace("3x4", ""), span)?;
                let (matrix, ty) = (self.read(matrix, span)?.get(), Type::matrix(Scalar::F32, 3, 4));
                return Ok(Operand::value(self.apply(Op::Transpose, ty, &[matrix]), ty));
            }
            _ if let Some(mask) = bare.strip_prefix("SubGroup").and_then(|rest| rest.strip_suffix("MaskARB")) => {
                let mask = self.other_built_in(&format!("gl_Subgroup{mask}Mask"), span)?;
                return self.read(mask, span).map(|mask| self.low_half(mask.get()));
            }
            _ => match (variable(bare), constant(bare)) {
                (Some(row), _) => self.declare_built_in(name, row, None, Keywords::empty(), span)?,
                (_, Some((ty, number))) => Operand::value(self.builder.integer(ty, number.into()), ty),
                _ => return Err(self.unknown(name, span, "a value")),
            },
        };
        Ok(self.remember(name, operand))
    }

    /// `gl_FragColor` or `gl_FragData`, which are plain outputs from location 0.
    fn legacy_output(&mut self, name: Name, is_array: bool, span: Span) -> Outcome<Operand> {
        let ty = if is_array { self.array_type(VEC4, Length::Runtime, span)? } else { VEC4 };
        let operand = self.varying(Keywords::OUT, &LayoutQualifiers::default(), ty, name, span)?;
        let global = self.globals.varyings.last().expect("it has just been added").global;
        self.builder.module.globals[global].attributes.location = Some(0);
        Ok(operand)
    }

    /// `layout(constant_id = …) gl_Max…;`
    pub(super) fn specialize_limit(&mut self, name: Name, id: u32, span: Span) -> Outcome<()> {
        if self.text(name).strip_prefix("gl_").and_then(limit).is_none() {
            bail!(span, "only a built-in limit can be given a `constant_id` afterwards");
        }
        let default = self.built_in_variable(name, span)?;
        let value = self.numbered_constant(name, id, default, span)?;
        self.remember(name, value);
        Ok(())
    }

    fn other_built_in(&mut self, text: &str, span: Span) -> Outcome<Operand> {
        let name = self.builder.module.names.intern(text);
        self.predeclared.resize(self.predeclared.len().max(name.index() + 1), None);
        self.variable(name, span)
    }

    fn remember(&mut self, name: Name, operand: Operand) -> Operand {
        *self.predeclared[name.index()].insert(operand)
    }

    fn built_in_type(&mut self, row: Row) -> Type {
        let length = row.length.map(|source| self.implicit_length(source));
        length.map_or(row.element, |length| self.builder.module.types.intern(TypeKind::Array(row.element, length)))
    }

    /// Declares a built-in variable, with the type and keywords that a redeclaration `stated`.
    fn declare_built_in(
        &mut self,
        name: Name,
        row: Row,
        stated: Option<Type>,
        keywords: Keywords,
        span: Span,
    ) -> Outcome<Operand> {
        let (stage, what) = (stages(&[self.stage]), format!("`{}`", self.text(name)));
        if (row.inputs | row.outputs) & stage == 0 {
            bail!(span, "a {} shader has no {what}", self.stage.name());
        }
        self.profile.require(row.gate, span, &what)?;
        if matches!(row.built_in, BuiltIn::Layer | BuiltIn::ViewportIndex) && stage & (VERTEX | EVALUATION) != 0 {
            self.need(Features::VERTEX_LAYER, span, &what)?;
        }
        let space = if row.outputs & stage != 0 { Space::Output } else { Space::Input };
        // Two names for one built-in are one variable.
        let module = &*self.builder.module;
        let known = module.globals.entries().find(|&(id, known)| {
            known.attributes.built_in == Some(row.built_in) && module.pointer_of(id).space == space
        });
        let global = match known.map(|(id, _)| id) {
            Some(known) => known,
            None => {
                let ty = stated.unwrap_or_else(|| self.built_in_type(row));
                self.add_global(name, ty, space, span)
            }
        };
        self.builder.module.globals[global].attributes.built_in = Some(row.built_in);
        Ok(self.qualify_global(global, keywords - Keywords::PRECISION | Keywords::HIGH))
    }

    /// The row of a redeclared built-in, and its type with any missing size filled in.
    fn redeclared_row(&mut self, name: Name, ty: Type, span: Span) -> Outcome<(Row, Type)> {
        let Some(row) = self.text(name).strip_prefix("gl_").and_then(variable) else {
            bail!(span, "names that start with `gl_` are reserved");
        };
        match (self.builder.kind(ty), row.length) {
            (TypeKind::Array(element, Length::Runtime), Some(_)) if element == row.element => {
                Ok((row, self.built_in_type(row)))
            }
            (TypeKind::Array(element, _), Some(_)) if element == row.element => Ok((row, ty)),
            (_, None) if ty == row.element => Ok((row, ty)),
            _ => bail!(span, "`{}` cannot be redeclared with another type", self.text(name)),
        }
    }

    pub(super) fn redeclare_built_in(
        &mut self,
        name: Name,
        stated: Type,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        span: Span,
    ) -> Outcome<()> {
        layout
            .allow(&[Key::Mode, Key::XfbBuffer, Key::XfbOffset, Key::XfbStride, Key::Stream], "a built-in variable")?;
        let (row, ty) = self.redeclared_row(name, stated, span)?;
        let is_output = row.outputs & stages(&[self.stage]) != 0;
        if keywords & Keywords::STORAGE != if is_output { Keywords::OUT } else { Keywords::IN } {
            bail!(span, "`{}` cannot be redeclared with other storage", self.text(name));
        }
        self.redeclare_size(name, stated, span)?;
        let operand = self.declare_built_in(name, row, Some(ty), keywords, span)?;
        let global = self.root_of(operand).and_then(|root| root.as_global()).expect("a built-in is a global");
        let mut attributes = std::mem::take(&mut self.builder.module.globals[global].attributes);
        let capture = if is_output { self.capture(layout, None, ty, &mut attributes, span) } else { Ok(None) };
        self.builder.module.globals[global].attributes = attributes;
        self.globals.varyings.extend(capture?.map(|capture| Varying {
            global,
            is_arrayed: false,
            capture: Some(capture),
        }));
        self.remember(name, operand);
        self.add_variable_modes(row.built_in, layout)
    }

    /// The keywords of the built-in block that is called `name` in this stage.
    fn block_keywords(&self, name: Name, span: Span) -> Outcome<Keywords> {
        Ok(match (self.text(name), self.stage) {
            ("gl_in", Stage::TessControl | Stage::TessEvaluation | Stage::Geometry) => Keywords::IN,
            ("gl_out", Stage::TessControl) | ("gl_MeshVerticesEXT", Stage::Mesh) => Keywords::OUT,
            ("gl_MeshPrimitivesEXT", Stage::Mesh) => Keywords::OUT | Keywords::PER_PRIMITIVE,
            (text, stage) => bail!(span, "a {} shader has no `{text}`", stage.name()),
        })
    }

    fn default_block(&mut self, name: Name, span: Span) -> Outcome<Operand> {
        let keywords = self.block_keywords(name, span)?;
        let (block, names) = match self.stage {
            _ if keywords.contains(Keywords::PER_PRIMITIVE) => {
                ("gl_MeshPerPrimitiveEXT", "PrimitiveID Layer ViewportIndex CullPrimitiveEXT PrimitiveShadingRateEXT")
            }
            Stage::Mesh => ("gl_MeshPerVertexEXT", "Position PointSize ClipDistance CullDistance"),
            _ => ("gl_PerVertex", "Position PointSize ClipDistance CullDistance"),
        };
        let mut members = Vec::new();
        // A member that the source never names would only ask more of the device.
        for (bare, row) in names.split(' ').filter_map(|bare| Some((bare, variable(bare)?))) {
            if let Some(name) = self
                .builder
                .module
                .names
                .find(&format!("gl_{bare}"))
                .or_else(|| members.is_empty().then(|| self.builder.module.names.intern(&format!("gl_{bare}"))))
            {
                members.push(Member {
                    name,
                    ty: self.built_in_type(row),
                    attributes: Some(Box::new(member_attributes(row, keywords))),
                });
            }
        }
        let block = Struct { name: self.builder.module.names.intern(block), members, is_block: true, span };
        let ty = self.add_struct(block).and_then(|ty| self.array_type(ty, Length::Runtime, span))?;
        self.built_in_block(name, ty, keywords, span)
    }

    fn built_in_block(&mut self, name: Name, ty: Type, keywords: Keywords, span: Span) -> Outcome<Operand> {
        let ty = self.varying_type(ty, keywords, span)?;
        let global =
            self.add_global(name, ty, if keywords.contains(Keywords::IN) { Space::Input } else { Space::Output }, span);
        Ok(self.qualify_global(global, keywords))
    }

    pub(super) fn redeclare_built_in_block(&mut self, block: &Block, fields: List<Field>) -> Outcome<()> {
        if !matches!(self.text(block.name), "gl_PerVertex" | "gl_MeshPerVertexEXT" | "gl_MeshPerPrimitiveEXT") {
            bail!(block.span, "names that start with `gl_` are reserved");
        }
        if block.instance.is_none() {
            return fields.of(&self.syntax.fields).iter().try_for_each(|field| self.redeclare_member(block, field));
        }
        let (name, instance) = instance_of(block);
        let keywords = self.block_keywords(name, instance.span)?;
        if self.predeclared[name.index()].is_some()
            || block.qualifiers.keywords & Keywords::STORAGE != keywords & Keywords::STORAGE
        {
            bail!(instance.span, "a built-in block is redeclared once, before its use, and with its own storage");
        }
        let members = self.members(fields, |this, field, ty| {
            let (row, ty) =
                this.redeclared_row(field.declarator.name.expect("members have names"), ty, field.declarator.span)?;
            Ok((ty, member_attributes(row, keywords | field.qualifiers.keywords)))
        })?;
        let ty = self.instance_type(block, members, true)?;
        let operand = self.built_in_block(name, ty, keywords, instance.span)?;
        self.scopes.declare(name, Symbol::Operand(Operand { marks: operand.marks - Marks::PRECISION, ..operand }));
        self.remember(name, operand);
        Ok(())
    }

    /// The members of a `gl_PerVertex` with no instance name are variables of their own.
    fn redeclare_member(&mut self, block: &Block, field: &Field) -> Outcome<()> {
        let (element, mut layout) = (self.ty(field.ty)?, self.layout_qualifiers(block.qualifiers.layout)?);
        layout.extend(self.layout_qualifiers(field.qualifiers.layout)?);
        let (ty, keywords) =
            (self.with_sizes(element, field.declarator.sizes)?, block.qualifiers.keywords | field.qualifiers.keywords);
        self.redeclare_built_in(
            field.declarator.name.expect("members have names"),
            ty,
            keywords,
            &layout,
            field.declarator.span,
        )
    }
}

fn member_attributes(row: Row, keywords: Keywords) -> Attributes {
    let qualifiers = qualifiers_of(keywords) & (Qualifiers::PER_PRIMITIVE | Qualifiers::INVARIANT);
    Attributes { built_in: Some(row.built_in), qualifiers, ..Attributes::default() }
}
