// Times the npm package in Node, and prints each median in milliseconds. Usage: node tools/bench/node.mjs TARGET FILE...

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { compile } from "../../target/npm/node.js";

const [target, ...files] = process.argv.slice(2);
for (const file of files) {
  const source = readFileSync(file);
  const times = Array.from({ length: 200 }, () => {
    const start = performance.now();
    compile(file, source, target, { native: true });
    return performance.now() - start;
  });
  console.log(`${basename(file)}: ${times[0].toFixed(1)} the first time, then ${times.sort((a, b) => a - b)[100].toFixed(2)}`);
}
