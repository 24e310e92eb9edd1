import type { LeftOut } from "../document.js";
import type { Block } from "./block.js";
import { Cue } from "./cues.js";
import { Family } from "./markup.js";
import { mayBeMessage } from "./posts.js";
import type { Selection } from "./selection.js";

const FURNITURE = Family.navigation | Family.dialog | Family.consent | Family.promotion | Family.form | Family.share;
/** Furniture unless the model saw something in it, as in a boxed aside of the text. */
const MARGINS =
  Family.related | Family.footer | Family.sidebar | Family.header | Family.author | Family.card | Family.carousel;
const PLAUSIBLE = 0.1;
const MIN_MESSAGE_WORDS = 4;
/** One short comment may be the answer. */
const MIN_CHARS = 80;
/** A stray sentence is on most pages, and matters only beside a short text. */
const MIN_TEXT_CHARS = 400;

/** The real text that was selected away, by kind, the largest first. */
export function leftOutOf(selection: Selection): LeftOut[] {
  const { survey, blocks, kept } = selection;
  const isInPost = new Uint8Array(blocks.length);
  for (const { box, end, alike } of survey.posts) if (alike > 1) isInPost.fill(1, box.first, end);
  const seen = new Set(blocks.filter((_, i) => kept[i]).map(({ hash }) => hash));
  const sizes = new Map<LeftOut["kind"], number>();
  for (const [i, block] of blocks.entries()) {
    if (seen.has(block.hash) || i === survey.headline) continue;
    const kind = kindOf(selection, i, isInPost[i] === 1);
    if (!kind) continue;
    seen.add(block.hash);
    // A block's size leaves out the spaces between its words.
    sizes.set(kind, (sizes.get(kind) ?? 0) + block.size + block.words);
  }
  const leastText = Math.min(MIN_TEXT_CHARS, selection.keptSize().total / 4);
  return [...sizes]
    .map(([kind, chars]) => ({ kind, chars }))
    .filter(({ kind, chars }) => chars >= MIN_CHARS && (kind !== "text" || chars >= leastText))
    .sort((a, b) => b.chars - a.chars);
}

function kindOf(selection: Selection, index: number, isInPost: boolean): LeftOut["kind"] | undefined {
  const block = selection.blocks[index] as Block;
  const isPlausible = selection.score(index) >= PLAUSIBLE;
  if (!isPlausible && (selection.isIn(index, FURNITURE) || isNotice(selection, index))) return undefined;
  const isMessage = block.proseSize > 0 || (isInPost && block.words >= MIN_MESSAGE_WORDS && mayBeMessage(block));
  // A sidebar's "Latest comments" are on other pages.
  if (isMessage && !(selection.isIn(index, Family.related) && selection.isIn(index, Family.sidebar))) {
    if (selection.isIn(index, Family.review)) return "reviews";
    if (selection.isIn(index, Family.comment | (isInPost ? Family.post : 0))) return "comments";
  }
  if (isPlausible) return "text";
  const { tag } = block.box.node;
  const isData = (tag === "table" || tag === "pre") && block.linkSize * 2 < block.size;
  return (block.proseSize > 0 || isData) && !selection.isIn(index, MARGINS) ? "text" : undefined;
}

const isNotice = ({ survey: { cues } }: Selection, index: number): boolean =>
  cues.count(index, Cue.legal) + cues.count(index, Cue.appeal) > 1;
