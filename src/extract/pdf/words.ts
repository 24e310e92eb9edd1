import type { Font } from "./fonts.js";
import type { Box, Turn } from "./geometry.js";

/** Glyphs in one font that touch. */
export interface Word extends Box {
  text: string;
  /** The baseline. */
  y: number;
  size: number;
  font: Font;
  turn: Turn;
  /** It runs at an angle to the page, as a watermark does. */
  isSlanted: boolean;
  /** A space was drawn before it. */
  isSpaced: boolean;
  /** A gap stands before it in place of a space, on a page that draws its spaces. Close cells are set so. */
  isApart: boolean;
  /** Its place in the order of drawing. */
  order: number;
  url: string | undefined;
}

export interface Style {
  font: Font;
  size: number;
  turn: Turn;
  isSlanted: boolean;
}

export function wordAt(
  text: string,
  left: number,
  right: number,
  y: number,
  { font, size, turn, isSlanted }: Style,
  order: number,
): Word {
  const top = y - 0.75 * size;
  const bottom = y + 0.2 * size;
  return {
    left,
    right,
    top,
    bottom,
    text,
    y,
    size,
    font,
    turn,
    isSlanted,
    isSpaced: false,
    isApart: false,
    order,
    url: undefined,
  };
}
