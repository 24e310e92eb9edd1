// A PDF holds glyphs where they are shown. This undoes what the Unicode bidirectional algorithm did to a line.
import { RIGHT_TO_LEFT } from "./characters.js";

export interface Piece {
  text: string;
  url: string | undefined;
}

type Direction = "right" | "left" | "number" | "neutral";

/** A number with its separators and signs, a left-to-right word, a right-to-left glyph, or any other character. */
const TOKEN = /[$€£₪#]?\p{Nd}+(?:[.,:/٫٬-]\p{Nd}+)*[%°]?|[\p{L}\p{M}]+|./gsu;
const OPENING = "([{«";
const CLOSING = ")]}»";

function directionOf(text: string): Direction {
  if (RIGHT_TO_LEFT.test(text)) return "right";
  return /\p{L}/u.test(text) ? "left" : /\p{Nd}/u.test(text) ? "number" : "neutral";
}

export function isMostlyRightToLeft(text: string): boolean {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  // Right-to-left text quotes Latin names and addresses more often than the other way round.
  return letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length > 0.35 * letters.length;
}

/** Takes a line's pieces from left to right, and gives them as they are read. */
export function inReadingOrder(pieces: Piece[], isRightToLeft: boolean): Piece[] {
  const tokens = pieces.flatMap(({ text, url }) => (text.match(TOKEN) ?? []).map((token) => ({ text: token, url })));
  const directions = tokens.map(({ text }) => directionOf(text));
  // The runs that go against the line: each from a letter of that direction to the last before the line's own resume.
  const [own, other] = isRightToLeft ? ["right", "left"] : ["left", "right"];
  const runs: Piece[][] = [];
  for (let start = 0; start < tokens.length; ) {
    let end = start;
    if (directions[start] === other) {
      for (let at = start; at < tokens.length && directions[at] !== own; at++) {
        if (directions[at] === other || (isRightToLeft && directions[at] === "number")) end = at;
      }
    }
    const run = tokens.slice(start, end + 1);
    const closes = isRightToLeft && tokens[end + 1]?.text === ")" && run.some(({ text }) => text === "(");
    if (closes) run.push(tokens[++end] as Piece);
    runs.push(isRightToLeft ? run : run.reverse());
    start = end + 1;
  }
  return mendBrackets((isRightToLeft ? runs.reverse() : runs).flat());
}

/** Files differ in whether a mirrored bracket is stored as it looks or as it is meant. The spaces around it tell. */
function mendBrackets(tokens: Piece[]): Piece[] {
  const touches = (index: number): boolean => /[\p{L}\p{M}\p{N}%]/u.test(tokens[index]?.text ?? "");
  return tokens.map((token, index) => {
    const kind = Math.max(OPENING.indexOf(token.text), CLOSING.indexOf(token.text));
    if (kind < 0 || touches(index - 1) === touches(index + 1)) return token;
    return { ...token, text: (touches(index + 1) ? OPENING : CLOSING).charAt(kind) };
  });
}
