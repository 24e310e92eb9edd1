// Tells a picture that is content from an icon, an avatar, a logo or a teaser's thumbnail.
import { isLarge, namesOf, type Size, sizeOf, sourceOf } from "./media.js";
import { MAX_ADDRESS_LENGTH } from "./page-address.js";
import {
  boxesAround,
  isShorter,
  MAX_FRAME_CHILDREN,
  MAX_LABEL_LENGTH,
  MAX_LEVELS,
  type Positions,
} from "./surroundings.js";
import { attribute, closest, find, hasText, isHeading, type Node, TEXT } from "./tree.js";

const MAX_CARD_LENGTH = 500;
/** A longer file name or description is about the picture's subject, which may be anything. */
const MAX_NAME_LENGTH = 32;

const NEVER_CONTENT = /avatar|emoji|emoticon|smil(?:ey|ie)|favicon|userpic|advert/i;
const ORNAMENT =
  /(?<![a-z])(?:icons?|logos?|badges?|flags?|stars?|ratings?|buttons?|btn|arrow|bullet|divider|separator|spinner|loader|sprite|headshot|ads?|qr(?:code)?)(?![a-z])/i;
/** These tell only as the names of a picture's own boxes: files and folders have them for other reasons. */
const PORTRAIT_OR_THUMBNAIL =
  /(?<!post-|img-)thumb|author|byline|profile|(?<![a-z])user(?![a-z])|teaser|banner|swatch/i;
const PICTURE_LINK = /\.(?:png|jpe?g|gif|webp|avif|svg)(?:$|[?#/])|attachment/i;
const SIZE_IN_ADDRESS = /[-_/](\d{2,4})x(\d{2,4})(?=[-_./])|[?&](?:w|width|s|size)=(\d{2,4})(?=&|$)/;

/** Three words, or as much in ideographs. */
export const isDescribed = (image: Node): boolean =>
  /\S\s+\S+\s+\S|[\u3040-\u9fff]{6}/.test(attribute(image, "alt")?.slice(0, 200) ?? "");

/** The address of a picture that is content. It is "" where only the caption can be given. */
export function contentAddressOf(image: Node, caption: Node | undefined, positions: Positions): string | undefined {
  const address = sourceOf(image);
  if ((address === "" && !caption) || isThumbnail(image, caption)) return undefined;
  const path = address.replace(/\?.*/s, "");
  const file = path.slice(path.lastIndexOf("/") + 1);
  if (NEVER_CONTENT.test(`${image.className} ${path.slice(0, -file.length)}`)) return undefined;
  if (caption) return address;
  const size = sizeIn(address, sizeOf(image));
  if ((size.width <= 160 || size.height <= 100) && !isLarge(size)) return undefined;
  const alt = attribute(image, "alt")?.trim() ?? "";
  const hasDescription = isDescribed(image);
  const names = [
    path.slice(0, -file.length),
    ...[file, alt].filter((name) => name.length < MAX_NAME_LENGTH || !hasDescription),
  ];
  if (isOrnamentName(names.join(" ")) || isOrnament(image)) return undefined;
  if (hasDescription || (isLarge(size) && alt !== "")) return address;
  return (isLarge(size) || standsAlone(image, positions)) && isAmongProse(image) ? address : undefined;
}

function sizeIn(address: string, declared: Size): Size {
  if (!Number.isNaN(declared.width)) return declared;
  const [, width, height, side] = SIZE_IN_ADDRESS.exec(address) ?? [];
  return { width: Number(width ?? side), height: declared.height || Number(height) };
}

export const isOrnamentName = (names: string): boolean => ORNAMENT.test(names) || NEVER_CONTENT.test(names);

export function isOrnament(element: Node): boolean {
  if (/^(?:presentation|none)$/.test(attribute(element, "role") ?? "") && !attribute(element, "alt")) return true;
  return [element, ...boxesAround(element)].some((node) => {
    const names = namesOf(node);
    return isOrnamentName(names) || PORTRAIT_OR_THUMBNAIL.test(names);
  });
}

const isLink = (node: Node): boolean => node.tag === "a";

/** Most pictures of a page are ruled out by this, which is quicker than the search for a caption. */
export function isInWordedLink(image: Node): boolean {
  const link = closest(image, isLink);
  return link !== undefined && !isShorter(link, 1) && isLinkToPage(link);
}

/** A picture that leads to another page, or stands on a card that does. */
function isThumbnail(image: Node, caption: Node | undefined): boolean {
  const link = closest(image, isLink);
  if (link) return !caption && isLinkToPage(link);
  if (image.parent && isHeading(image.parent)) return !isShorter(image.parent, 1);
  const box = boxesAround(image, MAX_CARD_LENGTH).findLast((node) => !/^(?:main|p)$/.test(node.tag));
  if (!box || find(box, (node) => node.tag === "h1")) return false;
  const isCardLink = (node: Node): boolean => {
    if (node.tag !== "a" || !isLinkToPage(node) || closest(node, (at) => at === caption || at.tag === "figure"))
      return false;
    const line = closest(node, (at) => at.block) as Node;
    if (caption) return isHeading(line) || find(node, isHeading) !== undefined;
    return find(node, (inner) => inner.block) !== undefined || (isShorter(line, MAX_CARD_LENGTH) && isAllLinks(line));
  };
  return find(box, isCardLink) !== undefined;
}

/** Whether a link leads to something other than a larger picture. */
export function isLinkToPage(link: Node): boolean {
  const href = attribute(link, "href")?.slice(0, MAX_ADDRESS_LENGTH) ?? "";
  return !/^(?:#|javascript:|$)/.test(href) && !PICTURE_LINK.test(href);
}

const isAllLinks = (node: Node): boolean =>
  node.tag === "a" || (node.tag === TEXT ? !hasText(node) : node.children.every(isAllLinks));

/** Whether a picture has a line to itself, which an icon in a sentence or a cell has not. */
function standsAlone(image: Node, positions: Positions): boolean {
  const outermost = closest(image, (node) => node.parent?.block === true) as Node;
  if (/^t[dh]$/.test(outermost.parent?.tag ?? "") || !isShorter(outermost, 1)) return false;
  return (["before", "after"] as const).every((side) => {
    const neighbour = positions
      .beside(outermost, side)
      .find((node) => node.block || node.tag === "br" || !isShorter(node, 1));
    return neighbour === undefined || neighbour.block || neighbour.tag === "br";
  });
}

/** A picture with no description is decoration, unless an author has set it under the title or among paragraphs. */
export function isAmongProse(image: Node): boolean {
  const isProse = (node: Node): boolean =>
    node.tag === "h1" || (/^(?:p|pre|#text)$/.test(node.tag) && !isShorter(node, 30));
  for (let at = image, level = 0; at.parent && level < MAX_LEVELS; at = at.parent, level++) {
    const { children } = at.parent;
    if (at.tag === "figure" || children.slice(0, 40).some(isProse)) return true;
    if (!isShorter(at.parent, MAX_LABEL_LENGTH))
      return children.length > MAX_FRAME_CHILDREN && image.parent?.children.length === 1;
  }
  return false;
}
