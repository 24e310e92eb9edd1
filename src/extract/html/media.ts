// What the attributes of a picture, drawing or embed say about it.
import { matchesOf } from "../matches.js";
import { attribute, type Node } from "./tree.js";

/** A longer address costs more tokens than most paragraphs. */
const MAX_ADDRESS_LENGTH = 1000;
/** Where lazy loaders and consent tools keep the address until it is wanted. */
const LAZY_SOURCES = [
  "data-src",
  "data-lazy-src",
  "data-original",
  "data-lazy",
  "data-actualsrc",
  "data-cookieblock-src",
];
const SOURCE_SETS = ["data-srcset", "data-lazy-srcset", "srcset"];
const PLACEHOLDER =
  /(?:^|[/_.-])(?:blank|spacer|pixel|transparent|clear|placeholder|lazy\w*|loading|1x1|gr[ae]y|none)\.\w+(?:$|\?)/i;
/** Each image in a `picture` element reads its sources anew. */
const MAX_PICTURE_CHILDREN = 64;
/** Enough to read the labels of a chart. */
const WANTED_WIDTH = 800;

/** In pixels. NaN, which fails every comparison, where it is not declared so. */
export interface Size {
  width: number;
  height: number;
}

const STYLED_SIZE = { width: /(?<![\w-])width\s*:\s*([^;]*)/, height: /(?<![\w-])height\s*:\s*([^;]*)/ };

export function sizeOf(element: Node): Size {
  return { width: lengthOf(element, "width"), height: lengthOf(element, "height") };
}

function lengthOf(element: Node, name: keyof Size): number {
  const style = attribute(element, "style");
  const styled = style && STYLED_SIZE[name].exec(style)?.[1];
  const written = styled && /^\d/.test(styled) ? styled : attribute(element, name);
  const match = written && /^\s*([\d.]+)(?:px|pt|(r?em)|)\s*$/.exec(written);
  return match ? Number(match[1]) * (match[2] ? 16 : 1) : Number.NaN;
}

export const isTiny = ({ width, height }: Size): boolean => width < 50 || height < 30;
export const isLarge = ({ width, height }: Size): boolean => width >= 250 || height >= 250;

export const isMeantToBeSeen = (element: Node): boolean =>
  Boolean(attribute(element, "alt") || attribute(element, "title")) || isLarge(sizeOf(element));

/** The element's class and id, with the words of camel case set apart. */
export function namesOf({ className, id }: Node): string {
  return `${className.slice(0, 200)} ${id.slice(0, 100)}`.replace(/(?<=[a-z])(?=[A-Z])/g, "-");
}

function isAddress(written: string | undefined): written is string {
  if (!written || written.length > MAX_ADDRESS_LENGTH) return false;
  return /^(?:https?:|(?![a-z][a-z\d+.-]*:|#))/i.test(written) && !/\{\{|[{]\w+[}]/.test(written);
}

/** The address that the element loads once it is in view, as written. "" for data that is in the page itself. */
export function sourceOf(element: Node): string {
  for (const name of LAZY_SOURCES) {
    const lazy = attribute(element, name)?.trim();
    if (isAddress(lazy) && /[./]/.test(lazy)) return lazy;
  }
  const source = attribute(element, "src")?.trim();
  if (isAddress(source) && !PLACEHOLDER.test(source)) return source;
  const siblings = element.parent?.tag === "picture" ? element.parent.children : [];
  for (const holder of [element, ...(siblings.length <= MAX_PICTURE_CHILDREN ? siblings.slice(0, 8) : [])]) {
    for (const name of SOURCE_SETS) {
      const chosen = chooseFrom(attribute(holder, name) ?? "");
      if (isAddress(chosen)) return chosen;
    }
  }
  return "";
}

/** The narrowest candidate that is wide enough, else the widest. An address may itself hold commas. */
function chooseFrom(sourceSet: string): string | undefined {
  if (sourceSet === "" || sourceSet.startsWith("data:")) return undefined;
  const candidates = matchesOf(/([^\s,]\S*)(?:\s+([\d.]+)[wx])?/g, sourceSet.slice(0, 10_000))
    .map((match) => ({ address: (match[1] as string).replace(/,$/, ""), width: Number(match[2] ?? 1) }))
    .sort((a, b) => a.width - b.width);
  return (candidates.find(({ width }) => width >= WANTED_WIDTH) ?? candidates.at(-1))?.address;
}
