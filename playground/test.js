// Drives the built page in headless Chromium, which is $CHROMIUM or else on the path.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, test } from "node:test";
import { context } from "esbuild";
import { chromium } from "playwright-core";

const server = await context({});
const { port } = await server.serve({ servedir: "dist", host: "127.0.0.1", port: 0 });
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => Promise.all([browser.close(), server.dispose()]));

async function open(address = `http://127.0.0.1:${port}/`) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 760 } });
  await page.goto(address);
  return page;
}

const shows = (page, text) => page.locator("#output .cm-content", { hasText: text }).waitFor();

async function type(page, text) {
  await page.click("#source .cm-content");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

test("each example compiles, and each target and the reflection show", async () => {
  const page = await open();
  await shows(page, "@group(0)");
  await page.screenshot({ path: "../target/playground.png" });
  await page.selectOption("#example", "GLSL: vignette");
  await shows(page, "metal_stdlib");
  await page.selectOption("#example", "WGSL: blur");
  await shows(page, "register(");
  for (const [target, text] of Object.entries({ glsl: "#version", spvasm: "OpCapability", wgsl: "@group" })) {
    await page.selectOption("[name=to]", target);
    await shows(page, text);
  }
  await page.check("[name=reflect]");
  await shows(page, '"entry_points"');
});

test("an error is underlined as it is typed", async () => {
  const page = await open();
  await page.selectOption("#example", "WGSL: blur");
  await type(page, "const radius = 2;\n/* 🌈 */ const area = raduis * radius;");
  await shows(page, "did you mean `radius`?");
  assert.equal(await page.textContent("#source .cm-lintRange-error"), "raduis");
});

test("a link brings back the shader, whose text stays text", async () => {
  const page = await open();
  const markup = `<img src=x onerror="document.title='taken'"> & #`;
  await type(page, `#error ${markup}`);
  await page.click("#share");
  const other = await open(page.url());
  await shows(other, "onerror");
  await other.hover("#source .cm-lintRange-error");
  await other.waitForSelector(".cm-tooltip-lint");
  assert.equal(await other.textContent("#source .cm-content"), `#error ${markup}`);
  assert.equal(await other.inputValue("[name=entry]"), "PSMain");
  assert.deepEqual([await other.locator("img[src=x]").count(), await other.title()], [0, "polyshade playground"]);
});
