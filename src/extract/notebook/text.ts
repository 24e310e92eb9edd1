// The strings of a notebook, made fit to read.
import { stripVTControlCharacters } from "node:util";
import { dropInvisible } from "../html/invisible.js";
import { stripMarkup } from "../markdown/strip.js";

const DATA_ADDRESS = /(data:[\w.+/-]{0,100}(?:;[\w=-]{1,40}){0,3};base64,)[\w+/=%]+(?:\r?\n[\w+/=%]{60,})*/g;
/** Longer than any word, hash or key that someone would want to read. */
const LONG_RUN = /(?<![A-Za-z\d+/])[A-Za-z\d+/]{1000}[A-Za-z\d+/]*={0,2}/g;
const EMBEDDED_PICTURE =
  /!\[([^[\]\n]{0,500})\]\((?:data|attachment):[^()]*\)|<img\s[^<>]{0,300}?["'](?:data|attachment):[^<>]*>/gi;
const FENCE = /^[ \t>]*(`{3,}(?=[^`]*$)|~{3,})(.*)/;
const CODE_SPAN_OR_COMMENT = /(`[^`\n]*`)|<!--[\s\S]*?(?:-->|$)/g;

export const PICTURE = "[Picture]";

/** The format keeps a text as a string, or as a list of its lines. */
export function joined(value: unknown, separator = ""): string {
  if (Array.isArray(value)) return value.filter((line) => typeof line === "string").join(separator);
  return typeof value === "string" ? value : "";
}

export function withoutBase64(text: string): string {
  // A sequence of bases or of digits is a result, and has no mix of cases and digits.
  const isEncoded = (run: string): boolean => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run);
  return text.replace(DATA_ADDRESS, "$1…").replace(LONG_RUN, (run) => (isEncoded(run) ? "…" : run));
}

/** What a terminal would be left showing: no colours, and only the last state of a progress bar. */
export function printed(text: string): string {
  const lines = stripVTControlCharacters(text).split("\n");
  const shown = lines.map((line) => line.split("\r").findLast((state) => state !== "") ?? "");
  return withoutBase64(dropInvisible(shown.join("\n"))).trimEnd();
}

/** A Markdown cell as written, less comments and embedded pictures. A fence that it leaves open ends with it. */
export function prose(source: string, isMarkdown: boolean): string {
  const pieces: string[] = [];
  let lines: string[] = [];
  let fence: string | undefined;
  const endPiece = (): void => {
    if (lines.length > 0) pieces.push(fence ? lines.join("\n") : outsideCode(lines.join("\n"), isMarkdown));
    lines = [];
  };
  for (const line of dropInvisible(source).split(/\r\n?|\n/)) {
    const [, marks, rest = ""] = FENCE.exec(line) ?? [];
    if (marks === undefined || (fence && !(marks.startsWith(fence) && rest.trim() === ""))) {
      lines.push(line);
      continue;
    }
    endPiece();
    fence = fence ? undefined : marks;
    if (isMarkdown) pieces.push(line);
  }
  endPiece();
  if (fence && isMarkdown) pieces.push(fence);
  return withoutBase64(pieces.join("\n"))
    .replace(/^\s*\n/, "")
    .trimEnd();
}

function outsideCode(markdown: string, isMarkdown: boolean): string {
  const shown = markdown
    .replace(CODE_SPAN_OR_COMMENT, "$1")
    .replace(EMBEDDED_PICTURE, (_, alt = "") => (isMarkdown ? (alt ? `[Picture: ${alt}]` : PICTURE) : ""));
  return isMarkdown ? shown : stripMarkup(shown.replace(/^ {0,3}(?:#{1,6}[ \t]+|>[ \t]?|[-*+][ \t]+)/gm, ""));
}
