import { decodeHTML } from "entities/decode";
import { countWhile } from "../core/sorted.js";
import { percentDecode } from "./urls.js";

export type Span = readonly [start: number, end: number];

/** A text as a reader would take it in, with a way back to the characters that spell it. */
export interface View {
  readonly text: string;
  toSource(span: Span): Span;
}

// No repetition runs past the next opening bracket, which keeps these linear on hostile pages.
const TAG = `<(?:[^<>"]{0,4096}(?:"[^"<]*"[^<>"]{0,4096}){0,64}|[^<>]*)>`;
const GAP = String.raw`(?! [^\s<])(?:\s|(?=<[a-z/!])${TAG}){1,256}`;
const ENTITY = String.raw`&(?:#x?[\da-f]{1,8};?|[a-z][a-z\d]{1,31};)`;
const ESCAPE = String.raw`\\u[\da-f]{4}|\\x[\da-f]{2}|\\[!-/:-@[-\x60{-~n]|%[0-7][\da-f]|(?:%[89a-f][\da-f]){2,96}`;
const INVISIBLE = String.raw`[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]`;
const SUBSCRIPT_DIGIT = "[₀-₉]";
const LINK_TARGET = String.raw`\]\([^()\s]*(?:\([^()\s]*\)[^()\s]*){0,8}(?: "[^"\n]{0,256}")?\)`;
const FOOTNOTE = String.raw`\[\^[\w-]{1,32}\]`;
const LINE_MARKER = String.raw`\\(?=\n)|>(?<=\n[ >]{0,32}>) ?`;
const EMPHASIS = String.raw`[*\x60~^[\]]`;
const UNDERSCORES = String.raw`(?<![a-z\d_])_{1,3}|(?<!_)_{1,3}(?![a-z\d_])`;
const SEAM = String.raw`(?<=[)*\x60]) [[*\x60]| ~(?=~)|~~ `;

const ESCAPES = new RegExp([INVISIBLE, ENTITY, ESCAPE].join("|"), "gi");
const HTML_MARKUP = new RegExp([ESCAPES.source, GAP].join("|"), "gi");
const MARKDOWN = new RegExp(
  [HTML_MARKUP.source, SUBSCRIPT_DIGIT, LINK_TARGET, FOOTNOTE, LINE_MARKER, EMPHASIS].join("|"),
  "gi",
);
// These are read both ways. An underscore may be emphasis or part of a name, and a space between two pieces of markup
// may be the page's or one that keeps touching elements apart in Markdown.
const DOUBTFUL = new RegExp([SEAM, UNDERSCORES].join("|"), "i");
const ALL_MARKUP = new RegExp([DOUBTFUL.source, MARKDOWN.source].join("|"), "gi");
const ONLY_INVISIBLE = new RegExp(`^${INVISIBLE}$`);
const ANY_TAG = new RegExp(TAG, "g");
const BREAKING_TAG = /<\/?(?:p|div|br|hr|li|[uod]l|d[dt]|t[dhr]|table|h[1-6]|pre|section|article|blockquote|title)\b/i;

function meaningOf(token: string): string {
  if (ONLY_INVISIBLE.test(token)) return "";
  switch (token[0]) {
    case "&": {
      const character = decodeHTML(token);
      return ONLY_INVISIBLE.test(character) ? "" : character.replace(/\s/g, " ");
    }
    case "%":
      return percentDecode(token);
    case "\\":
      if (token.length > 2) return String.fromCharCode(Number.parseInt(token.slice(2), 16));
      return token === "\\n" ? " " : token.slice(1);
    case "]":
    case ">":
    case "~":
      return "";
    default:
      if (/^ [[*`~]$/.test(token)) return "";
      if (token >= "₀" && token <= "₉") return token.normalize("NFKC");
      return BREAKING_TAG.test(token) || /\s/.test(token.replace(ANY_TAG, "")) ? " " : "";
  }
}

interface Substitution {
  viewStart: number;
  viewEnd: number;
  sourceStart: number;
  sourceEnd: number;
}

function substitutionsIn(source: string, markup: RegExp): Substitution[] {
  const substitutions: Substitution[] = [];
  let removed = 0;
  for (const { 0: token, index } of source.matchAll(markup)) {
    const viewStart = index - removed;
    const { length } = meaningOf(token);
    substitutions.push({ viewStart, viewEnd: viewStart + length, sourceStart: index, sourceEnd: index + token.length });
    removed += token.length - length;
  }
  return substitutions;
}

/** The source characters that spell the view's character at `offset`. */
function spellingOf(substitutions: Substitution[], offset: number): Span {
  const before = substitutions[countWhile(substitutions, ({ viewStart }) => viewStart <= offset) - 1];
  if (before && offset < before.viewEnd) return [before.sourceStart, before.sourceEnd];
  const start = before ? before.sourceEnd + offset - before.viewEnd : offset;
  return [start, start + 1];
}

function project(source: string, markup: RegExp): View {
  // Most texts hold no match, so the way back is worked out only when one is found.
  let substitutions: Substitution[] | undefined;
  return {
    text: source.replace(markup, meaningOf),
    toSource([start, end]) {
      substitutions ??= substitutionsIn(source, markup);
      return [spellingOf(substitutions, start)[0], spellingOf(substitutions, end - 1)[1]];
    },
  };
}

/**
 * The text as written, without escapes (for what stands inside a tag), without HTML, and without Markdown too.
 * A pattern is tried on each.
 */
export function viewsOf(source: string): View[] {
  const markups = [HTML_MARKUP, MARKDOWN];
  if (/<[a-z/!]/i.test(source)) markups.unshift(ESCAPES);
  if (DOUBTFUL.test(source)) markups.push(ALL_MARKUP);
  const views = [{ text: source, toSource: (span: Span) => span }, ...markups.map((markup) => project(source, markup))];
  return views.filter((view, index) => view.text !== views[index - 1]?.text);
}

/** Every view of some texts, for rules to match against. They are worked out once, and only if a rule asks. */
export function readingsOf(texts: () => readonly string[]): () => readonly string[] {
  let readings: string[] | undefined;
  return () => {
    readings ??= texts().flatMap((text) => viewsOf(text).map((view) => view.text));
    return readings;
  };
}
