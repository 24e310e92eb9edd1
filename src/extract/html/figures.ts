import { captionOf, MAX_CAPTION_LENGTH } from "./captions.js";
import { DRAWING_SOURCE } from "./drawing.js";
import { EMBED, mayBeWholePage } from "./embeds.js";
import { isLarge, isTiny, namesOf, type Size, sizeOf } from "./media.js";
import { contentAddressOf, isAmongProse, isDescribed, isInWordedLink, isOrnament, isOrnamentName } from "./pictures.js";
import { boxesAround, isShorter, Positions } from "./surroundings.js";
import { attribute, closest, find, hasText, isHeading, type Node, setAttribute } from "./tree.js";

/** An attribute of our own: a picture's or an embed's address, or the text of a drawing. */
export const FIGURE = "#figure";
/** On a picture that has neither a caption nor a description. */
const UNDESCRIBED = "#undescribed";
const CAPTION = "#caption";
/** On an embed that is its page's content. On the body of that page, it holds the embed's kind. */
export const WRAPPED = "#wrapped";

/** A heading and a few lines about the document. */
const MAX_PROSE_AROUND_DOCUMENT = 400;
const MAX_PROSE_AROUND_FRAME = 150;
const ADVERT_BOX = /(?<![a-z])(?:ads?|dfp)(?![a-z])|advert|adsbygoogle|sponsor|werbung/i;

export const isFigure = (node: Node): boolean => attribute(node, FIGURE) !== undefined;
export const isUndescribed = (node: Node): boolean => attribute(node, UNDESCRIBED) !== undefined;
export const isCaption = (node: Node): boolean => attribute(node, CAPTION) !== undefined;

const holdsNoFigures = ({ tag }: Node): boolean =>
  tag === "nav" || tag === "footer" || tag === "pre" || tag === "label" || tag === "figcaption";

/**
 * Marks the pictures, drawings and embeds that could be content, and their captions. Which of them stand in the main
 * content is decided later. Returns their addresses.
 */
export function markFigures(media: readonly Node[], readDrawing: (svg: Node) => string): string[] {
  const addresses: string[] = [];
  const positions = new Positions();
  for (const element of media) {
    const { tag } = element;
    const size = sizeOf(element);
    const isSmall = tag !== EMBED && (isTiny(size) || (size.width < 100 && !isLarge(size)));
    if (isSmall || closest(element.parent, holdsNoFigures) || (tag === "img" && isInWordedLink(element))) continue;
    if (tag === "figcaption") {
      if (!isOnCard(element)) markCaption(element);
      continue;
    }
    let caption = tag === "img" ? captionOf(element, positions) : undefined;
    const value =
      tag === "img"
        ? contentAddressOf(element, caption, positions)
        : tag === "svg"
          ? drawingOf(element, size, readDrawing)
          : embedAddressOf(element);
    if (value === undefined) continue;
    if (tag !== "img") caption = captionOf(element, positions);
    setAttribute(element, FIGURE, value);
    if (caption) markCaption(caption);
    else if (tag === "img" && !isDescribed(element)) setAttribute(element, UNDESCRIBED, "");
    if (tag !== "svg" && value !== "") addresses.push(value);
  }
  return addresses;
}

/** Marks the embeds of a page that is only a wrapper around them. */
export function markWrapped(body: Node, media: readonly Node[], proseLength: () => number): void {
  const isInMain = (node: Node): boolean =>
    closest(node, ({ tag }) => tag === "main" || tag === "article") !== undefined;
  const embeds = media.filter(
    (node) => node.tag === EMBED && isFigure(node) && (mayBeWholePage(node) || isInMain(node)),
  );
  const length = embeds.length > 0 ? proseLength() : 0;
  for (const embed of embeds) {
    const kind = attribute(embed, "type") as string;
    const isDocument = kind === "PDF" || kind === "Document";
    if (kind !== "Frame" && length > (isDocument ? MAX_PROSE_AROUND_DOCUMENT : MAX_PROSE_AROUND_FRAME)) continue;
    setAttribute(embed, WRAPPED, "");
    if (attribute(body, WRAPPED) === undefined)
      setAttribute(body, WRAPPED, isDocument || kind === "Frame" ? kind : "Embed");
  }
}

function markCaption(caption: Node): void {
  if (!isCaption(caption) && isShorter(caption, MAX_CAPTION_LENGTH) && hasText(caption))
    setAttribute(caption, CAPTION, "");
}

const isLink = (node: Node): boolean => node.tag === "a";

/** Teasers are also made of `figure` elements, with a link around them or on their title. */
function isOnCard(caption: Node): boolean {
  if (!isShorter(caption, MAX_CAPTION_LENGTH) || closest(caption, isLink)) return true;
  const title = find(caption, isHeading);
  return title !== undefined && (find(title, isLink) ?? closest(title, isLink)) !== undefined;
}

function embedAddressOf(embed: Node): string | undefined {
  const address = attribute(embed, "src") as string;
  if (attribute(embed, "type") === "Image" && isOrnamentName(address)) return undefined;
  return boxesAround(embed).some((box) => ADVERT_BOX.test(namesOf(box))) ? undefined : address;
}

/** The text of an SVG image that is content, or "" for one that can only be marked. */
function drawingOf(svg: Node, size: Size, readDrawing: (svg: Node) => string): string | undefined {
  const label = attribute(svg, "aria-label")?.slice(0, 200) ?? "";
  const hasWords = attribute(svg, DRAWING_SOURCE) !== undefined;
  const isShown = attribute(svg, "aria-hidden") !== "true";
  const isLabelled = isShown && label !== "" && (isLarge(size) || /\S \S+ \S+ \S/.test(label));
  const { parent } = svg;
  // Plotting tools draw their letters as shapes, so a chart may have no words at all.
  const isFramed =
    isShown &&
    (parent?.tag === "figure"
      ? isShorter(parent, MAX_CAPTION_LENGTH) && !find(parent, ({ tag }) => tag === "img")
      : size.width >= 300 && size.height >= 200 && isAmongProse(svg));
  if (!hasWords && !isLabelled && !isFramed) return undefined;
  if (closest(svg, (node) => isLink(node) || node.tag === "button") || isOrnament(svg)) return undefined;
  if (label.length < 32 && isOrnamentName(label)) return undefined;
  const text = readDrawing(svg);
  // A letter or a number alone is a badge.
  return text.length > 3 ? text : isLabelled || isFramed ? "" : undefined;
}
