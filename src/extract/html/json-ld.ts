import { oneLine } from "./invisible.js";
import { parseHtml } from "./parse.js";
import { fromMarkdown, hasMarkup, isMarkdown, isObject } from "./rich-text.js";
import { decodeEntities } from "./tokenizer.js";
import { attribute, createElement, Node, TEXT, textOf } from "./tree.js";

export type JsonLd = Record<string, unknown>;

const MAX_NESTING = 6;
const MAX_ITEMS = 2000;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const objectsOf = (value: unknown): JsonLd[] => listOf(value).filter(isObject);
export const stringOf = (value: unknown): string => listOf(value).find((item) => typeof item === "string") ?? "";
export const typeOf = (item: JsonLd): string =>
  listOf(item["@type"])
    .filter((type) => typeof type === "string")
    .join(" ");

/** The page's JSON-LD items, with lists, `@graph` and `mainEntity` unpacked. */
export function readJsonLd(resources: readonly Node[]): JsonLd[] {
  const items: JsonLd[] = [];
  const unpack = (value: unknown, depth: number): void => {
    for (const item of depth < MAX_NESTING ? objectsOf(value) : []) {
      if (items.length >= MAX_ITEMS) return;
      items.push(item);
      unpack(item["@graph"], depth + 1);
      unpack(item.mainEntity, depth + 1);
      unpack(
        objectsOf(item.mainEntityOfPage).filter((work) => work.articleBody),
        depth + 1,
      );
    }
  };
  for (const node of resources) {
    if (node.tag === "script" && /ld\+json/i.test(attribute(node, "type") ?? "")) unpack(parseLoosely(textOf(node)), 0);
  }
  return items;
}

function parseLoosely(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Pages often wrap it in CDATA, or leave raw line breaks in its strings.
    const json = text.slice(text.search(/\{|\[\s*\{/), text.replace(/\]\]>/g, "   ").search(/[}\]][^}\]]*$/) + 1);
    try {
      return JSON.parse(json.replace(/[\n\r\t]/g, " "));
    } catch {
      return undefined;
    }
  }
}

/** The content that JSON-LD describes, as elements: an article, a post, a recipe, questions and answers. */
export function contentOfJsonLd(items: readonly JsonLd[]): Node | undefined {
  const main =
    items.find((item) => stringOf(item.articleBody)) ??
    items.find((item) => /Posting|Recipe|HowTo|Product|Event/.test(typeOf(item))) ??
    items.find((item) => /Article/.test(typeOf(item)) && stringOf(item.text));
  const blocks: Node[][] = [];
  if (main) {
    blocks.push(element("h1", stringOf(main.headline ?? main.name ?? main.title)));
    blocks.push(element("p", priceOf(objectsOf(main.offers)[0])));
    const replies = [
      ...objectsOf(main.liveBlogUpdate),
      ...(/Forum|Social/.test(typeOf(main)) ? objectsOf(main.comment) : []),
    ];
    blocks.push(replies.length > 0 ? post(main) : bodyOf(main));
    for (const reply of replies) blocks.push(element("h2", stringOf(reply.headline)), post(reply));
    blocks.push(list("ul", main.recipeIngredient), list("ol", main.recipeInstructions ?? main.step));
  }
  for (const question of items.filter((item) => typeOf(item) === "Question")) {
    blocks.push(element("h2", stringOf(question.name)), post(question));
    for (const answer of [...objectsOf(question.acceptedAnswer), ...objectsOf(question.suggestedAnswer)]) {
      blocks.push(post(answer));
    }
  }
  return blocks.length > 0 ? createElement("article", true, blocks.flat()) : undefined;
}

function bodyOf(work: JsonLd): Node[] {
  const parts = listOf(work.articleBody ?? work.text ?? work.description);
  return parts.flatMap((part) => paragraphsOf(stringOf(part)));
}

function post(work: JsonLd): Node[] {
  const author = stringOf(objectsOf(work.author)[0]?.name ?? work.author);
  return [...element("p", author && `${author}:`), ...bodyOf(work)];
}

function priceOf(offer: JsonLd | undefined): string {
  const price = offer?.price;
  return typeof price === "number" || typeof price === "string" ? `${price} ${stringOf(offer?.priceCurrency)}` : "";
}

function element(tag: string, text: string): Node[] {
  return text.trim() === "" ? [] : [createElement(tag, true, [new Node(TEXT, oneLine(decodeEntities(text)))])];
}

/** A text that may be HTML, Markdown or plain lines. */
export function paragraphsOf(written: string): Node[] {
  const text = written.includes("&lt;/p&gt;") ? decodeEntities(written) : written;
  if (isMarkdown(text) && !/<\/p>/i.test(text)) return fromMarkdown(text);
  if (hasMarkup(text)) return [createElement("div", true, parseHtml(text).body.children)];
  return text.split("\n").flatMap((line) => element("p", line));
}

function list(tag: string, value: unknown): Node[] {
  const steps = listOf(value).flatMap((step) =>
    isObject(step) && step.itemListElement ? listOf(step.itemListElement) : step,
  );
  const items = steps.flatMap((step) => element("li", stringOf(isObject(step) ? (step.text ?? step.name) : step)));
  return items.length > 0 ? [createElement(tag, true, items)] : [];
}
