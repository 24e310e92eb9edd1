import { itemAt, LIST_ITEM, type Structure } from "../extract/structure.js";

export interface Item {
  start: number;
  /** Past the item's further paragraphs and the items nested in it. */
  end: number;
  parent: Item | undefined;
}

/** An outermost list. */
export interface List {
  start: number;
  end: number;
  /** Those of its nested lists too, in document order. */
  items: Item[];
  /** Where each of them starts. */
  starts: number[];
}

/** Enough of a block to hold its indent and its marker. */
const OPENING_CHARS = 120;
/** Bounds memory on a file of nothing but items. Any more are read as text. */
const MAX_ITEMS = 500_000;
const THEMATIC_BREAK = /^[ \t>]*([-*])(?:[ \t]+\1){2,}[ \t]*(?:\r?\n|$)/;

const cache = new WeakMap<Structure, List[]>();

/** The list of two or more items that holds `offset`. */
export function listAt(structure: Structure, offset: number): List | undefined {
  const lists = cache.get(structure) ?? listsOf(structure);
  cache.set(structure, lists);
  const list = itemAt(lists, offset);
  return list && offset < list.end && list.items.length > 1 ? list : undefined;
}

/** The innermost item that holds `offset`. */
export function itemOf({ items }: List, offset: number): Item | undefined {
  let item = itemAt(items, offset);
  while (item && item.end <= offset) item = item.parent;
  return item;
}

function listsOf({ content, syntax, layout: { blocks } }: Structure): List[] {
  const lists: List[] = [];
  const open: { item: Item; indent: string; isNumbered: boolean }[] = [];
  let count = 0;
  for (let index = 0; index < blocks.length && syntax === "markdown"; index++) {
    const start = blocks[index] as number;
    const opening = content.slice(start, start + OPENING_CHARS);
    const isItem = count < MAX_ITEMS && LIST_ITEM.test(opening) && !THEMATIC_BREAK.test(opening);
    if (!isItem && open.length === 0) continue;

    const indent = /^[ \t>]*/.exec(opening)?.[0] ?? "";
    const isNumbered = /\d/.test(opening.charAt(indent.length));
    const [outermost] = open;
    for (let last = open.at(-1); last && !isInside(indent, last.indent); last = open.at(-1)) {
      last.item.end = start;
      open.pop();
    }
    const goesOn = open.length > 0 || (isItem && outermost?.indent === indent && outermost.isNumbered === isNumbered);
    if (outermost && !goesOn) (lists.at(-1) as List).end = start;
    if (!isItem) continue;
    if (!goesOn) lists.push({ start, end: content.length, items: [], starts: [] });
    const item = { start, end: content.length, parent: open.at(-1)?.item };
    lists.at(-1)?.items.push(item);
    lists.at(-1)?.starts.push(start);
    open.push({ item, indent, isNumbered });
    count++;
  }
  return lists;
}

function isInside(indent: string, itemIndent: string): boolean {
  return indent.startsWith(itemIndent) && /^(?:\t| {2})/.test(indent.slice(itemIndent.length));
}
