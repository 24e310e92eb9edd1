import { isShorter, MAX_FRAME_CHILDREN, MAX_LABEL_LENGTH, MAX_LEVELS, type Positions } from "./surroundings.js";
import { find, firstText, hasText, isHeading, type Node } from "./tree.js";

export const MAX_CAPTION_LENGTH = 3000;
/** Of a caption that no `figure` element ties to its picture. */
const MAX_LOOSE_CAPTION_LENGTH = 600;
const CAPTION_NAME = /(?<!no-?|has-|with-)caption|cutline|legende?(?![a-z])|bildunter/i;
/** "Figure 2." opens a caption, and "Figure 2 shows" a paragraph. */
const NUMBERED = /^\s*(?:fig(?:ure|ura|uur)?|abb(?:ildung)?|рис(?:унок)?|rys|图|図|그림)\.?\s*\d/i;
const GOES_ON = /^\D*[\d.]+\s+\p{Ll}/u;

const isImage = (node: Node): boolean => node.tag === "img";
const holdsImage = (node: Node): boolean => isImage(node) || find(node, isImage) !== undefined;

/** The text that is named or numbered as a caption, and follows the figure or shares a small element with it. */
export function captionOf(figure: Node, positions: Positions): Node | undefined {
  for (let at = figure, level = 0; at.parent && level < MAX_LEVELS; at = at.parent, level++) {
    const { parent } = at;
    if (parent.children.length === 1 && parent.tag !== "figure") continue;
    const next = positions.beside(at, "after").find((node) => isImage(node) || !isShorter(node, 1));
    if (next && isCaption(next)) return next;
    if (parent.children.length > MAX_FRAME_CHILDREN) return undefined;
    if (parent.tag === "figure") {
      if (!isShorter(parent, MAX_CAPTION_LENGTH)) return undefined;
      return find(parent, isCaption) ?? (next?.tag === "p" ? next : undefined);
    }
    if (!isShorter(parent, MAX_LOOSE_CAPTION_LENGTH)) return undefined;
    const caption = captionBeside(at, parent);
    // Beside several pictures, a caption further on is another's.
    if (caption && !parent.children.some((child) => child !== at && holdsImage(child))) return caption;
    if (!isShorter(parent, MAX_LABEL_LENGTH)) return undefined;
  }
  return undefined;
}

function captionBeside(inner: Node, parent: Node): Node | undefined {
  for (const sibling of parent.children) {
    if (sibling === inner || !hasText(sibling)) continue;
    const caption = isCaption(sibling) ? sibling : find(sibling, isCaption);
    if (caption) return caption;
  }
  return undefined;
}

function isCaption(node: Node): boolean {
  if (node.children.length === 0) return false;
  if (node.tag === "figcaption") return hasText(node);
  if (node.className !== "" && CAPTION_NAME.test(node.className))
    return isShorter(node, MAX_CAPTION_LENGTH) && hasText(node) && !holdsImage(node) && !find(node, isHeading);
  const opening = node.block ? (firstText(node)?.text ?? "") : "";
  return (
    NUMBERED.test(opening) && !GOES_ON.test(opening) && isShorter(node, MAX_LOOSE_CAPTION_LENGTH) && !holdsImage(node)
  );
}
