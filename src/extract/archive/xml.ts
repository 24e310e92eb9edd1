// A light XML tree that can be edited and written again. Names are matched without their prefixes, which a file chooses.
import { escapeUTF8 } from "entities";
import { Parser } from "htmlparser2";
import { damagedError, swollenError } from "./errors.js";

export interface XmlElement {
  /** Such as "w:", or empty. */
  prefix: string;
  name: string;
  attributes: Record<string, string>;
  children: XmlNode[];
}

export type XmlNode = XmlElement | string;

const MAX_DEPTH = 200;

/** Stops after `maxElements`, and gives the tree so far. An element that is left open makes the file damaged. */
export function parseXml(xml: string, maxElements: number) {
  const top: XmlElement = { prefix: "", name: "", attributes: {}, children: [] };
  const open = [top];
  let elementCount = 0;
  let isWhole = true;
  let lastStart = -1;
  const names = new Map<string, [string, string]>();
  const add = (node: XmlNode): void => {
    const parent = open.at(-1) as XmlElement;
    // Most elements have one child, and a first push would reserve room for 17.
    if (parent.children.length === 0) parent.children = [node];
    else parent.children.push(node);
  };
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        if (open.length > MAX_DEPTH) throw swollenError(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
        const colon = tag.indexOf(":") + 1;
        if (!names.has(tag)) names.set(tag, [tag.slice(0, colon), tag.slice(colon)]);
        const [prefix, name] = names.get(tag) as [string, string];
        const element = { prefix, name, attributes, children: [] };
        add(element);
        open.push(element);
        lastStart = parser.endIndex;
        isWhole = ++elementCount <= maxElements;
        if (!isWhole) parser.pause();
      },
      ontext: add,
      onclosetag(_tag, isImplied) {
        const closesItself = parser.endIndex === lastStart && xml[lastStart - 1] === "/";
        if (isImplied && !closesItself) throw damagedError();
        lastStart = -1;
        open.pop();
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  const root = top.children.find(isElement);
  if (!root) throw damagedError();
  return { root, elementCount, isWhole };
}

export function writeXml({ prefix, name, attributes, children }: XmlElement): string {
  let xml = `<${prefix}${name}`;
  for (const key in attributes) xml += ` ${key}="${escapeUTF8(attributes[key] as string)}"`;
  if (children.length === 0) return `${xml}/>`;
  const content = children.map((node) => (isElement(node) ? writeXml(node) : escapeUTF8(node)));
  return [xml, ">", content.join(""), "</", prefix, name, ">"].join("");
}

export const isElement = (node: XmlNode): node is XmlElement => typeof node !== "string";

/** A new element in the namespace of `kin`. */
export function elementLike(
  kin: XmlElement,
  name: string,
  children: XmlNode[] = [],
  attributes: Record<string, string> = {},
): XmlElement {
  return { prefix: kin.prefix, name, attributes, children };
}

export function keyOf({ attributes }: XmlElement, name: string): string | undefined {
  if (name in attributes) return name;
  for (const key in attributes) if (key.endsWith(name) && key.at(-name.length - 1) === ":") return key;
  return undefined;
}

export function attributeOf(element: XmlElement | undefined, name: string): string | undefined {
  const key = element && keyOf(element, name);
  return key && element.attributes[key];
}

export const isTrue = (value: string | undefined): boolean => value === "1" || value === "true";

/** Follows a path of names down, by the first child of each name. */
export function childOf(parent: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  let at = parent;
  for (const name of path) at = at?.children.find((node): node is XmlElement => isElement(node) && node.name === name);
  return at;
}

export function childrenOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((node): node is XmlElement => isElement(node) && node.name === name) ?? [];
}

/** Visits each element below `parent`, outer ones first. It goes into the children that the visit leaves. */
export function walk(parent: XmlElement, visit: (element: XmlElement, parent: XmlElement) => void): void {
  for (const node of parent.children) {
    if (!isElement(node)) continue;
    visit(node, parent);
    walk(node, visit);
  }
}

export function descendantsOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  const found: XmlElement[] = [];
  if (parent) walk(parent, (element) => element.name === name && found.push(element));
  return found;
}

/** Removes the elements that pass the test, at any depth. */
export function prune(parent: XmlElement, test: (element: XmlElement) => boolean): void {
  const isPruned = (node: XmlNode): boolean => isElement(node) && test(node);
  if (parent.children.some(isPruned)) parent.children = parent.children.filter((node) => !isPruned(node));
  for (const node of parent.children) if (isElement(node)) prune(node, test);
}

export function textIn(node: XmlNode | undefined): string {
  return node === undefined || !isElement(node) ? (node ?? "") : node.children.map(textIn).join("");
}
