// Written against shaderc's header alone. It prints the same whether it is linked with shaderc or with polyshade.

#include <shaderc/shaderc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char HEADER[] = "layout(binding = 2) uniform Material { vec4 tint; };\n";
static const char GLSL[] = "#version 450\n#pragma shader_stage(fragment)\n#include \"material.glsl\"\n"
                           "layout(binding = 3) uniform sampler2D unused;\n"
                           "layout(location = 0) out vec4 color;\nvoid main() { color = tint * GAIN; }\n";
static const char HLSL[] = "RWStructuredBuffer<uint> data : register(u1);\n"
                           "[numthreads(8, 1, 1)] void Step(uint i : SV_GroupIndex) { data[i] += GAIN; }\n";
static const char ASSEMBLY[] = "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %m \"main\"\n"
                               "OpExecutionMode %m LocalSize 1 1 1\n%v = OpTypeVoid\n%f = OpTypeFunction %v\n"
                               "%m = OpFunction %v None %f\n%l = OpLabel\nOpReturn\nOpFunctionEnd\n";

static shaderc_include_result *resolve(void *open, const char *name, int type, const char *includer, size_t depth) {
    printf("  %s includes %s, of type %d, at depth %zu\n", includer, name, type, depth);
    bool is_known = strcmp(name, "material.glsl") == 0;
    const char *path = is_known ? "material.glsl" : "", *contents = is_known ? HEADER : "no such file";
    shaderc_include_result *result = malloc(sizeof *result);
    *result = (shaderc_include_result){path, strlen(path), contents, strlen(contents), NULL};
    ++*(int *)open;
    return result;
}

static void release(void *open, shaderc_include_result *result) {
    --*(int *)open;
    free(result);
}

// Prints the version, the stage and the bindings of a module.
static void describe(const uint32_t *words, size_t count) {
    enum { ENTRY_POINT = 15, DECORATE = 71, BINDING = 33 };
    uint32_t bindings = 0;
    printf("  version %x\n", words[1]);
    for (size_t at = 5; at < count; at += words[at] >> 16) {
        uint32_t opcode = words[at] & 0xffff;
        if (opcode == ENTRY_POINT) printf("  model %u, named %s\n", words[at + 1], (const char *)&words[at + 3]);
        if (opcode == DECORATE && words[at + 2] == BINDING) bindings |= 1u << words[at + 3];
    }
    printf("  bindings %x\n", bindings);
}

// Prints a result, and whether its text or its messages have `word`. Without a word it must be a module.
static void report(const char *label, shaderc_compilation_result_t result, const char *word) {
    shaderc_compilation_status status = shaderc_result_get_compilation_status(result);
    size_t size = shaderc_result_get_length(result);
    printf("%s: status %d, %s errors\n", label, status, shaderc_result_get_num_errors(result) ? "some" : "no");
    if (word) {
        const char *text = status ? shaderc_result_get_error_message(result) : shaderc_result_get_bytes(result);
        printf("  has `%s`: %d\n", word, strstr(text, word) != NULL);
    } else if (size) {
        describe((const uint32_t *)shaderc_result_get_bytes(result), size / 4);
    }
    shaderc_result_release(result);
}

#define COMPILE(into, text, kind, entry, options) \
    shaderc_compile_into_##into(compiler, text, strlen(text), shaderc_##kind, "input", entry, options)

int main(void) {
    int open_includes = 0;
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_add_macro_definition(options, "GAIN", 4, "2", 1);
    shaderc_compile_options_set_include_callbacks(options, resolve, release, &open_includes);

    report("GLSL", COMPILE(spv, GLSL, fragment_shader, "main", options), NULL);
    report("assembly", COMPILE(spv_assembly, GLSL, fragment_shader, "main", options), "OpVectorTimesScalar");
    report("preprocessed", COMPILE(preprocessed_text, GLSL, fragment_shader, "main", options), "uniform Material");
    report("assembled", shaderc_assemble_into_spv(compiler, ASSEMBLY, strlen(ASSEMBLY), NULL), NULL);
    report("error", COMPILE(spv, "#version 450\nvoid main() { x; }", vertex_shader, "main", NULL), "input:2: error: ");
    report("no file", COMPILE(spv, "#version 450\n#include <x>\n", vertex_shader, "main", options), "no such file");
    shaderc_compilation_result_t unstaged = COMPILE(spv, "#version 450\nvoid main() {}", glsl_infer_from_source, "main", NULL);
    printf("no stage: status %d\n", shaderc_result_get_compilation_status(unstaged));
    shaderc_result_release(unstaged);
    const char *staged = "#version 450\n#pragma shader_stage(compute)\nvoid main() {}";
    report("pragma", COMPILE(spv, staged, glsl_default_vertex_shader, "main", NULL), NULL);

    shaderc_compile_options_t hlsl = shaderc_compile_options_clone(options);
    shaderc_compile_options_set_source_language(hlsl, shaderc_source_language_hlsl);
    shaderc_compile_options_set_target_env(hlsl, shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
    shaderc_compile_options_set_optimization_level(hlsl, shaderc_optimization_level_performance);
    shaderc_compile_options_set_hlsl_io_mapping(hlsl, true);
    shaderc_compile_options_set_binding_base(hlsl, shaderc_uniform_kind_unordered_access_view, 8);
    report("HLSL", COMPILE(spv, HLSL, compute_shader, "Step", hlsl), NULL);

    int version;
    shaderc_profile profile;
    if (shaderc_parse_version_profile("310es", &version, &profile)) printf("version %d, profile %d\n", version, profile);
    shaderc_compile_options_release(hlsl);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return open_includes != 0;
}
