import { unescape as percentDecode } from "node:querystring";
import { escapeRegExp } from "../core/text.js";
import type { Reading } from "../extract/document.js";
import { itemAt, structureOf } from "../extract/structure.js";
import { fold } from "./fold.js";
import type { Span } from "./offsets.js";
import { wordsOf } from "./query.js";
import { placeEnd, sectionEnd } from "./section.js";
import { unitsOf } from "./units.js";

type AnchoredDocument = Pick<Reading, "content" | "syntax" | "anchors">;

/** GitHub puts this before every id in a rendered file, and its links leave it out. */
const USER_CONTENT = "user-content-";
const MAX_NAME_CHARS = 1000;
const MAX_TAG_CHARS = 1000;

/** What a URL's fragment (with or without its `#`) names in the content. Where no end is known, it runs to the last. */
export function fragmentSpan(doc: AnchoredDocument, fragment: string): Span | undefined {
  const [written = "", directives] = fragment.replace(/^#/, "").split(":~:");
  const quoted = directives === undefined ? undefined : textDirectiveSpan(doc, directives);
  if (quoted !== undefined) return quoted;
  if (written === "" || written.length > MAX_NAME_CHARS) return undefined;

  const name = percentDecode(written);
  const bare = name.startsWith(USER_CONTENT) ? name.slice(USER_CONTENT.length) : name;
  const names = [...new Set([written, name, bare, USER_CONTENT + bare])];
  const { anchors, content, syntax } = doc;
  const isTop = name.toLowerCase() === "top";
  const from = (start: number | undefined, id = name): Span | undefined => {
    if (start === undefined) return undefined;
    const isOpen = syntax === "verbatim" || (isTop && start === 0);
    return { start, end: isOpen ? content.length : placeEnd(structureOf(doc), { name: id, start, anchors }) };
  };
  const id = names.find((candidate) => anchors.has(candidate));
  if (id !== undefined) return from(anchors.get(id), id);
  return (
    pageSpan(doc, name) ??
    from(declaredIdStart(doc, names) ?? headingStart(doc, bare)) ??
    lineSpan(doc, name) ??
    from(isTop ? 0 : undefined)
  );
}

function pageSpan(doc: AnchoredDocument, name: string): Span | undefined {
  const number = /(?:^|&)page=(\d+)(?:&|$)/i.exec(name)?.[1];
  if (number === undefined) return undefined;
  const { pages } = structureOf(doc);
  const index = pages.findIndex((page) => page.number === Number(number));
  const page = pages[index];
  return page && { start: page.start, end: pages[index + 1]?.start ?? doc.content.length };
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

/** `L120`, `L120-L130` and `L120C5`, as code hosts write them. One line alone is a place to read on from. */
function lineSpan({ content, anchors }: AnchoredDocument, name: string): Span | undefined {
  const [, first = 0, last = 0] = /^L(\d+)(?:C\d+)?(?:-L?(\d+)(?:C\d+)?)?$/.exec(name)?.map(Number) ?? [];
  // A document with anchors was converted from HTML, so its lines are not the source's.
  if (!(first >= 1) || anchors.size > 0) return undefined;
  const startOfLine = (line: number): number => {
    let start = 0;
    for (let current = 1; current < line && start < content.length; current++)
      start = content.indexOf("\n", start) + 1 || content.length;
    return start;
  };
  const start = startOfLine(first);
  if (start === content.length) return undefined;
  return { start, end: last >= first ? startOfLine(last + 1) : content.length };
}

/** `text=[prefix-,]start[,end][,-suffix]`: from the block that holds the quoted words to the end of their section. */
function textDirectiveSpan(doc: AnchoredDocument, directives: string): Span | undefined {
  for (const directive of directives.split("&")) {
    if (!directive.startsWith("text=")) continue;
    const pieces = directive.slice("text=".length).split(",");
    const prefix = pieces[0]?.endsWith("-") ? pieces.shift() : undefined;
    const suffix = pieces.length > 1 && pieces.at(-1)?.startsWith("-") ? pieces.pop() : undefined;
    const [before = "", quote, closing = "", after] = [prefix, pieces[0], pieces[1], suffix].map((piece) =>
      lettersOf(fold(percentDecode(piece ?? ""))),
    );
    if (!quote) continue;
    const units = unitsOf(doc);
    const letters = units.map(({ folded }) => lettersOf(folded));
    const all = letters.join("");
    const inContext = all.indexOf(`${before}${quote}${closing ? "" : after}`);
    const first = inContext >= 0 ? inContext + before.length : all.indexOf(quote);
    if (first < 0) continue;
    const closingAt = all.indexOf(closing, first + quote.length);
    const last = (closingAt < 0 ? first + quote.length : closingAt + closing.length) - 1;
    const unitStartAt = (offset: number): number => {
      let passed = 0;
      for (const [index, { length }] of letters.entries()) {
        passed += length;
        if (offset < passed) return units[index]?.start ?? 0;
      }
      return 0;
    };
    return { start: unitStartAt(first), end: sectionEnd(structureOf(doc), unitStartAt(last)) };
  }
  return undefined;
}
