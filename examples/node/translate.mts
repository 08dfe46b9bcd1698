// Translates GLSL with an include to WGSL and SPIR-V, reflects on it, and catches the errors of a wrong shader.

import assert from "node:assert/strict";
import { ShaderError, check, compile, reflect, type Options } from "polyshade";

const shader = `#version 450
#include "material.glsl"
layout(location = 0) out vec4 color;
void main() { color = tint * GAIN; }`;

const options: Options = {
  files: { "material.glsl": "layout(set = 1, binding = 2) uniform Material { vec4 tint; };" },
  define: { GAIN: 0.5 },
  targetEnv: "vulkan1.3",
  enable16bitTypes: true,
};

const wgsl = compile("tint.frag", shader, "wgsl", options).code;
console.log(wgsl);
assert(check("tint.wgsl", wgsl).ok);

const words = compile("tint.frag", shader, "spv", options).code;
assert.deepEqual([...words.slice(0, 2)], [0x07230203, 0x00010600]);
assert.match(compile("tint.spv", words, "msl").code, /^fragment /m);

assert.deepEqual(reflect("tint.frag", shader, "wgsl", options).resources[0].source, { set: 1, binding: 2 });

assert.throws(
  () => compile("wrong.wgsl", "const a = 1;\nconst b = c;", "spv"),
  (error) => error instanceof ShaderError && error.messages[0].location?.line === 2,
);
// @ts-expect-error: there is no such stage.
assert.throws(() => check("tint.frag", shader, { stage: "pixel" }), TypeError);
