import type { Reflection } from "./reflection.js";
import type { Settings } from "./settings.js";

export type * from "./reflection.js";

export type TextTarget = "wgsl" | "hlsl" | "glsl" | "msl" | "spvasm";

/** Text, its UTF-8 bytes, or the bytes or words of SPIR-V. */
export type Source = string | ArrayBufferView;

/** The flags of `polyshade compile`, in camel case. */
export interface Options extends Settings {
  /** The texts that `#include` can find, by their paths. */
  files?: Record<string, string>;
}

/** A range of text. Lines and columns count from one, columns count code points, and the end is exclusive. */
export interface Location {
  file: string;
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

export interface Message {
  severity: "error" | "warning" | "info";
  message: string;
  location: Location | null;
  /** Related places, and advice. */
  notes: { message: string; location: Location | null }[];
}

export interface Output<Code> {
  code: Code;
  warnings: Message[];
}

/** A shader does not compile. The `message` has excerpts of the source. */
export class ShaderError extends Error {
  messages: Message[];
}

/**
 * Translates a shader. `name` is shown in messages, and its extensions give the language and the stage unless the
 * options do.
 *
 * @throws {ShaderError} for errors in the shader, and `TypeError` for a wrong option.
 */
export function compile(name: string, source: Source, target: "spv", options?: Options): Output<Uint32Array>;
export function compile(name: string, source: Source, target: TextTarget, options?: Options): Output<string>;

/** The entry points and resources of a shader, with the slots that they get in `target`. It throws as `compile` does. */
export function reflect(name: string, source: Source, target: "spv" | TextTarget, options?: Options): Reflection;

/** Every error and warning in a shader. */
export function check(name: string, source: Source, options?: Options): { ok: boolean; messages: Message[] };
