// The package's functions. index.d.ts documents them.

import { Job } from "./polyshade.js";

export class ShaderError extends Error {
  name = "ShaderError";

  constructor(log, messages) {
    super(log.trimEnd());
    this.messages = messages;
  }
}

export function compile(name, source, target, options) {
  return perform(name, source, options, (job) => {
    const bytes = job.compile(target) ?? fail(job);
    const code = target === "spv" ? new Uint32Array(bytes.buffer) : new TextDecoder().decode(bytes);
    return { code, warnings: messages(job) };
  });
}

export function reflect(name, source, target, options) {
  return perform(name, source, options, (job) => JSON.parse(job.reflect(target) ?? fail(job)));
}

export function check(name, source, options) {
  return perform(name, source, options, (job) => ({ ok: job.check(), messages: messages(job) }));
}

function perform(name, source, { files = {}, ...settings } = {}, work) {
  const job = new Job(name, bytesOf(source));
  try {
    for (const [path, text] of Object.entries(files)) job.add_file(path, text);
    for (const [key, value] of Object.entries(settings)) {
      // `enable16bitTypes` is the flag `--enable-16bit-types`.
      const flag = key.replace(/[A-Z]|\d+/g, (part) => `-${part.toLowerCase()}`);
      for (const text of textsOf(value)) {
        const reason = job.set(flag, text);
        if (reason) throw new TypeError(reason);
      }
    }
    return work(job);
  } finally {
    job.free();
  }
}

function bytesOf(source) {
  if (typeof source === "string") return new TextEncoder().encode(source);
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  throw new TypeError("the source must be a string or a typed array");
}

function textsOf(value) {
  if (value === undefined) return [];
  if (Array.isArray(value)) return value.map(String);
  return typeof value === "object" ? Object.entries(value).map((pair) => pair.join("=")) : [String(value)];
}

function messages(job) {
  return job.messages().split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

function fail(job) {
  throw new ShaderError(job.log(), messages(job));
}
