import type { Reading, ReadOptions } from "./document.js";

export async function readDocument(bytes: Uint8Array, _options: ReadOptions): Promise<Reading> {
  const content = new TextDecoder().decode(bytes);
  return { title: "", content, warnings: [], syntax: "verbatim", anchors: new Map(), links: [] };
}
