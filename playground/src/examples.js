import blur from "../../examples/blur.wgsl";
import light from "../../examples/light.hlsl";
import vignette from "../../examples/vignette.frag";

export const EXAMPLES = {
  "HLSL: lighting": { source: light, from: "hlsl", stage: "fragment", entry: "PSMain", to: "wgsl" },
  "GLSL: vignette": { source: vignette, from: "glsl", stage: "fragment", to: "msl" },
  "WGSL: blur": { source: blur, from: "wgsl", to: "hlsl" },
};
