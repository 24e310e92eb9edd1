import { isMostlyRightToLeft } from "../bidi.js";
import type { Box } from "../geometry.js";
import { type Line, lineOf } from "../lines.js";
import { type Phrase, rowsOf } from "../phrases.js";

/** Rows of cells. A cell that spans others has its text in the first of them. */
export type Grid = Phrase[][][];

export interface Table extends Box {
  kind: "table";
  /** Each cell has its lines. */
  rows: Line[][][];
}

const NUMBER = /^[-+−–±<>≤≥~≈(*$€£¥ ]{0,4}\.?\d[\d.,' ]*(?:e[-+−]?\d+)?[ %‰)*†‡€a-e]{0,4}$/;
const NO_VALUE = /^(?:[-–—−.…*†‡#x]{1,3}|n\.?\/?a\.?)$/i;

/** A number, or one of the signs that stand for a missing one. */
export const isValue = ({ text }: { text: string }): boolean =>
  text.length < 30 && (NUMBER.test(text) || NO_VALUE.test(text));

/** Leaves out the rows and columns that are empty throughout. */
export function compact(grid: Grid): Grid {
  const rows = grid.filter((row) => row.some((cell) => cell.length > 0));
  const isUsed = (rows[0] ?? []).map((_, x) => rows.some((row) => row[x]?.length));
  return rows.map((row) => row.filter((_, x) => isUsed[x]));
}

export function tableOf(grid: Grid, { left, right, top, bottom }: Box): Table {
  const isRightToLeft = isMostlyRightToLeft(
    grid
      .flat(2)
      .map(({ text }) => text)
      .join(""),
  );
  const rows = grid.map((row) => row.map((cell) => rowsOf(cell).map((line) => lineOf(line))));
  return { kind: "table", left, right, top, bottom, rows: isRightToLeft ? rows.map((row) => row.reverse()) : rows };
}
