import { closest, type Node } from "../html/tree.js";
import type { Block } from "../select/block.js";
import type { Selection } from "../select/selection.js";
import type { RunningSum } from "../select/table.js";
import type { Frame } from "./frames.js";
import { linesOf } from "./lines.js";
import { slotOf } from "./messages.js";
import { nameIn, type Sign } from "./signs.js";

const MAX_HEADER_BLOCKS = 8;
const MAX_WORDS = 3;
const SETS_OFF = /^(?:a|b|strong|cite)$/;

export function tally<Key>(keys: readonly Key[]): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Where no markup tells the names, each is the first few words of its header that the other headers do not share. */
export function unmarkedAuthors(
  frames: readonly Frame[],
  selection: Selection,
  messages: RunningSum,
): (Sign | undefined)[] {
  const headers = frames.map((frame) => phrasesAbove(frame, selection, messages));
  // "Reply 3" and "Reply 4" are the same words.
  const wordsOf = ({ text }: Sign): string => text.replace(/ \W?\d+/g, "");
  const counts = tally(headers.flatMap((phrases) => [...new Set(phrases.map(wordsOf))]));
  const isShared = (phrase: Sign): boolean => (counts.get(wordsOf(phrase)) as number) > 0.8 * frames.length;
  const found = headers.map((phrases) => phrases.find((phrase) => !isShared(phrase)));
  const slots = tally(found.map((sign) => sign?.slot));
  return found.map((sign) => (sign && (slots.get(sign.slot) as number) * 2 > frames.length ? sign : undefined));
}

function phrasesAbove({ first, end }: Frame, { blocks, survey }: Selection, messages: RunningSum): Sign[] {
  const phrases: Sign[] = [];
  for (let i = first; i < Math.min(end, first + MAX_HEADER_BLOCKS) && messages.between(i, i + 1) === 0; i++) {
    const block = blocks[i] as Block;
    if (block.headingLevel > 0 || block.controlSize > 0 || /title|subject|vot/i.test(block.box.node.className))
      continue;
    for (const { node } of linesOf(block).flatMap(({ pieces }) => pieces)) {
      const text = nameIn(node.text);
      // Off a forum, the first words of a review are as likely to be its title.
      if (text === "" || text.split(" ").length > MAX_WORDS || !(survey.claims.isThread || isSetOff(node))) continue;
      phrases.push({ text, block: i, node, rank: 0, slot: slotOf(block) });
    }
  }
  return phrases;
}

const isSetOff = (node: Node): boolean =>
  SETS_OFF.test(closest(node, ({ block, tag }) => block || SETS_OFF.test(tag))?.tag ?? "");
