import { createElement, find, hasText, isHeading, markdownOnly, Node } from "../html/tree.js";
import { blockNode, textNode } from "../tree-reading.js";

const SLIDE_START = "#slide";

/** The library runs slides together, so each is given a first paragraph with this in it. */
export function slideStart(number: number): Node {
  return new Node(SLIDE_START, String(number));
}

const label = (text: string): Node => markdownOnly(createElement("span", false, [textNode(text)]));

/** Heads each slide with its number and its title, and names the speaker's notes. */
export function headSlides(blocks: Node[]): Node[] {
  const slides: { number: string; content: Node[] }[] = [];
  for (const block of blocks) {
    const start = find(block, (node) => node.tag === SLIDE_START);
    if (start) slides.push({ number: start.text, content: [] });
    else slides.at(-1)?.content.push(block);
  }
  return slides.flatMap(({ number, content }) => {
    const title = content.find((block) => isHeading(block) && hasText(block));
    const heading = createElement("h2", true, [
      label(`Slide ${number}${title ? ": " : ""}`),
      ...(title?.children ?? []),
    ]);
    heading.id = `slide-${number}`;
    const rest = content.filter((block) => block !== title);
    for (const block of rest) if (isHeading(block)) block.tag = "h3";
    // The library sets the notes, and nothing else, as a quotation at the end.
    const notes = rest.findLast(hasText);
    if (notes?.tag === "blockquote") notes.children = [blockNode("p", label("Speaker notes:")), ...notes.children];
    return [heading, ...rest];
  });
}
