import { decodeUnlessUtf8 } from "../decode.js";
import type { ExtractOptions } from "../document.js";
import { assemble } from "./assemble.js";
import { removeCodeFurniture } from "./code-furniture.js";
import { removeResponsiveCopies } from "./copies.js";
import { linkFootnotes } from "./footnotes.js";
import { ClassHints } from "./hints.js";
import { contentOfJsonLd, type JsonLd, readJsonLd } from "./json-ld.js";
import { landmarksOf, nameIcons } from "./landmarks.js";
import { readMetadata } from "./metadata.js";
import { Normalizer } from "./normalize.js";
import { Openable } from "./openable.js";
import type { HtmlPage } from "./page.js";
import { parseHtml } from "./parse.js";
import { Stylesheet } from "./stylesheet.js";
import { labelTabs } from "./tabs.js";
import { type Node, removeAll, setChildren, TEXT, textLength, textOf } from "./tree.js";
import { baseOf } from "./urls.js";
import { Visibility } from "./visibility.js";
import { consentBoxes, MAX_CONSENT_LENGTH } from "./walls.js";

/** With less prose than this, a page is a shell around content that is elsewhere. */
const SHELL_PROSE_LENGTH = 250;
/** A page with this much prose is no wall, no shell, and no mere opening of its text. */
const MAX_PROSE_LENGTH = MAX_CONSENT_LENGTH + 1;
/** A title and a sentence. */
const MIN_OWN_LENGTH = 80;

export function loadPage(bytes: Uint8Array, { url, contentType }: ExtractOptions): HtmlPage {
  const html = decodeUnlessUtf8(bytes, { contentType, kind: "html" });
  const parsed = parseHtml(html, { xhtml: isXhtml(html, contentType) });
  const { root, body, resources, truncated } = parsed;
  assemble(parsed);
  const found = landmarksOf(body);
  labelTabs(found);
  nameIcons(found);
  const sheet = new Stylesheet(resources);
  const normalizer = new Normalizer(new ClassHints(sheet), new Visibility(sheet, new Openable(body, found)));
  normalizer.visitChildren(body, false);
  removeCodeFurniture(normalizer.codeBlocks);
  const footnotes = linkFootnotes(found, body);
  const jsonLd = readJsonLd(resources);
  const { headings } = normalizer;
  removeResponsiveCopies(headings);
  const metadata = readMetadata(parsed, headings, found.links, jsonLd, url);

  let proseLength = proseLengthOf(body);
  // On a short page a consent box can outweigh the content. It stays only where it is all there is.
  const boxes = proseLength <= MAX_CONSENT_LENGTH ? consentBoxes(body) : [];
  const ownLength = boxes.reduce((length, box) => length - proseLengthOf(box), proseLength);
  if (boxes.length > 0 && ownLength >= MIN_OWN_LENGTH && headings.some((node) => node.tag === "h1")) {
    removeAll(boxes);
    proseLength = ownLength;
  }
  const described = descriptionInPlaceOf(body, ownLength, jsonLd);
  if (described) {
    setChildren(body, [described]);
    normalizer.visitChildren(body, false);
    proseLength = proseLengthOf(body);
  }
  const { hrefs, hasPasswordField } = found;
  const { asksForScripts } = normalizer;
  const base = baseOf(resources, url);
  return {
    html,
    url,
    base,
    root,
    body,
    resources,
    metadata,
    jsonLd,
    hrefs,
    links: found.links,
    footnotes,
    proseLength,
    asksForScripts,
    hasPasswordField,
    truncated,
  };
}

function isXhtml(html: string | Buffer, contentType: string | undefined): boolean {
  return /xml/i.test(contentType ?? "") || html.slice(0, 5).toString() === "<?xml";
}

/** Stops counting at `limit`. */
function proseLengthOf(node: Node, limit = MAX_PROSE_LENGTH): number {
  const { tag } = node;
  if (tag === TEXT) return textLength(node);
  if (tag === "a" || tag === "nav" || tag === "footer" || tag === "button") return 0;
  let length = 0;
  for (const child of node.children) {
    length += proseLengthOf(child, limit - length);
    if (length >= limit) break;
  }
  return length;
}

/** JSON-LD is not shown to readers, so it stands in only for an empty shell or for a text that the page just begins. */
function descriptionInPlaceOf(body: Node, proseLength: number, jsonLd: JsonLd[]): Node | undefined {
  const hasLongerBody =
    proseLength < MAX_PROSE_LENGTH &&
    jsonLd.some(({ articleBody }) => typeof articleBody === "string" && articleBody.length > 2 * proseLength);
  const described = proseLength < SHELL_PROSE_LENGTH || hasLongerBody ? contentOfJsonLd(jsonLd) : undefined;
  if (!described || textLength(described) < Math.max(100, 2 * proseLength)) return undefined;
  if (proseLength < SHELL_PROSE_LENGTH) return described;
  const letters = (node: Node): string => textOf(node).replace(/[^\p{L}]+/gu, "");
  const opening = described.children.find((node) => node.tag !== "h1");
  return opening && letters(body).includes(letters(opening).slice(0, 60)) ? described : undefined;
}
