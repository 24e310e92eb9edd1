import { type Ancestry, ancestriesOf, inlineWordsOf, Opinion } from "./ancestry.js";
import { type Block, type Box, headingLevel } from "./block.js";
import { isLocal } from "./claims.js";
import { CUE_COUNT, Cue } from "./cues.js";
import { CLUTTER, Family } from "./markup.js";
import type { Lexicon } from "./model.js";
import type { Post } from "./posts.js";
import { Story } from "./story.js";
import type { Survey } from "./survey.js";
import { FeatureTable, groupsOf, RunningSum, share, sumByGroup, widerBoxes } from "./table.js";

/** Ordered from the least like running text to the most, since a tree can only compare. */
const TAG_RANKS = new Map(
  "button label a span figcaption li ul dt dd td div h6 h5 h4 h1 h3 h2 summary ol table blockquote pre p"
    .split(" ")
    .map((tag, rank) => [tag, rank]),
);
const OTHER_TAG_RANK = 9.5;
const ANCESTOR_LEVELS = 3;

/** The features by which the first forest judges each block. A change here needs `npm run train`. */
export class PageFeatures {
  readonly survey: Survey;
  readonly table: FeatureTable;
  /** The columns that the first forest sees. */
  readonly width: number;
  readonly ancestries: readonly Ancestry[];
  readonly wider: readonly Box[];
  readonly size: RunningSum;
  /** Blocks that stand at the same place in the page's template. */
  readonly paths: Int32Array;
  readonly pathSizes: Float32Array;
  private readonly lexicon: Lexicon;
  private readonly prose: RunningSum;
  private readonly picked: RunningSum;
  private readonly prices: RunningSum;
  private readonly headings: RunningSum;
  private readonly wording: readonly Opinion[];
  /** For each block, the post that it is part of. */
  readonly posts: readonly (Post | undefined)[];
  private readonly tagRanks: readonly number[];
  readonly story: Story;

  constructor(survey: Survey, lexicon: Lexicon, table = FeatureTable.own(survey.blocks.length)) {
    const { blocks, boxes } = survey;
    this.survey = survey;
    this.lexicon = lexicon;
    this.table = table;
    this.ancestries = ancestriesOf(survey, lexicon);
    this.wider = widerBoxes(boxes);
    this.size = new RunningSum(blocks, (block) => block.size);
    this.prose = new RunningSum(blocks, (block) => block.proseSize);
    this.picked = new RunningSum(blocks, (block, i) => block.size * (survey.picked[i] as number));
    this.prices = new RunningSum(blocks, (block) => (block.currencies > 0 && block.size < 60 ? 1 : 0));
    this.headings = new RunningSum(blocks, (block) => (headingLevel(block.box.node) > 0 ? 1 : 0));
    this.paths = groupsOf(blocks, (block) => block.box.path);
    this.pathSizes = sumByGroup(this.paths, this.size);
    this.wording = blocks.map((block) => new Opinion(block.leadingWords, lexicon.text));
    this.tagRanks = blocks.map((block) => TAG_RANKS.get(block.box.node.tag) ?? OTHER_TAG_RANK);
    const posts = new Array<Post | undefined>(blocks.length).fill(undefined);
    for (const post of survey.posts) if (post.alike > 1) posts.fill(post, post.box.first, post.end);
    this.posts = posts;
    this.story = new Story(survey, this.prose);
    this.writeRows();
    this.width = this.table.column;
  }

  /** The nearest box around a block that holds other blocks too. */
  groupAround({ box }: Block): Box {
    return box.end - box.first > 1 ? box : (this.wider[box.index] as Box);
  }

  private writeRows(): void {
    const { table, paths, pathSizes } = this;
    const { blocks } = this.survey;
    const one = new RunningSum(blocks, () => 1);
    const texts = groupsOf(blocks, (block) => block.hash);
    const textCounts = sumByGroup(texts, one);
    const pathCounts = sumByGroup(paths, one);
    const pathProse = sumByGroup(paths, this.prose);
    const pathLinks = sumByGroup(paths, new RunningSum(blocks, (block) => block.linkSize));
    const page = this.describePage(pathProse);
    let textsSeen = 0;
    let heading = -1;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i] as Block;
      const [text, path] = [texts[i] as number, paths[i] as number];
      table.moveTo(i, 0);
      table.addAll(page);
      this.addText(block, i);
      this.addCues(block, i);
      this.addNames(block);
      this.addPlace(block, i);
      this.addNeighbours(i, heading);
      this.addAncestors(block);
      this.story.describe(i, this.groupAround(block), (this.ancestries[block.box.index] as Ancestry).record, table);
      table.add(textCounts[text] as number);
      table.add(text < textsSeen ? 1 : 0);
      table.add(pathCounts[path] as number);
      table.add(share(pathSizes[path] as number, pathCounts[path] as number));
      table.add(share(pathSizes[path] as number, this.size.total));
      table.add(share(pathProse[path] as number, this.prose.total));
      table.add(share(pathLinks[path] as number, pathSizes[path] as number));
      if (text === textsSeen) textsSeen++;
      if (headingLevel(block.box.node) > 0) heading = i;
    }
  }

  /** Few and coarse: with many, the trees would learn the pages by heart. */
  private describePage(pathProse: Float32Array): number[] {
    const { claims, blocks } = this.survey;
    const { size, prose, picked, prices } = this;
    const tenths = (part: number, whole: number): number => Math.round(10 * share(part, whole));
    const magnitude = (count: number): number => Math.round(Math.log2(count + 1));
    const mainPathProse = pathProse.reduce((most, value) => Math.max(most, value), 0);
    const posts = new RunningSum(blocks, (block) => {
      const { families } = this.ancestries[block.box.index] as Ancestry;
      return families & (Family.post | Family.comment) ? block.proseSize : 0;
    });
    const { box: story } = this.story;
    return [
      this.familiarity(),
      tenths(picked.within(story), picked.total) >> 1,
      magnitude(story.proseSize) >> 1,
      claims.article,
      claims.isArticle ? 1 + claims.news : 0,
      claims.thread,
      claims.product,
      claims.listing,
      claims.manual,
      Math.min(claims.slugWords, 6),
      magnitude(prose.total),
      magnitude(picked.total),
      magnitude(prices.total),
      tenths(prose.total, size.total),
      tenths(picked.total, size.total),
      tenths(mainPathProse, prose.total),
      tenths(posts.total, prose.total),
      Math.min(4, magnitude(this.survey.posts.filter((post) => post.alike > 1).length)),
    ];
  }

  /** From 0 to 2, how much of the page's language the lexicon knows, and so how much its silence about a word means. */
  private familiarity(): number {
    let [known, all] = [0, 0];
    for (const [i, { proseSize, leadingWords }] of this.survey.blocks.entries()) {
      if (proseSize === 0) continue;
      known += (this.wording[i] as Opinion).known;
      all += leadingWords.length;
    }
    return Math.min(2, Math.floor(share(known, all) / 0.3));
  }

  private addText(block: Block, index: number): void {
    const { table, survey } = this;
    const { size } = block;
    const wording = this.wording[index] as Opinion;
    table.add(size);
    table.add(block.lines);
    table.add(size / block.lines);
    table.add(share(size, block.words));
    table.add(block.links);
    table.add(block.linkSize / size);
    table.add(block.jumpSize / size);
    table.add(block.boldSize / size);
    table.add(block.italicSize / size);
    table.add(block.codeSize / size);
    table.add(block.controlSize / size);
    table.add(block.capitals / size);
    table.add(block.digits / size);
    table.add(block.symbols / size);
    table.add(block.commas / size);
    table.add(block.stops);
    table.add(block.currencies);
    table.add(block.endsSentence ? 2 : block.endsInColon ? 1 : block.lastCharacter === 0x2026 ? -1 : 0);
    table.add(this.tagRanks[index] as number);
    table.add(headingLevel(block.box.node));
    table.add(block.box.alike);
    table.add(block.box.images);
    table.add(survey.picked[index] as number);
    table.add(survey.titleMatch[index] as number);
    table.add(survey.descriptionMatch[index] as number);
    table.add(survey.authorMatch[index] as number);
    table.add(wording.lowest);
    table.add(wording.highest);
    table.add(wording.mean);
    table.add(this.lexicon.text.get(block.leadingWords[0] ?? 0));
  }

  private addCues(block: Block, index: number): void {
    const { table } = this;
    const { cues, claims } = this.survey;
    const wording = new Opinion(block.leadingWords, this.lexicon.innerWords);
    const post = this.posts[index];
    let count = 0;
    for (let kind = 0; kind < CUE_COUNT; kind++) {
      table.add(cues.count(index, kind) + (cues.opens(index, kind) ? 1 : 0));
      count += cues.count(index, kind);
    }
    table.add(share(count, block.leadingWords.length));
    table.add(index > 0 && cues.opens(index - 1, Cue.pointer) ? 1 : 0);
    table.add(wording.lowest);
    table.add(wording.mean);
    table.add(wording.mean * block.leadingWords.length);
    table.add(block.links === 0 ? -1 : block.linksStart);
    table.add(block.links === 0 ? -1 : block.size - block.linksEnd);
    table.add(isLocal(block.href, claims) ? block.linkSize / block.size : 0);
    table.add(block.followsPicture ? 1 : 0);
    table.add(block.followsRule ? 1 : 0);
    table.add(!post ? 0 : post.author === index ? 2 : 1);
  }

  private addNames(block: Block): void {
    const { table } = this;
    const ancestry = this.ancestries[block.box.index] as Ancestry;
    const inline = new Opinion(inlineWordsOf(block), this.lexicon.innerNames);
    const families = block.inlineFamilies | block.box.markup.families;
    ancestry.addFamilyShares(table);
    table.add(ancestry.near.lowest);
    table.add(ancestry.near.mean);
    table.add(ancestry.nearInner.lowest);
    table.add(ancestry.nearInner.mean);
    table.add(ancestry.lowest);
    table.add(ancestry.lowestInner);
    table.add(ancestry.lowestInnerShare);
    table.add(ancestry.sum);
    table.add(ancestry.sumInner);
    table.add(ancestry.highest);
    table.add(block.box.markup.words.length);
    table.add((inline.lowest * block.inlineSize) / block.size);
    table.add(families & Family.author ? 1 : 0);
    table.add(families & Family.meta ? 1 : 0);
    table.add(families & (Family.caption | Family.figure) ? 1 : 0);
    table.add(families & (CLUTTER | Family.button) ? 1 : 0);
  }

  private addPlace(block: Block, index: number): void {
    const { table, size, prose, picked } = this;
    const { headline } = this.survey;
    const { withHeadline } = this.ancestries[block.box.index] as Ancestry;
    table.add(size.between(0, index) / size.total);
    table.add(share(prose.between(0, index), prose.total));
    table.add(share(picked.between(0, index), picked.total));
    table.add(headline < 0 ? 0.5 : index - headline);
    table.add(headline < 0 ? 0 : prose.between(headline, index));
    table.add(headline < 0 ? -1 : share(withHeadline.proseSize, prose.total));
    table.add(headline < 0 ? -1 : withHeadline.size / size.total);
    table.add(block.box.depth - withHeadline.depth);
  }

  private addNeighbours(index: number, heading: number): void {
    const { table, size, prose, picked, wording } = this;
    const { blocks } = this.survey;
    for (let at = index - 1; at <= index + 1; at += 2) {
      const neighbour = at < 0 ? undefined : blocks[at];
      table.add(neighbour ? neighbour.size : 0);
      table.add(neighbour ? neighbour.linkSize / neighbour.size : -1);
      table.add(neighbour ? (this.tagRanks[at] as number) : -1);
      table.add(neighbour ? (wording[at] as Opinion).mean : 0);
    }
    table.add(prose.between(index - 4, index));
    table.add(prose.between(index + 1, index + 5));
    table.add(share(picked.between(index - 4, index + 5), size.between(index - 4, index + 5)));
    table.add(heading < 0 ? -1 : index - heading);
    table.add(heading < 0 ? 0 : (wording[heading] as Opinion).lowest);
    table.add(heading < 0 ? 0 : (wording[heading] as Opinion).mean);
    table.add(heading < 0 ? -1 : share((blocks[heading] as Block).linkSize, (blocks[heading] as Block).size));
  }

  private addAncestors(block: Block): void {
    const { table, size, prose } = this;
    let box = this.groupAround(block);
    for (let level = 0; level < ANCESTOR_LEVELS; level++, box = this.wider[box.index] as Box) {
      const count = box.end - box.first;
      table.add(box.size / size.total);
      table.add(share(box.proseSize, prose.total));
      table.add(box.proseSize / box.size);
      table.add(box.linkSize / box.size);
      table.add(box.size / count);
      table.add(box.images / count);
      table.add(box.inputs / count);
      table.add(this.picked.within(box) / box.size);
      table.add((this.wording[box.first] as Opinion).mean);
    }
    const { record } = this.ancestries[block.box.index] as Ancestry;
    const records = record?.parent;
    table.add(record ? record.alike : 0);
    table.add(record ? record.size : 0);
    table.add(record ? this.prices.within(record) : -1);
    table.add(record ? this.headings.within(record) : -1);
    table.add(records ? records.size / size.total : 0);
    table.add(records ? records.linkSize / records.size : -1);
    table.add(records ? (this.wording[Math.max(0, records.first - 1)] as Opinion).mean : 0);
  }
}
