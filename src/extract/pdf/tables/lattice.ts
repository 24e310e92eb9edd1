// The grids that a page's rules make.
import { type Box, boundsOf, heightOf, middleX, middleY, runsOf, turned, widthOf } from "../geometry.js";

export interface Rules {
  horizontal: Box[];
  vertical: Box[];
}

export interface Lattice extends Rules, Box {}

/** In points. Rules this close are one, as a double rule is. */
export const SNAP = 3;
const MAX_RULES = 1000;

/** Joins the pieces that rules are drawn in: one for each cell, or each dash. */
export function joinRules(pieces: readonly Box[]): Rules {
  const horizontal = joinHorizontal(pieces.filter((piece) => widthOf(piece) >= heightOf(piece)));
  const upright = pieces.filter((piece) => widthOf(piece) <= heightOf(piece)).map((piece) => turned(piece, 1));
  return { horizontal, vertical: joinHorizontal(upright).map((rule) => turned(rule, 3)) };
}

function joinHorizontal(pieces: Box[]): Box[] {
  const lines = runsOf(
    pieces.sort((a, b) => middleY(a) - middleY(b)),
    (piece, _, line) => middleY(piece) - middleY(line[0] as Box) < 1.2,
  );
  const rules = lines.flatMap((line) => {
    let right = -Infinity;
    const runs = runsOf(
      line.sort((a, b) => a.left - b.left),
      (piece, previous) => {
        right = Math.max(right, previous.right);
        return piece.left - right <= SNAP;
      },
    );
    return runs.map(boundsOf).map((rule) => ({ ...rule, top: middleY(rule), bottom: middleY(rule) }));
  });
  return rules
    .filter((rule) => widthOf(rule) > 6)
    .sort((a, b) => widthOf(b) - widthOf(a))
    .slice(0, MAX_RULES);
}

/** The sets of rules that touch one another, the smallest first. */
export function latticesOf({ horizontal, vertical }: Rules): Lattice[] {
  const unseen = { horizontal: new Set(horizontal), vertical: new Set(vertical) };
  const meet = (across: Box, down: Box): boolean =>
    middleX(down) > across.left - SNAP &&
    middleX(down) < across.right + SNAP &&
    across.top > down.top - SNAP &&
    across.top < down.bottom + SNAP;
  const lattices: Lattice[] = [];
  for (const seed of unseen.vertical) {
    const found: Rules = { horizontal: [], vertical: [seed] };
    unseen.vertical.delete(seed);
    for (const down of found.vertical) {
      for (const across of unseen.horizontal) {
        if (!meet(across, down)) continue;
        unseen.horizontal.delete(across);
        found.horizontal.push(across);
        for (const other of unseen.vertical)
          if (meet(across, other) && unseen.vertical.delete(other)) found.vertical.push(other);
      }
    }
    if (found.horizontal.length > 0) lattices.push({ ...found, ...boundsOf([...found.horizontal, ...found.vertical]) });
  }
  return lattices.sort((a, b) => widthOf(a) * heightOf(a) - widthOf(b) * heightOf(b));
}
