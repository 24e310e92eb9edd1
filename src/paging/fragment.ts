import { unescape as percentDecode } from "node:querystring";
import { escapeRegExp } from "../core/text.js";
import type { Reading } from "../extract/document.js";
import { itemAt, structureOf } from "../extract/structure.js";
import { fold } from "./fold.js";
import { wordsOf } from "./query.js";
import { unitsOf } from "./units.js";

type AnchoredDocument = Pick<Reading, "content" | "syntax" | "anchors">;

/** GitHub puts this before every id in a rendered file, and its links leave it out. */
const USER_CONTENT = "user-content-";
const MAX_NAME_CHARS = 1000;
const MAX_TAG_CHARS = 1000;

/** Where the place that a URL's fragment (with or without its `#`) names starts in the content. */
export function fragmentStart(doc: AnchoredDocument, fragment: string): number | undefined {
  const [written = "", directives] = fragment.replace(/^#/, "").split(":~:");
  const quoted = directives === undefined ? undefined : textDirectiveStart(doc, directives);
  if (quoted !== undefined) return quoted;
  if (written === "" || written.length > MAX_NAME_CHARS) return undefined;

  const name = percentDecode(written);
  const bare = name.startsWith(USER_CONTENT) ? name.slice(USER_CONTENT.length) : name;
  const names = [...new Set([written, name, bare, USER_CONTENT + bare])];
  for (const candidate of names) {
    const start = doc.anchors.get(candidate);
    if (start !== undefined) return start;
  }
  return (
    pageStart(doc, name) ??
    declaredIdStart(doc, names) ??
    headingStart(doc, bare) ??
    lineStart(doc, name) ??
    (name.toLowerCase() === "top" ? 0 : undefined)
  );
}

function pageStart(doc: AnchoredDocument, name: string): number | undefined {
  const number = /(?:^|&)page=(\d+)(?:&|$)/i.exec(name)?.[1];
  if (number === undefined) return undefined;
  return structureOf(doc).pages.find((page) => page.number === Number(number))?.start;
}

/** An `id` or `name` attribute in raw HTML or served Markdown, or a heading's `{#id}`. */
function declaredIdStart(doc: AnchoredDocument, names: string[]): number | undefined {
  const id = `(?:${names.map(escapeRegExp).join("|")})`;
  const attribute = String.raw`(?:\s(?:id|ID)|<[aA]\s(?:[^<>]{0,200}\s)?(?:name|NAME))\s?=\s?(?:"${id}"|'${id}'|${id}[\s>])`;
  const { headings } = structureOf(doc);
  for (const match of doc.content.matchAll(new RegExp(String.raw`${attribute}|\{#${id}\}`, "g"))) {
    const heading = itemAt(headings, match.index);
    if (heading && match.index < heading.end) return heading.start;
    const from = Math.max(0, match.index - MAX_TAG_CHARS);
    const before = doc.content.slice(from, match.index + 1);
    if (before.lastIndexOf("<") > before.lastIndexOf(">")) return from + before.lastIndexOf("<");
  }
  return undefined;
}

/** By GitHub's slug, where a repeated one gets -1, -2…; failing that, by the letters and digits alone. */
function headingStart(doc: AnchoredDocument, name: string): number | undefined {
  const { headings } = structureOf(doc);
  const wanted = name.toLowerCase();
  const repeats = new Map<string, number>();
  for (const { title, start } of headings) {
    const slug = title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}\p{M}_ -]/gu, "")
      .replaceAll(" ", "-");
    const earlier = repeats.get(slug) ?? 0;
    if ((earlier === 0 ? slug : `${slug}-${earlier}`) === wanted) return start;
    repeats.set(slug, earlier + 1);
  }
  const letters = lettersOf(fold(name));
  if (letters === "") return undefined;
  const numbering = /^[\d.]+ /;
  const heading =
    headings.find(({ title }) => lettersOf(fold(title)) === letters) ??
    headings.find(({ title }) => lettersOf(fold(title.replace(numbering, ""))) === letters);
  return heading?.start;
}

function lettersOf(folded: string): string {
  return wordsOf(folded).join("");
}

/** `L120`, `L120-L130` and `L120C5`, as code hosts write them. */
function lineStart({ content, anchors }: AnchoredDocument, name: string): number | undefined {
  const line = Number(/^L(\d+)(?:C\d+)?(?:-L?\d+(?:C\d+)?)?$/.exec(name)?.[1]);
  // A document with anchors was converted from HTML, so its lines are not the source's.
  if (!(line >= 1) || anchors.size > 0) return undefined;
  let start = 0;
  for (let current = 1; current < line; current++) {
    start = content.indexOf("\n", start) + 1;
    if (start === 0 || start === content.length) return undefined;
  }
  return start;
}

/** `text=[prefix-,]start[,end][,-suffix]`: the block that holds the quoted words. */
function textDirectiveStart(doc: AnchoredDocument, directives: string): number | undefined {
  for (const directive of directives.split("&")) {
    if (!directive.startsWith("text=")) continue;
    const pieces = directive.slice("text=".length).split(",");
    const prefix = pieces[0]?.endsWith("-") ? pieces.shift() : undefined;
    const suffix = pieces.length === 2 && pieces[1]?.startsWith("-") ? pieces[1] : undefined;
    const [before, quote, after] = [prefix, pieces[0], suffix].map((piece) =>
      lettersOf(fold(percentDecode(piece ?? ""))),
    );
    if (!quote) continue;
    const units = unitsOf(doc);
    const letters = units.map(({ folded }) => lettersOf(folded));
    const all = letters.join("");
    const inContext = all.indexOf(`${before}${quote}${after}`);
    let offset = inContext >= 0 ? inContext + (before?.length ?? 0) : all.indexOf(quote);
    if (offset < 0) continue;
    for (const [index, { length }] of letters.entries()) {
      if (offset < length) return units[index]?.start;
      offset -= length;
    }
  }
  return undefined;
}
