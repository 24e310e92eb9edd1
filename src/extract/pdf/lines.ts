import { dropInvisible } from "../html/invisible.js";
import { inReadingOrder, isMostlyRightToLeft, type Piece } from "./bidi.js";
import { CJK, RIGHT_TO_LEFT } from "./characters.js";
import { ENTRY_FONT } from "./fonts.js";
import { widthOf } from "./geometry.js";
import { hasSpaceBetween, isBold, type Phrase, type Row, rowOf } from "./phrases.js";
import type { Word } from "./words.js";

export interface Link {
  start: number;
  end: number;
  url: string;
}

export interface LinkedText {
  text: string;
  links: Link[];
}

export interface Line extends LinkedText {
  kind: "line";
  /** Where it begins and ends. Among right-to-left lines, these are mirrored. */
  left: number;
  right: number;
  y: number;
  size: number;
  isMonospace: boolean;
  isBold: boolean;
  /** It has gaps far wider than a space, as a table row does. */
  hasColumns: boolean;
  /** It ends in the value of a form's field, so the next line does not go on from it. */
  endsInEntry: boolean;
  /** It runs another way than the text of its page. */
  isAside: boolean;
}

/** In font sizes. */
const COLUMN_GAP = 1.5;
const MAX_CODE_GAP_CHARS = 80;
/** Listings take arrows, minus signs and quotation marks from other fonts. */
const SIGNS = /^[\p{S}*'"`‘’“”{}\\-]+$/u;
const NEEDS_MENDING = /[^ -~]/;

export const textOf = (phrase: Phrase): string => lineOf(rowOf(phrase)).text;

/** `isRightToLeft` is the direction of the text around it. */
export function lineOf({ phrases, left, right, y }: Row, isRightToLeft = false): Line {
  const words = phrases.length === 1 ? (phrases[0] as Phrase).words : phrases.flatMap((phrase) => phrase.words);
  const { size } = phrases.reduce((best, phrase) => (phrase.text.length > best.text.length ? phrase : best));
  const isMonospace = isCode(words);
  let hasColumns = false;
  let pieces: Piece[] = [];
  let piece: Piece | undefined;
  let previous: Word | undefined;
  for (const word of words) {
    const gap = previous ? gapBetween(previous, word, isMonospace) : "";
    hasColumns ||= gap === "  " && !isMonospace;
    if (piece && piece.url === word.url && !isLetterAlone(word) && !isLetterAlone(previous)) {
      piece.text += gap + word.text;
    } else {
      if (gap) pieces.push({ text: gap, url: piece?.url === word.url ? word.url : undefined });
      piece = { text: word.text, url: word.url };
      pieces.push(piece);
    }
    previous = word;
  }
  if (pieces.some(({ text }) => RIGHT_TO_LEFT.test(text))) pieces = reordered(pieces, isRightToLeft);
  const { text, links } = joinPieces(pieces);
  const [start, end] = isRightToLeft ? [-right, -left] : [left, right];
  return {
    kind: "line",
    text,
    links,
    left: start,
    right: end,
    y,
    size,
    isMonospace,
    isBold: phrases.every(isBold),
    hasColumns,
    endsInEntry: previous?.font === ENTRY_FONT,
    isAside: false,
  };
}

/** Chinese and Japanese fonts are all of one width, so those characters tell nothing. */
function isCode(words: readonly Word[]): boolean {
  const first = words[0] as Word;
  return (
    first.font.isMonospace &&
    !CJK.test(first.text) &&
    words.every(({ font, text }) => (font.isMonospace ? !CJK.test(text) : SIGNS.test(text)))
  );
}

const isLetterAlone = (word: Word | undefined): boolean =>
  word !== undefined && word.text.charCodeAt(0) >= 0x590 && RIGHT_TO_LEFT.test(word.text);

function gapBetween(previous: Word, word: Word, isMonospace: boolean): string {
  const gap = word.left - previous.right;
  if (gap < -1.2 * word.size && word.size === previous.size) return " ";
  if (!hasSpaceBetween(previous, word)) {
    // Or ten to the sixth would read as 106, and a note after "5." as 5.1.
    const isRaised = word.size < previous.size && previous.y - word.y > 0.2 * previous.size;
    return isRaised && /\d[.,]?$/.test(previous.text) && /^[\d−-]/.test(word.text) ? "^" : "";
  }
  if (isMonospace) {
    const pitch = widthOf(word) / word.text.length || word.size;
    return " ".repeat(Math.max(1, Math.min(MAX_CODE_GAP_CHARS, Math.round(gap / pitch))));
  }
  if (gap > COLUMN_GAP * word.size) return "  ";
  // Justifying Chinese or Japanese spreads the characters.
  return gap < 0.45 * word.size && CJK.test(word.text.charAt(0)) && CJK.test(previous.text.slice(-1)) ? "" : " ";
}

function reordered(pieces: Piece[], isAmongRightToLeft: boolean): Piece[] {
  return inReadingOrder(pieces, isAmongRightToLeft || isMostlyRightToLeft(pieces.map(({ text }) => text).join("")));
}

function joinPieces(pieces: Piece[]): LinkedText {
  const links: Link[] = [];
  let text = "";
  for (const [index, piece] of pieces.entries()) {
    const start = text.length;
    text += NEEDS_MENDING.test(piece.text) ? mended(piece.text, text, index === pieces.length - 1) : piece.text;
    const last = links.at(-1);
    if (last && last.url === piece.url && last.end === start) last.end = text.length;
    else if (piece.url && text.length > start) links.push({ start, end: text.length, url: piece.url });
  }
  return { text, links };
}

function mended(text: string, before: string, endsLine: boolean): string {
  return (
    dropInvisible(endsLine ? text.replace(/\u00ad$/, "-") : text, before.slice(-2))
      .toWellFormed()
      .replace(/[^\S ]/g, " ")
      // Manual pages set the dashes of options as minus signs, which no shell accepts.
      .replace(/−{1,2}(?=[A-Za-z])/g, (dashes) => "-".repeat(dashes.length))
      // TeX draws the stroke of "≠" before the sign, and a reader could take it for "=".
      .replace(/\u0338(\p{Sm})/gu, (_, sign: string) => `${sign}\u0338`.normalize())
      // Typesetters turn the caret and the tilde of a command into accents.
      .replace(/[ˆ˜]/g, (accent) => (accent === "ˆ" ? "^" : "~"))
  );
}
