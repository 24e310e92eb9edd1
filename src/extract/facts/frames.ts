import type { Node } from "../html/tree.js";
import type { Block, Box } from "../select/block.js";
import { Family } from "../select/markup.js";
import type { Selection } from "../select/selection.js";
import { RunningSum } from "../select/table.js";
import { MAX_TRIMMINGS } from "./messages.js";
import type { Sign } from "./signs.js";

/** For each block, the names and dates in it. */
export type SignsByBlock = readonly (readonly Sign[] | undefined)[];

const signsBetween = (signs: SignsByBlock, first: number, end: number): Sign[] =>
  signs.slice(first, end).flatMap((own) => own ?? []);

export const POST_FAMILIES = Family.post | Family.comment | Family.review;

/** Where a post stands on the page. */
export interface Frame {
  /** The element around the post and its replies, or around several posts that have no elements of their own. */
  box: Box;
  readonly isShared: boolean;
  /** Its own blocks, without those of its replies. */
  first: number;
  end: number;
  /** The smallest box with its sign and its message. */
  readonly core: Box;
}

/** The frames of the posts that carry these signs, in document order. */
export function framesOf(
  selection: Selection,
  signs: readonly Sign[],
  all: SignsByBlock,
  messages: RunningSum,
): Frame[] {
  const byCore = new Map<Box, Sign[]>();
  for (const sign of signs) {
    let { box } = selection.blocks[sign.block] as Block;
    while (box.parent && messages.within(box) === 0) box = box.parent;
    if (!byCore.get(box)?.push(sign)) byCore.set(box, [sign]);
  }
  const candidates = [...byCore]
    .flatMap(([core, own]) => split(core, own, selection.blocks, messages) ?? whole(core, own, messages))
    .sort((a, b) => a.first - b.first || b.end - a.end);
  const frames = withOwnMessages(candidates, messages);
  widen(frames, selection, all, messages);
  return addUnsigned(frames, selection, messages);
}

/** A sign that is far from every message, as in the page's own header, signs nothing. */
function whole(core: Box, signs: readonly Sign[], messages: RunningSum): Frame[] {
  const isNear = ({ block }: Sign): boolean =>
    messages.between(Math.max(core.first, block - MAX_TRIMMINGS), Math.min(core.end, block + MAX_TRIMMINGS)) > 0;
  return signs.some(isNear) ? [{ box: core, core, isShared: false, first: core.first, end: core.end }] : [];
}

/** Headers and messages may simply take turns, as rows of one table do. */
function split(core: Box, signs: readonly Sign[], blocks: readonly Block[], messages: RunningSum): Frame[] | undefined {
  const best = signs.reduce((a, b) => (b.rank > a.rank ? b : a));
  const headers: { first: number; end: number }[] = [];
  for (const { block, slot } of signs) {
    const last = headers.at(-1);
    if (slot !== best.slot || (last && messages.between(last.end, block) <= 0)) continue;
    const part = partOf(core, blocks[block] as Block);
    headers.push(part ?? { first: block, end: block + 1 });
  }
  const [opening, closing] = [headers[0], headers.at(-1)];
  if (!opening || !closing || opening === closing) return undefined;
  const isSignedBelow =
    messages.between(closing.end, core.end) === 0 && messages.between(core.first, opening.first) > 0;
  return headers.map(({ first, end }, i) => ({
    box: core,
    core,
    isShared: true,
    first: isSignedBelow ? (headers[i - 1]?.end ?? core.first) : first,
    end: isSignedBelow ? end : (headers[i + 1]?.first ?? core.end),
  }));
}

/** The child of `whole` that holds a block, unless the block stands directly in it. */
export function partOf(whole: Box, block: Block): Box | undefined {
  for (let box: Box | null = block.box; box; box = box.parent) if (box.parent === whole) return box;
  return undefined;
}

/** A candidate whose messages all belong to others inside it is no post. The rest end where their replies begin. */
function withOwnMessages(candidates: readonly Frame[], messages: RunningSum): Frame[] {
  return candidates.filter((frame, i) => {
    frame.end = Math.min(frame.end, candidates[i + 1]?.first ?? frame.end);
    return messages.between(frame.first, frame.end) > 0;
  });
}

/** Takes in what stands around each core and belongs to no other post: a date above it, or votes beside it. */
function widen(frames: readonly Frame[], selection: Selection, signs: SignsByBlock, messages: RunningSum): void {
  const { blocks, survey } = selection;
  // Any number of comments that were not kept may follow an answer inside its frame.
  const trimmings = new RunningSum(blocks, (_, i) => (selection.isIn(i, Family.comment) ? 0 : 1));
  for (const [i, frame] of frames.entries()) {
    if (frame.isShared) continue;
    const previous = frames[i - 1];
    // A post that holds this one as a reply has taken all up to its core, and gives back what is the reply's.
    const isReply = previous !== undefined && !previous.isShared && frame.first < previous.box.end;
    const taken = isReply ? Math.min(previous.end, previous.core.end) : (previous?.end ?? 0);
    const floor = Math.max(taken, survey.headline < frame.first ? survey.headline + 1 : 0);
    const replies = frames[i + 1]?.first ?? blocks.length;
    let after = i + 1;
    for (let { parent } = frame.box; parent?.parent; parent = parent.parent) {
      if (parent.first < floor || frame.first - parent.first > MAX_TRIMMINGS) break;
      while (after < frames.length && (frames[after] as Frame).first < frame.box.end) after++;
      const next = frames[after];
      if (next && next.first < parent.end && isPeer(frame, next, blocks)) break;
      const end = Math.min(parent.end, replies);
      if (trimmings.between(frame.end, end) > MAX_TRIMMINGS) break;
      if (i === 0 && messages.between(parent.first, frame.first) > 0) break;
      const added = [...signsBetween(signs, parent.first, frame.first), ...signsBetween(signs, frame.end, end)];
      if (isOneOfMany(frame.box) && contradict(added, signsBetween(signs, frame.first, frame.end))) break;
      Object.assign(frame, { box: parent, first: parent.first, end });
    }
    if (previous) previous.end = Math.min(previous.end, frame.first);
  }
}

/** Whether a later post in the same element stands beside this one, and is no reply to it. */
function isPeer({ box, core }: Frame, later: Frame, blocks: readonly Block[]): boolean {
  const beside = partOf(box.parent as Box, blocks[later.first] as Block);
  return later.core.depth <= core.depth || beside?.markup.shape === box.markup.shape;
}

/** Another name or date in the same place belongs to a post that has no message, or none that was kept. */
function contradict(added: readonly Sign[], own: readonly Sign[]): boolean {
  const slots = new Set(own.filter(({ rank }) => rank > 1).map(({ slot }) => slot));
  const texts = new Set(own.map(({ text }) => text));
  return added.some(({ slot, text, rank }) => rank > 1 && slots.has(slot) && !texts.has(text));
}

const isOneOfMany = ({ alike, markup }: Box): boolean => alike > 1 || (markup.families & POST_FAMILIES) !== 0;

/** A guest's post has no link to a profile, but it must not pass for the end of the post before it. */
function addUnsigned(frames: readonly Frame[], { blocks, survey }: Selection, messages: RunningSum): Frame[] {
  const starts = new Set(frames.map(({ first }) => first));
  const signed = new RunningSum(blocks, (_, i) => (starts.has(i) ? 1 : 0));
  const byPath = new Map<number, number>();
  for (const { box, isShared } of frames) if (!isShared) byPath.set(box.path, (byPath.get(box.path) ?? 0) + 1);
  const parents = new Set(frames.map(({ box }) => box.parent));
  const unsigned = survey.boxes
    .filter((box) => (byPath.get(box.path) ?? 0) > (box.node.className === "" ? 1 : 0) && parents.has(box.parent))
    .filter((box) => signed.within(box) === 0 && messages.within(box) > 0 && box.end - box.first > 1)
    .map((box) => ({ box, core: box, isShared: false, first: box.first, end: box.end }));
  const all = [...frames, ...unsigned].sort((a, b) => a.first - b.first);
  for (const [i, frame] of all.entries()) frame.end = Math.min(frame.end, all[i + 1]?.first ?? frame.end);
  return all;
}

const MAX_TRIMMING_NODES = 500;

/** The nodes of a post that its author did not write, in document order: those of its header, votes and buttons. */
export function trimmingsOf(frame: Frame, blocks: readonly Block[], messages: RunningSum): Node[] {
  if (frame.isShared) return [];
  const written = new Set<Node>();
  for (let i = frame.first; i < frame.end; i++) {
    if (messages.between(i, i + 1) === 0) continue;
    const { box, from, to } = blocks[i] as Block;
    for (const node of box.node.children.slice(from, to)) written.add(node);
    // A box that starts with a message is the message's, with its headings and pictures.
    const body = box.parent;
    if (body && body.depth > frame.core.depth && messages.between(body.first, body.first + 1) > 0)
      written.add(body.node);
  }
  const last = blocks[frame.end]?.box.node;
  const nodes: Node[] = [];
  const stack = [frame.box.node];
  for (let node = stack.pop(); node && node !== last && nodes.length < MAX_TRIMMING_NODES; node = stack.pop()) {
    if (written.has(node) || node.tag === "blockquote" || node.tag === "button") continue;
    nodes.push(node);
    stack.push(...node.children.slice(0, MAX_TRIMMING_NODES).reverse());
  }
  return nodes;
}

/** Some forums put each post's date in a bar above its frame. That holds only if the first post has one too. */
export function addDateBars(
  frames: readonly Frame[],
  dates: readonly Sign[],
  selection: Selection,
  messages: RunningSum,
): void {
  const dated = new Set(dates.map(({ block }) => block));
  const dateCount = new RunningSum(selection.blocks, (_, i) => (dated.has(i) ? 1 : 0));
  const bars = frames.map(({ box, first, isShared }, i) => {
    const [list, above, previous] = [isShared ? box : box.parent, selection.blocks[first - 1], frames[i - 1]];
    const bar = list && above ? partOf(list, above) : undefined;
    const isFree = bar && messages.within(bar) === 0 && (!previous || previous.isShared || previous.end <= bar.first);
    return isFree && dateCount.within(bar) === 1 ? bar : undefined;
  });
  if (frames.length < 2 || bars.some((bar) => !bar || bar.markup.shape !== bars[0]?.markup.shape)) return;
  for (const [i, frame] of frames.entries()) {
    frame.first = (bars[i] as Box).first;
    frame.end = Math.min(frame.end, bars[i + 1]?.first ?? frame.end);
  }
}
