import type { LeftOut } from "../document.js";
import { Family } from "./markup.js";
import type { Selection } from "./selection.js";

const FURNITURE = Family.navigation | Family.footer | Family.dialog | Family.related | Family.promotion | Family.form;
const MIN_SIZE = 300;

/** The running text that was selected away, by kind. */
export function leftOutOf(selection: Selection): LeftOut[] {
  const sizes = new Map<LeftOut["kind"], number>();
  for (const [i, { proseSize, size, words }] of selection.blocks.entries()) {
    if (selection.kept[i] || proseSize === 0 || selection.isIn(i, FURNITURE)) continue;
    const kind = selection.isIn(i, Family.review) ? "reviews" : selection.isIn(i, Family.comment) ? "comments" : "text";
    sizes.set(kind, (sizes.get(kind) ?? 0) + size + words);
  }
  return [...sizes]
    .map(([kind, chars]) => ({ kind, chars }))
    .filter(({ chars }) => chars >= MIN_SIZE)
    .sort((a, b) => b.chars - a.chars);
}
