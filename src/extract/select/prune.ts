import { EMBED } from "../html/embeds.js";
import { createElement, find, Node, setChildren } from "../html/tree.js";
import type { Box } from "./block.js";
import { dropMenusOfWrapper, Figures, thinFigures } from "./figures.js";
import type { Selection } from "./selection.js";
import { RunningSum } from "./table.js";

/** Elements that mean nothing, or something else, when taken out of their parent. */
const PARTS = new Set(["li", "dt", "dd", "tbody", "thead", "tfoot", "tr", "td", "th"]);
/** Elements whose tag gives their content its form. */
const FORMS = new Set("h1 h2 h3 h4 h5 h6 ul ol dl table pre math a".split(" "));

/** Cuts the dropped blocks out of the tree, and returns an element that holds all that is left. */
export function prune(selection: Selection): Node {
  const {
    survey: { blocks, boxes },
    kept,
  } = selection;
  dropMenusOfWrapper(selection);
  const keptCount = new RunningSum(blocks, (_, i) => kept[i] as number);
  const figures = new Figures(selection, keptCount);
  let root = boxes[0] as Box;
  /** Set once a figure has come back, which a root further in could leave outside. */
  let isRootFixed = false;
  for (const box of boxes) box.node.mark = box.index + 1;
  for (const box of boxes) {
    const count = keptCount.within(box);
    if (count === 0 && (box.parent || !figures.isWrapper)) continue;
    const holdsAll = count === keptCount.total;
    if (holdsAll && !isRootFixed && !/^t(?:r|body|head|foot)$/.test(box.node.tag)) root = box;
    if (holdsAll || count < box.end - box.first) box.node.children = keptChildren(box);
  }
  const { node } = root;
  thinFigures(node);
  if (PARTS.has(node.tag)) return createElement("div", true, node.children);
  return FORMS.has(node.tag) ? createElement("div", true, [node]) : node;

  function keptChildren(box: Box): Node[] {
    const { children } = box.node;
    const left: Node[] = [];
    let next = box.first;
    const drop = (nodes: readonly Node[], end: number): void => {
      const rescued = figures.rescue({ box, nodes, first: next, end });
      if (rescued) {
        rescued.parent = box.node;
        left.push(rescued);
        isRootFixed = true;
      } else leaveGap(left, box.node);
    };
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Node;
      const block = blocks[next];
      if (block?.box === box && block.from === i) {
        if (kept[next]) for (; i < block.to; i++) left.push(children[i] as Node);
        else drop(children.slice(i, block.to), next + 1);
        i = block.to - 1;
        next++;
      } else if (child.mark > 0) {
        const inner = boxes[child.mark - 1] as Box;
        if (keptCount.within(inner) > 0) left.push(child);
        else if (child.tag === "td" || child.tag === "th")
          left.push(emptied(child, figures.rescue({ box: inner, nodes: child.children, first: next, end: inner.end })));
        else drop([child], inner.end);
        next = inner.end;
      } else if (child.tag === "td" || child.tag === "th" || (kept[next] && (kept[next - 1] || !hasPicture(child)))) {
        // It has no text: a picture or rule between kept blocks, or the target of a link.
        left.push(child);
      } else drop([child], next);
    }
    return left;
  }
}

const isPicture = ({ tag }: Node): boolean => tag === "img" || tag === "svg" || tag === "hr" || tag === EMBED;
const hasPicture = (node: Node): boolean => isPicture(node) || find(node, isPicture) !== undefined;

/** A cell stays, so that those after it keep their columns. */
function emptied(cell: Node, figure: Node | undefined): Node {
  setChildren(cell, figure ? [figure] : []);
  return cell;
}

/** Keeps the text on either side of a cut from running together. */
function leaveGap(siblings: Node[], parent: Node): void {
  if (siblings.at(-1)?.block !== false) return;
  const gap = new Node("div", "", true);
  gap.parent = parent;
  siblings.push(gap);
}
