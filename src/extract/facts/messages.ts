import { mix } from "../html/words.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import type { Selection } from "../select/selection.js";
import { RunningSum } from "../select/table.js";

/** A box no larger than this is one part of a post, so its names describe all that is in it. */
const MAX_PART_SIZE = 300;
const MAX_UNNAMED_LEVELS = 3;
/** A post's frame adds its header, votes and buttons. One that adds more blocks than this is the page's. */
export const MAX_TRIMMINGS = 30;

/** Stands for a block's place in its template: the boxes up to the nearest with a class, and at least two. */
export function slotOf(block: Block): number {
  let { box } = block;
  let slot = box.markup.shape;
  for (let level = 0; level < MAX_UNNAMED_LEVELS && box.parent; level++) {
    if (level > 0 && box.node.className !== "") break;
    box = box.parent;
    slot = mix(mix(slot, box.markup.shape), box.markup.shape >> 15);
  }
  return slot;
}

/** Counts the blocks that posters wrote: sentences, code, and whatever stands where other posts have sentences. */
export function messagesOf({ blocks, kept, survey }: Selection): RunningSum {
  const isWritten = blocks.map((block, i) => kept[i] === 1 && i !== survey.headline && readsAsMessage(block));
  const slots = new Set(blocks.filter((block, i) => isWritten[i] && !isBare(block.box)).map(slotOf));
  // In a layout made of tables, the name's cell can be built just like the message's.
  const isField = ({ box, linkSize, size, digits }: Block): boolean =>
    box.parent?.node.tag === "td" && box.node.tag === "div" && (linkSize === size || digits > 0);
  return new RunningSum(blocks, (block, i) => (isWritten[i] || (slots.has(slotOf(block)) && !isField(block)) ? 1 : 0));
}

/** On a page without classes, a header and a message can have the same tags. */
const isBare = ({ node, parent }: Box): boolean =>
  node.tag !== "p" && node.className === "" && parent?.node.className === "";

function readsAsMessage(block: Block): boolean {
  const { size, linkSize, controlSize, digits, words, box } = block;
  if (box.node.tag === "pre") return true;
  if (block.headingLevel > 0 || (linkSize + controlSize + 3 * digits) * 2 > size) return false;
  if (words < (block.endsSentence ? 3 : 9 * Math.min(block.lines, 3))) return false;
  for (let part: Box | null = box; part && part.size <= MAX_PART_SIZE; part = part.parent) {
    // "userContent" holds what a user wrote.
    const { families } = part.markup;
    if (families & (Family.content | Family.body)) return true;
    if (families & (Family.author | Family.meta)) return false;
  }
  return true;
}
