import { readFileSync } from "node:fs";
import { initSync } from "./polyshade.js";

initSync({ module: readFileSync(new URL("polyshade_bg.wasm", import.meta.url)) });

export * from "./api.js";
