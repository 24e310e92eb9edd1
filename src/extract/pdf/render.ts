import { escapeLineStart } from "../line-start.js";
import type { Block } from "./blocks.js";

/** Every page opens with `[Page N]`, counted from the file's first page as `#page=N` is. */
export function renderPages(pages: Block[][], markdown: boolean): string {
  const sizes = headingSizes(pages);
  const render = ({ kind, text, size }: Block): string => {
    if (kind === "code" && markdown) return fenced(text);
    if (kind === "heading" && markdown) {
      return `${"#".repeat(Math.min(6, 1 + sizes.filter((larger) => larger > size).length))} ${text}`;
    }
    // The document's own text must not pass for a marker.
    const unmarked = text.replace(/^\[(?=Page \d+\]$)/gm, " [");
    return markdown ? unmarked.split("\n").map(escapeLineStart).join("\n") : unmarked;
  };
  return pages.map((blocks, index) => [`[Page ${index + 1}]`, ...blocks.map(render)].join("\n\n")).join("\n\n");
}

/** The sizes that make a level. One used only once, as on a title page, does not push the others down. */
function headingSizes(pages: Block[][]): number[] {
  const counts = new Map<number, number>();
  for (const { kind, size } of pages.flat()) if (kind === "heading") counts.set(size, (counts.get(size) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 1).map(([size]) => size);
}

function fenced(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${code}\n${fence}`;
}
