import { codeBlock, destination } from "../markdown/escape.js";
import type { Block, Heading } from "./blocks.js";
import type { Link, LinkedText } from "./lines.js";

/** Every page opens with `[Page N]`, counted from the file's first page as `#page=N` is. */
export function renderPages(pages: Block[][], markdown: boolean): string {
  const levelOf = headingLevels(pages.flat().filter((block) => block.kind === "heading"));
  const render = (block: Block): string => {
    const text = markdown ? asMarkdown(block, levelOf) : asText(block);
    // The document's own text must not pass for a marker.
    return markdown && block.kind === "code" ? text : text.replace(/^\[(?=Page \d+\]$)/gm, " [");
  };
  return pages
    .map((blocks, index) => [`[Page ${index + 1}]`, ...blocks.map(render).filter(Boolean)].join("\n\n"))
    .join("\n\n");
}

function asText(block: Block): string {
  if (block.kind === "figure") return "";
  if (block.kind !== "table") return block.text;
  return block.rows
    .map((row) =>
      row
        .map(({ text }) => text)
        .join("\t")
        .trimEnd(),
    )
    .join("\n");
}

function asMarkdown(block: Block, levelOf: (heading: Heading) => number): string {
  switch (block.kind) {
    case "heading":
      return `${"#".repeat(Math.min(6, levelOf(block)))} ${escapeLinks(block.text)}`;
    case "figure":
      return block.labels.length > 0
        ? `[Text in figure: ${escapeLinks(block.labels.join("; ")).replaceAll("]:", "] :")}]`
        : "";
    case "table": {
      const [head = [], ...body] = block.rows.map((row) =>
        row.map((cell) =>
          withLinks(cell)
            .replace(/ {2,}/g, " ")
            .replace(/(\\*)\|/g, "$1$1\\|"),
        ),
      );
      return [head, head.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
    }
    case "code": {
      // A code block can hold no link, so its links follow it.
      const links = block.links
        .filter((link) => !spellsAddress(block.text, link))
        .map((link) => linkOf(block.text, link));
      return [codeBlock(block.text, ""), [...new Set(links)].join(", ")].filter(Boolean).join("\n\n");
    }
    default:
      return withLinks(block).split("\n").map(escapeStructure).join("\n");
  }
}

function spellsAddress(text: string, { start, end, url }: Link): boolean {
  const address = url.replace(/\/$/, "");
  return text.slice(Math.max(0, start - 8), end + 8).includes(address);
}

function linkOf(text: string, { start, end, url }: Link): string {
  return `[${text
    .slice(start, end)
    .replace(/\s+/g, " ")
    .replace(/[\\[\]]/g, "\\$&")}](${destination(url)})`;
}

function withLinks({ text, links }: LinkedText): string {
  let written = "";
  let at = 0;
  for (const link of links) {
    if (spellsAddress(text, link)) continue;
    // An exclamation mark before a link would make it an image.
    written += escapeLinks(text.slice(at, link.start)).replace(/[!\\]$/, "\\$&") + linkOf(text, link);
    at = link.end;
  }
  return written + escapeLinks(text.slice(at));
}

const escapeLinks = (text: string): string => text.replaceAll("](", "]\\(");

/** Escapes only what would pass for a heading, a code fence or a table: a PDF's own bullets and numbers are real lists. */
function escapeStructure(line: string): string {
  const looksStructural = /^[ >]*(?:(?:[-*+]|\d+[.)]) +)?(?:```|~~~)|^(?:#{1,6} |=+$|--+$|\|)/.test(line);
  return looksStructural ? line.replace(/^(?:#|=|\||-(?=-))|```|~~~/, "\\$&") : line;
}

/** A heading without a bookmark takes the level of those with one in the same size, or goes below the larger ones. */
function headingLevels(headings: Heading[]): (heading: Heading) => number {
  const counts = new Map<number, number>();
  const marked = new Map<number, number>();
  for (const { size, level } of headings) {
    counts.set(size, (counts.get(size) ?? 0) + 1);
    if (level && size) marked.set(size, Math.max(level, marked.get(size) ?? 0));
  }
  // A size used only once, as on a title page, does not push the others down.
  const levels = new Map<number, number>();
  let deepest = 0;
  for (const [size, count] of [...counts].sort((a, b) => b[0] - a[0])) {
    const isAboveBookmarks = marked.size > 0 && deepest === 0 && !marked.has(size);
    const level = marked.get(size) ?? deepest + 1;
    levels.set(size, level);
    if ((count > 1 || marked.has(size)) && !isAboveBookmarks) deepest = level;
  }
  return ({ size, level }) => level ?? levels.get(size) ?? 1;
}
