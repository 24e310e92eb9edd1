export interface Span {
  start: number;
  end: number;
}

export function splitsSurrogatePair(text: string, offset: number): boolean {
  return offset > 0 && (text.codePointAt(offset - 1) ?? 0) > 0xffff;
}

/** Places to cut within a line, the best first: a sentence, a word, a token of minified data. Each cut follows the match. */
const BREAKS = [/[.!?]["'”’)]? |[。！？।]/g, /[ \t]/g, /[,;>}、，；]/g];
const BREAK_SEARCH_CHARS = 4000;
const GRAPHEME_SEARCH_CHARS = 128;
const EXTENDS_CHARACTER = /^[\p{M}\p{Emoji_Modifier}\u200c\u200d]/u;

let graphemes: Intl.Segmenter | undefined;

/**
 * The best place to cut the text that begins at `start`, at or before `limit`. It is always past `start`, and past
 * `limit` only when not even one code point fits.
 */
export function cutBefore(text: string, start: number, limit: number): number {
  if (limit >= text.length) return text.length;
  const lineEnd = start + text.slice(start, limit).lastIndexOf("\n") + 1;
  const middle = start + Math.floor((limit - start) / 2);
  // A line that will fit next time is kept whole, however early that makes this cut.
  const lineFits = (): boolean => text.slice(limit, lineEnd + limit - start).includes("\n");
  if (lineEnd > start && (lineEnd > middle || lineFits())) return lineEnd;

  const from = Math.max(middle, limit - BREAK_SEARCH_CHARS);
  const window = text.slice(from, limit);
  for (const pattern of BREAKS) {
    let cut = 0;
    for (const match of window.matchAll(pattern)) cut = from + match.index + match[0].length;
    if (cut > 0 && !EXTENDS_CHARACTER.test(text.slice(cut, cut + 2))) return cut;
  }
  return characterBoundary(text, start, limit);
}

function characterBoundary(text: string, start: number, limit: number): number {
  if (limit > start && /^[ -~]{2}$/.test(text.slice(limit - 1, limit + 1))) return limit;
  let from = Math.max(start, limit - GRAPHEME_SEARCH_CHARS);
  // Flags pair up from the start of their run, so the window must not begin inside one.
  if (/\p{Regional_Indicator}/u.test(text.slice(Math.max(0, from - 2), from + 2))) from = start;
  graphemes ??= new Intl.Segmenter(undefined, { granularity: "grapheme" });
  const cut = from + (graphemes.segment(text.slice(from, limit + 2)).containing(limit - from)?.index ?? 0);
  if (cut > from) return cut;
  const whole = splitsSurrogatePair(text, limit) ? limit - 1 : limit;
  if (whole > start) return whole;
  return start + (splitsSurrogatePair(text, start + 1) ? 2 : 1);
}

/** `text` in at most `maxChars` characters, with an ellipsis where it was cut. */
export function shorten(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return maxChars < 3 ? "" : `${text.slice(0, characterBoundary(text, 0, maxChars - 1)).trimEnd()}…`;
}
