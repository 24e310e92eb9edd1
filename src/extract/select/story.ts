import type { Block, Box } from "./block.js";
import type { Survey } from "./survey.js";
import { type FeatureTable, RunningSum, share } from "./table.js";

const MIN_TITLE_LINK_SIZE = 18;
/** About two sentences. */
const MIN_STORY_SIZE = 200;

/**
 * Features that need no word of any language and no telling name: where the prose under the headline begins, what
 * lies between it and a block, and whether the block is a summary under a link to another page.
 */
export class Story {
  /** The index of the first block of prose from the headline on, or else the first that Readability picked. */
  readonly opening: number;
  /** The smallest box around the opening that has enough prose to be a story. */
  readonly box: Box;
  private readonly blocks: readonly Block[];
  private readonly links: RunningSum;
  private readonly prose: RunningSum;
  private readonly titleLinks: RunningSum;
  /** For each box, the nearest ancestor that holds the opening. */
  private readonly joints: Box[] = [];

  constructor({ blocks, boxes, headline, picked }: Survey, prose: RunningSum) {
    const opening = blocks.findIndex((block, i) => block.proseSize > 0 && (headline < 0 ? picked[i] : i > headline));
    this.opening = opening < 0 ? Math.max(0, headline) : opening;
    this.blocks = blocks;
    this.prose = prose;
    this.links = new RunningSum(blocks, (block) => block.links);
    this.titleLinks = new RunningSum(blocks, (block) => (isTitleLink(block) ? 1 : 0));
    let box = blocks[this.opening]?.box ?? (boxes[0] as Box);
    while (box.parent && (box.proseSize < MIN_STORY_SIZE || box.end - box.first < 2)) box = box.parent;
    this.box = box;
    for (const each of boxes) {
      const holdsOpening = each.first <= this.opening && this.opening < each.end;
      this.joints.push(holdsOpening || !each.parent ? each : (this.joints[each.parent.index] as Box));
    }
  }

  describe(index: number, group: Box, record: Box | null, table: FeatureTable): void {
    const { opening, box, blocks, links, titleLinks, prose } = this;
    const block = blocks[index] as Block;
    const joint = this.joints[block.box.index] as Box;
    table.add(index < box.first ? -1 : index < box.end ? 0 : 1);
    table.add(block.box.path === (blocks[opening] as Block).box.path ? 1 : 0);
    table.add(box.depth - joint.depth);
    table.add(share(box.size, joint.size));
    table.add(joint.linkSize / joint.size);
    table.add(links.between(opening, index));
    table.add(titleLinks.between(opening, index));
    table.add(share(prose.between(opening, index), Math.abs(index - opening)));
    table.add(titleLinks.between(index - 2, index));
    table.add(titleLinks.between(index - 6, index + 7));
    table.add(titleLinks.within(group) / (group.end - group.first));
    table.add(record ? titleLinks.between(record.first, Math.min(record.first + 3, record.end)) : -1);
  }
}

/** A link to another page that fills its block, and is long enough to be that page's title. */
export const isTitleLink = ({ linkSize, jumpSize, size, links }: Block): boolean =>
  jumpSize === 0 && linkSize >= MIN_TITLE_LINK_SIZE * Math.max(1, links / 2) && linkSize > 0.7 * size;
