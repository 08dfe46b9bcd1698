// The worker that compiles, so that typing never waits.

import { ShaderError, compile, reflect } from "polyshade";

function translate({ source, from, stage, entry, to, ...switches }) {
  const [name, options] = [`shader.${from}`, { stage: stage || undefined, entry: entry || undefined, optimize: switches.optimize }];
  try {
    if (switches.reflect) return { code: JSON.stringify(reflect(name, source, to, options), null, 2), messages: [] };
    const { code, warnings } = compile(name, source, to, options);
    return { code, messages: warnings };
  } catch (error) {
    return { failed: true, code: error.message, messages: error instanceof ShaderError ? error.messages : [] };
  }
}

onmessage = ({ data }) => {
  const start = performance.now();
  postMessage({ ...translate(data), request: data, milliseconds: performance.now() - start });
};
postMessage({ isReady: true });
