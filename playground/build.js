// Bundles the page into dist/, from the npm package that `cargo dist npm target/npm` has made.

import { build } from "esbuild";
import { copyFileSync } from "node:fs";

await build({
  entryPoints: ["src/main.js", "src/compiler.js", "src/style.css", "src/index.html"],
  outdir: "dist",
  alias: { polyshade: "../target/npm/browser.js" },
  loader: { ".html": "copy", ".wgsl": "text", ".hlsl": "text", ".frag": "text" },
  bundle: true,
  minify: true,
  format: "esm",
});
copyFileSync("../target/npm/polyshade_bg.wasm", "dist/polyshade_bg.wasm");
