import { closest, createElement, markdownOnly, Node, setChildren, TEXT, textOnly } from "../html/tree.js";
import type { Block } from "../select/block.js";

/** An element of ours, which plain text leaves out. Its facts are set apart by dots. */
export function factLine(tag: string, facts: readonly (string | Node[])[]): Node {
  const parts = facts
    .filter((fact) => fact.length > 0)
    .flatMap((fact) => [new Node(TEXT, " · "), ...(typeof fact === "string" ? [new Node(TEXT, fact)] : fact)]);
  return markdownOnly(createElement(tag, true, parts.slice(1)));
}

/** Leaves a node to plain text. It keeps its place among its siblings, by which blocks are known. */
export function leaveToText(node: Node): void {
  if (node.tag === TEXT) {
    setChildren(node, [new Node(TEXT, node.text)]);
    node.tag = "span";
    node.text = "";
  }
  textOnly(node);
}

export function leaveBlockToText({ box, from, to }: Block): void {
  if (box.end - box.first === 1) textOnly(box.node);
  else for (const node of box.node.children.slice(from, to)) leaveToText(node);
}

/** The lines that we add. They wait until the tree is pruned, since pruning counts on each child's place. */
export class Additions {
  private readonly opening: Node[] = [];
  private readonly before = new Map<Node, Node>();
  private readonly inside = new Map<Node, Node>();

  atStart(line: Node): void {
    this.opening.push(line);
  }

  atStartOf(element: Node, line: Node): void {
    this.inside.set(element, line);
  }

  ahead(node: Node, line: Node): void {
    this.before.set(node, line);
  }

  /** Returns the new root. A line whose place is the root, or lies above it, opens the content. */
  addTo(root: Node): Node {
    const opening = [...this.opening];
    const isInside = (node: Node): boolean => closest(node.parent, (at) => at === root) !== undefined;
    for (const [element, line] of this.inside) {
      if (isInside(element)) setChildren(element, [line, ...element.children]);
      else opening.push(line);
    }
    const parents = new Set<Node>();
    for (const [node, line] of this.before) {
      if (isInside(node)) parents.add(node.parent as Node);
      else opening.push(line);
    }
    for (const parent of parents) {
      const children = parent.children.flatMap((child) => [this.before.get(child) ?? [], child].flat());
      setChildren(parent, children);
    }
    if (opening.length === 0) return root;
    const { parent } = root;
    const whole = createElement("div", true, [...opening, root]);
    whole.parent = parent;
    return whole;
  }
}
