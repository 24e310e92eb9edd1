import { attribute, find, type Node } from "../html/tree.js";
import type { Block, Box } from "./block.js";
import { coreOf } from "./context.js";
import { Cue } from "./cues.js";
import { Family } from "./markup.js";
import type { Selection } from "./selection.js";
import { LONG_DOCUMENT_SIZE } from "./structure.js";
import { RunningSum } from "./table.js";

const MAX_MASTHEAD_SIZE = 100;
const MAX_PAGER_SIZE = 300;
const MAX_PLAIN_BLOCKS = 200;
const FEW_NAMES = 25;
const HOPEFUL = 0.05;
/** What books and references call their parts, and shops and newspapers do not. */
const MANUAL_PART =
  /(?:^|\s)(?:chapter|appendix|\w+-level-extent|(?:ref)?sect[1-4]|refentry|titlepage|programlisting|synopsis|toctree-wrapper|(?:type|member|method|function)-signature)(?:\s|$)/;
const CONTENTS = /(?:^|[\s_-])(?:toc|toctree|contents|menu)(?:$|[\s_-])/i;
const ALWAYS_AROUND = Family.dialog | Family.consent | Family.promotion | Family.share;
const MAYBE_AROUND =
  Family.navigation | Family.header | Family.footer | Family.trail | Family.sidebar | Family.aside | Family.related;
const INTERACTIVE = Family.form | Family.button | Family.comment;

/**
 * The model learned from busy commercial pages, where a bare list of links is a menu and a signature is under a post.
 * In a manual, or on a page whose main part has no furniture, all that is not marked as furniture is what the author
 * wrote.
 */
export function keepManualWhole(selection: Selection): void {
  const { survey, blocks, kept, genre } = selection;
  const { claims, boxes, headline } = survey;
  if (claims.isThread || (claims.isArticle && !claims.isGenerated)) return;
  const keptSize = selection.keptSize();
  const region = regionOf(selection, keptSize);
  const main = markedMain(selection, keptSize);
  const isShop = claims.product + claims.listing > 0;
  const fill = (container: Box, first: number, end: number, leastScore = 0): void => {
    const furniture = furnitureIn(container, region, selection, keptSize);
    for (let i = first; i < end; i++) if (!furniture[i] && selection.score(i) >= leastScore) kept[i] = 1;
  };
  if (claims.isGenerated || hasManualParts(selection) || (main && !isShop && isPlainBox(selection, main))) {
    const container = main ?? (boxes[0] as Box);
    let first = main ? main.first : Math.max(0, headline < 0 ? kept.indexOf(1) : headline);
    // The project's name and version.
    if (keptSize.between(0, first) < MAX_MASTHEAD_SIZE) kept.fill(0, 0, first);
    else if (!main) first = kept.indexOf(1);
    fill(container, first, container.end);
    for (const edge of [kept.indexOf(1), kept.lastIndexOf(1)]) if (isPager(blocks[edge])) kept[edge] = 0;
  } else if (claims.manual > 0 || (!isShop && keptSize.total > LONG_DOCUMENT_SIZE)) {
    // With less to go by, the model says where the text begins and ends.
    const core = coreOf(boxes, keptSize);
    const isMostlyKept = keptSize.within(core) * 2 >= core.size;
    if (isMostlyKept) fill(core, kept.indexOf(1, core.first), kept.lastIndexOf(1, core.end - 1));
  } else if (headline >= 0 && !isShop && !genre.isReport && region.end - headline <= MAX_PLAIN_BLOCKS) {
    const isMostlyKept = keptSize.within(region) >= 0.6 * region.size;
    if (isMostlyKept && isPlainBox(selection, region)) fill(region, headline, region.end, HOPEFUL);
  }
}

/** The smallest box that holds the headline and nearly all that is kept. */
function regionOf({ survey: { boxes, headline } }: Selection, keptSize: RunningSum): Box {
  const holdsHeadline = (box: Box): boolean => headline < 0 || (box.first <= headline && headline < box.end);
  const isRegion = (box: Box): boolean =>
    box.end - box.first > 1 && holdsHeadline(box) && keptSize.within(box) >= 0.9 * keptSize.total;
  return boxes.findLast(isRegion) ?? (boxes[0] as Box);
}

/** The row of "Previous", "Up" and "Next" above or below a page of a book. */
function isPager(block: Block | undefined): boolean {
  if (!block || block.links === 0 || block.size > MAX_PAGER_SIZE || block.endsSentence) return false;
  const turnsPage = (node: Node): boolean =>
    node.tag === "a" && /^(?:[np]|next|prev)$/.test(attribute(node, "accesskey") ?? attribute(node, "rel") ?? "");
  return find(block.box.node, turnsPage) !== undefined;
}

function hasManualParts({ survey }: Selection): boolean {
  const body = survey.boxes[0] as Box;
  const inParts = new Uint8Array(survey.boxes.length);
  let [size, count] = [0, 0];
  for (const box of survey.boxes) {
    const isInside = box.parent !== null && inParts[box.parent.index] === 1;
    const isPart = box.node.className !== "" && MANUAL_PART.test(box.node.className);
    inParts[box.index] = Number(isInside || isPart);
    if (isPart) count++;
    if (isPart && !isInside) size += box.size;
  }
  return count >= 3 || size * 2 > body.size || (count > 0 && survey.claims.hasNumberedTitle);
}

/** The innermost `main` or `article` that holds nearly all that is kept. */
function markedMain({ survey }: Selection, keptSize: RunningSum): Box | undefined {
  const { boxes, headline } = survey;
  return boxes.findLast(
    (box) =>
      (box.node.tag === "article" || box.markup.families & Family.main) &&
      keptSize.within(box) >= (box.node.tag === "article" ? 0.9 : 0.5) * keptSize.total &&
      box.end > headline,
  );
}

/** Styled by its author with a few names, not by a design system. */
function isPlainBox({ survey: { boxes } }: Selection, box: Box): boolean {
  const names: number[] = [];
  for (let i = box.index + 1; (boxes[i]?.first ?? box.end) < box.end; i++)
    names.push(...(boxes[i] as Box).markup.words);
  return names.length <= 2 * (box.end - box.first) || new Set(names).size <= FEW_NAMES;
}

/** For each block of the container, 1 if its markup and its make both say that it is not part of the text. */
function furnitureIn(container: Box, region: Box, selection: Selection, keptSize: RunningSum): Uint8Array {
  const { blocks, boxes, cues, headline } = selection.survey;
  const furniture = new Uint8Array(blocks.length);
  const code = new RunningSum(blocks, (block) => block.codeSize);
  const jumps = new RunningSum(blocks, (block) => block.jumpSize);
  const controls = new RunningSum(blocks, (block) => block.controlSize);
  const isFurniture = (box: Box): boolean => {
    const { markup, node, size, linkSize, inputs, first, end } = box;
    if (keptSize.within(box) * 2 > keptSize.total || (first <= headline && headline < end)) return false;
    // The topics under this one.
    const isContents = container.node.tag === "article" && first > headline && !(markup.families & Family.trail);
    if (node.tag === "nav" && isContents && jumps.within(box) === 0 && linkSize * 2 < size) return false;
    if (node.tag === "nav" || node.tag === "footer" || markup.families & Family.footer)
      return !(markup.families & Family.note);
    if (code.within(box) * 4 > size) return false;
    if (markup.families & ALWAYS_AROUND) return true;
    if (markup.families & INTERACTIVE && inputs + controls.within(box) + linkSize > 0) return true;
    if (!(markup.families & MAYBE_AROUND)) return false;
    if (markup.families & Family.sidebar && first >= region.end) return true;
    if (linkSize * 3 < size) return false;
    return node.tag === "aside" || first <= headline || !CONTENTS.test(node.className);
  };
  for (let i = container.index + 1; (boxes[i]?.first ?? container.end) < container.end; i++) {
    const box = boxes[i] as Box;
    if (!furniture[box.first] && isFurniture(box)) furniture.fill(1, box.first, box.end);
  }
  for (let i = container.first; i < container.end; i++) {
    const { controlSize, size, codeSize } = blocks[i] as Block;
    const isNotice = codeSize === 0 && cues.count(i, Cue.legal) + cues.count(i, Cue.appeal) > 0;
    if (controlSize * 2 > size || (isNotice && i >= container.end - 3)) furniture[i] = 1;
  }
  return furniture;
}
