import type { Block } from "../select/block.js";
import { textOfBlock } from "../select/outline.js";
import type { Selection } from "../select/selection.js";
import { type Additions, factLine, leaveBlockToText } from "./edits.js";
import { linesOf } from "./lines.js";
import { dayOf, HAS_CLOCK, WRITTEN_DATE } from "./post-dates.js";
import { nameIn } from "./signs.js";

/** An archive's page is one message between rows of links. */
const MAX_BLOCKS = 120;
const MAX_HEADER_SIZE = 800;
const MAX_HEADER_DISTANCE = 10;

const isPreformatted = ({ box }: Block): boolean => box.node.tag === "pre";

const hasFields = (text: string): boolean => /^\s*From ?:/m.test(text) && /^\s*Date ?:/m.test(text);

/** Keeps a message in a mailing list's archive, with its sender and date, and without the links around it. */
export function keepMail(selection: Selection, additions: Additions): boolean {
  const { blocks, kept } = selection;
  const body = blocks.length <= MAX_BLOCKS ? blocks.findIndex(isPreformatted) : -1;
  if (body < 0) return false;
  const outside = blocks.reduce((size, block) => size + (isPreformatted(block) ? 0 : block.proseSize), 0);
  const hasOwnFields = hasFields(textOfBlock(blocks[body] as Block).slice(0, MAX_HEADER_SIZE));
  // A manual may show a message as an example.
  if (hasOwnFields && outside > 0) return false;
  const header = hasOwnFields ? body : headMail(selection, body, additions);
  if (header < 0) return false;
  kept[body] = 1;
  const last = blocks.findLastIndex(isPreformatted);
  for (const [i, block] of blocks.entries()) {
    const isLinks = block.linkSize * 2 > block.size && block.proseSize === 0;
    const isList = block.box.node.tag === "ul" && block.links > 0;
    if ((i < body || i > last) && i !== header && (isList || (isLinks && (i < body || block.links > 1)))) kept[i] = 0;
  }
  return true;
}

/** The header is a list of fields, or a name and an address over a date. Returns its block, or -1. */
function headMail({ blocks, kept }: Selection, body: number, additions: Additions): number {
  for (let i = Math.max(0, body - MAX_HEADER_DISTANCE); i < body; i++) {
    const block = blocks[i] as Block;
    if (block.proseSize > 0 && block.lines < 2) return -1;
    if (block.size > MAX_HEADER_SIZE || block.lines < 2) continue;
    const lines = linesOf(block).map(({ text }) => text.trim());
    const field = (name: RegExp): string | undefined => {
      const at = lines.findIndex((line) => name.test(line));
      // In a table, the value is in the next cell.
      return at < 0 ? undefined : lines[at]?.replace(name, "") || lines[at + 1];
    };
    const isSigned = lines.length === 2 && block.href.startsWith("mailto:") && block.boldSize > 0;
    const from = isSigned ? linesOf(block)[0]?.pieces[0]?.node.text : field(/^From ?: ?/);
    const sent = isSigned ? lines[1] : field(/^Date ?: ?/);
    const date = sent && HAS_CLOCK.test(sent) ? sent.match(WRITTEN_DATE)?.[0] : undefined;
    if (!from || !date) continue;
    const author = nameIn(from.replace(/\s*[<[(].*/, "").replaceAll('"', "")) || nameIn(from);
    additions.atStart(factLine("h2", [author, dayOf(date)]));
    kept[i] = 1;
    leaveBlockToText(block);
    return i;
  }
  return -1;
}
