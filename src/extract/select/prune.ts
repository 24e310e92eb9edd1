import { createElement, find, Node } from "../html/tree.js";
import type { Box } from "./block.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

/** Elements that mean nothing, or something else, when taken out of their parent. */
const PARTS = new Set(["li", "dt", "dd", "tbody", "thead", "tfoot", "tr", "td", "th"]);
/** Elements whose tag gives their content its form. */
const FORMS = new Set("h1 h2 h3 h4 h5 h6 ul ol dl table pre math a".split(" "));

/** Cuts the dropped blocks out of the tree, and returns an element that holds all that is left. */
export function prune({ survey: { blocks, boxes }, kept }: Selection): Node {
  const keptCount = new RunningSum(blocks, (_, i) => kept[i] as number);
  let root = boxes[0] as Box;
  for (const box of boxes) box.node.mark = box.index + 1;
  for (const box of boxes) {
    const count = keptCount.within(box);
    if (count === 0) continue;
    if (count === keptCount.total && !/^t(?:r|body|head|foot)$/.test(box.node.tag)) root = box;
    if (count < box.end - box.first) box.node.children = keptChildren(box);
  }
  const { node } = root;
  if (PARTS.has(node.tag)) return createElement("div", true, node.children);
  return FORMS.has(node.tag) ? createElement("div", true, [node]) : node;

  function keptChildren(box: Box): Node[] {
    const { children } = box.node;
    const left: Node[] = [];
    let next = box.first;
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Node;
      const block = blocks[next];
      if (block?.box === box && block.from === i) {
        if (kept[next]) for (; i < block.to; i++) left.push(children[i] as Node);
        else leaveGap(left, box.node);
        i = block.to - 1;
        next++;
      } else if (child.mark > 0) {
        const inner = boxes[child.mark - 1] as Box;
        if (keptCount.within(inner) > 0) left.push(child);
        else if (child.tag === "td" || child.tag === "th") left.push(emptied(child));
        else leaveGap(left, box.node);
        next = inner.end;
      } else if (child.tag === "td" || child.tag === "th" || (kept[next] && (kept[next - 1] || !hasPicture(child)))) {
        // It has no text: a picture or rule between kept blocks, or the target of a link.
        left.push(child);
      } else leaveGap(left, box.node);
    }
    return left;
  }
}

const isPicture = ({ tag }: Node): boolean => tag === "img" || tag === "svg" || tag === "hr" || tag === "iframe";
const hasPicture = (node: Node): boolean => isPicture(node) || find(node, isPicture) !== undefined;

/** A cell stays, so that those after it keep their columns. */
function emptied(cell: Node): Node {
  cell.children = [];
  return cell;
}

/** Keeps the text on either side of a cut from running together. */
function leaveGap(siblings: Node[], parent: Node): void {
  if (siblings.at(-1)?.block !== false) return;
  const gap = new Node("div", "", true);
  gap.parent = parent;
  siblings.push(gap);
}
