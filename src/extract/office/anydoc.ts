// Runs the Office library, which is WebAssembly.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import type * as Anydoc from "@firecrawl/anydoc-wasm";
import { codeOf } from "../../core/errors.js";
import { damagedError, swollenError } from "../archive/errors.js";

type Library = Pick<typeof Anydoc, "initSync" | "toDocument">;

/** Node's own types leave it out. */
declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

const require = createRequire(import.meta.url);
let startInstance: (() => Library) | undefined;

/**
 * An instance's memory never shrinks, and a trap leaves it corrupt, so each document gets a new one. The package's
 * script keeps a single instance for as long as it is imported, which is for ever. It is run as a function instead.
 */
function loadLibrary(): () => Library {
  const module = new WebAssembly.Module(readFileSync(require.resolve("@firecrawl/anydoc-wasm/anydoc_wasm_bg.wasm")));
  const script = readFileSync(require.resolve("@firecrawl/anydoc-wasm"), "utf8")
    .replace(/^export (?:\{.*|(?=function))/gm, "")
    .replace(/import\.meta\.url/g, "undefined");
  const runScript = compileFunction(`"use strict";${script}\nreturn { initSync, toDocument };`);
  return () => {
    const library: Library = runScript();
    library.initSync({ module });
    return library;
  };
}

export function toDocument(bytes: Uint8Array, format: Anydoc.Format): Anydoc.Document {
  startInstance ??= loadLibrary();
  const library = startInstance();
  try {
    return library.toDocument(bytes, format);
  } catch (cause) {
    // The library's message may quote the file, so only the name of its limit is passed on.
    if (codeOf(cause) !== "resourceLimit") throw damagedError("document", cause);
    const limit = /^[a-z ]+\((max_[a-z_]{1,30})\)/.exec((cause as Error).message)?.[1] ?? "size";
    throw swollenError(`swells past a limit of its reader (${limit})`, cause);
  }
}
