import { codeBlock } from "../markdown/escape.js";
import type { Block } from "./blocks.js";

/** Every page opens with `[Page N]`, counted from the file's first page as `#page=N` is. */
export function renderPages(pages: Block[][], markdown: boolean): string {
  const sizes = headingSizes(pages);
  const render = ({ kind, text, size }: Block): string => {
    if (kind === "code" && markdown) return codeBlock(text, "");
    if (kind === "heading" && markdown) {
      return `${"#".repeat(Math.min(6, 1 + sizes.filter((larger) => larger > size).length))} ${text}`;
    }
    // The document's own text must not pass for a marker.
    const unmarked = text.replace(/^\[(?=Page \d+\]$)/gm, " [");
    return markdown ? unmarked.split("\n").map(escapeStructure).join("\n") : unmarked;
  };
  return pages.map((blocks, index) => [`[Page ${index + 1}]`, ...blocks.map(render)].join("\n\n")).join("\n\n");
}

/** The sizes that make a level. One used only once, as on a title page, does not push the others down. */
function headingSizes(pages: Block[][]): number[] {
  const counts = new Map<number, number>();
  for (const { kind, size } of pages.flat()) if (kind === "heading") counts.set(size, (counts.get(size) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 1).map(([size]) => size);
}

/** Escapes only what would pass for a heading or a code fence: a PDF's own bullets and numbers are real lists. */
function escapeStructure(line: string): string {
  const looksStructural = /^[ >]*(?:(?:[-*+]|\d+[.)]) +)?(?:```|~~~)|^(?:#{1,6} |=+$|--+$)/.test(line);
  return looksStructural ? line.replace(/^(?:#|=|-(?=-))|```|~~~/, "\\$&") : line;
}
