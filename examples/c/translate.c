// Translates an HLSL shader with an include to each target, reflects on it, and prints the errors of a wrong one.

#include <polyshade.h>
#include <stdio.h>
#include <string.h>

static const char SHADER[] = "#include \"material.hlsli\"\nfloat4 main() : SV_Target { return tint * GAIN; }\n";
static const char WRONG[] = "const radius = 1.0;\nconst area = raduis * radius;\n";

static void include(void *header, const char *name, const char *includer, bool angled, PolyshadeInclude *answer) {
    (void)includer, (void)angled;
    if (strcmp(name, "material.hlsli") == 0) polyshade_include_provide(answer, name, header, strlen(header));
}

// Prints the first line of the output that has `word`, and frees the result.
static bool show(const char *label, PolyshadeResult *result, const char *word) {
    const char *text = polyshade_result_bytes(result), *found = text ? strstr(text, word) : NULL;
    if (found) printf("%s: %.*s\n", label, (int)strcspn(found, "\n"), found);
    fputs(polyshade_result_log(result), stderr);
    polyshade_result_free(result);
    return found != NULL;
}

int main(void) {
    PolyshadeOptions *options = polyshade_options_new();
    polyshade_options_set(options, "stage", "fragment");
    polyshade_options_set(options, "define", "GAIN=2");
    polyshade_options_set_include_callback(options, include, "cbuffer Material { float4 tint; }");

    PolyshadeResult *result = polyshade_compile("tint.hlsl", SHADER, strlen(SHADER), "spv", options);
    const uint32_t *words = polyshade_result_bytes(result);
    bool succeeded = words && words[0] == 0x07230203;
    printf("polyshade %s wrote %zu words of SPIR-V\n", polyshade_version(), polyshade_result_size(result) / 4);
    polyshade_result_free(result);

    const char *targets[][2] = {{"wgsl", "@group"}, {"hlsl", "register"}, {"glsl", "layout"}, {"msl", "fragment "}};
    for (size_t i = 0; i < 4; i++) {
        result = polyshade_compile("tint.hlsl", SHADER, strlen(SHADER), targets[i][0], options);
        succeeded &= show(targets[i][0], result, targets[i][1]);
    }
    succeeded &= show("reflection", polyshade_reflect("tint.hlsl", SHADER, strlen(SHADER), "msl", options), "\"uniform");

    // A wrong option cannot go unnoticed, even if nothing reads what setting it returns.
    polyshade_options_set(options, "stage", "pixel");
    result = polyshade_compile("tint.hlsl", SHADER, strlen(SHADER), "spv", options);
    succeeded &= !polyshade_result_bytes(result) && strstr(polyshade_result_log(result), "pixel");
    polyshade_result_free(result);
    polyshade_options_free(options);

    result = polyshade_check("wrong.wgsl", WRONG, strlen(WRONG), NULL);
    const PolyshadeMessage *message;
    for (size_t i = 0; (message = polyshade_result_message(result, i)); i++) {
        if (message->line) printf("%s:%u:%u: ", message->file, message->line, message->column);
        puts(message->text);
    }
    message = polyshade_result_message(result, 0);
    succeeded &= message && message->severity == POLYSHADE_SEVERITY_ERROR && message->line == 2;
    polyshade_result_free(result);
    return !succeeded;
}
