import { decodeHTML } from "entities/decode";
import { percentDecode } from "./urls.js";

export type Span = readonly [start: number, end: number];

/** The source characters that spell a view's character. Offsets must be asked for in ascending order. */
type Spelling = (offset: number) => Span;

/** A text as a reader would take it in, with a way back to the characters that spell it. */
interface View {
  readonly text: string;
  /** Starts a walk through the source. */
  spelling(): Spelling;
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
const EMPHASIS = String.raw`[*\x60^]+|[~[\]]`;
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
  if (token === "\n") return " ";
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
    case "*":
    case "`":
    case "[":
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

const PIECES_A_CHUNK = 4096;

/** `replace` with a function would first hold every match, which takes gigabytes on a page of nothing but markup. */
function withoutMarkup(source: string, markup: RegExp): string {
  const [chunks, pieces]: [string[], string[]] = [[], []];
  let position = 0;
  for (const { 0: token, index } of source.matchAll(markup)) {
    const meaning = meaningOf(token);
    if (meaning === token) continue;
    if (pieces.push(source.slice(position, index), meaning) >= PIECES_A_CHUNK) chunks.push(pieces.splice(0).join(""));
    position = index + token.length;
  }
  return position === 0 ? source : [...chunks, ...pieces, source.slice(position)].join("");
}

function spellingIn(source: string, markup: RegExp): Spelling {
  const tokens = source.matchAll(markup);
  let token = tokens.next().value;
  let removed = 0;
  return (offset) => {
    for (; token && token.index - removed <= offset; token = tokens.next().value) {
      const { length } = meaningOf(token[0]);
      if (offset < token.index - removed + length) return [token.index, token.index + token[0].length];
      removed += token[0].length - length;
    }
    return [offset + removed, offset + removed + 1];
  };
}

/**
 * The text as written, without escapes (for what stands inside a tag), without HTML, and without Markdown too.
 * A pattern is tried on each. They are made one at a time, since each is as large as the text.
 */
export function* viewsOf(source: string): Generator<View> {
  yield { text: source, spelling: () => (offset) => [offset, offset + 1] };
  const markups = [HTML_MARKUP, MARKDOWN];
  if (/<[a-z/!]/i.test(source)) markups.unshift(ESCAPES);
  if (DOUBTFUL.test(source)) markups.push(ALL_MARKUP);
  let previous = source;
  for (const markup of markups) {
    const text = withoutMarkup(source, markup);
    if (text !== previous) yield { text, spelling: () => spellingIn(source, markup) };
    previous = text;
  }
}

/** Every view of a short text at once. */
export function readingsOf(source: string): string[] {
  return Array.from(viewsOf(source), ({ text }) => text);
}
