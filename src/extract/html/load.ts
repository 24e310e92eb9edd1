import { decodeUnlessUtf8 } from "../decode.js";
import type { ExtractOptions } from "../document.js";
import { assemble } from "./assemble.js";
import { removeCodeFurniture } from "./code-furniture.js";
import { removeResponsiveCopies } from "./copies.js";
import { drawnText, hiddenBy } from "./drawing.js";
import { articleInScripts } from "./embedded-json.js";
import { markFigures, markWrapped } from "./figures.js";
import { linkFootnotes } from "./footnotes.js";
import { ClassHints } from "./hints.js";
import { contentOfJsonLd, type JsonLd, readJsonLd } from "./json-ld.js";
import { type Landmarks, landmarksOf, nameIcons } from "./landmarks.js";
import { emptyMenus } from "./menus.js";
import { readMetadata } from "./metadata.js";
import { Normalizer } from "./normalize.js";
import { Openable } from "./openable.js";
import type { HtmlPage } from "./page.js";
import { parseHtml } from "./parse.js";
import { openPopupNotes } from "./popup-notes.js";
import { MAX_PROSE_LENGTH, proseLengthOf, SHELL_PROSE_LENGTH } from "./prose.js";
import { Stylesheet } from "./stylesheet.js";
import { labelTabs } from "./tabs.js";
import { hasText, type Node, removeAll, setChildren, textLength, textOf } from "./tree.js";
import { baseOf } from "./urls.js";
import { Visibility } from "./visibility.js";
import { consentBoxes, MAX_CONSENT_LENGTH } from "./walls.js";
import { restoreWithheld } from "./withheld.js";

/** The notices and blurbs that may stand around an empty `main`. */
const MAX_SHELL_FRAME_LENGTH = 1000;
/** A title and a sentence. */
const MIN_OWN_LENGTH = 80;

interface LoadOptions {
  /** As for a book's chapter: no script would run, so nothing hidden or embedded stands in for the text. */
  isPart?: boolean;
  /** For a page whose main content will be selected. */
  skipsMenus?: boolean;
}

export function loadPage(
  bytes: Uint8Array,
  { url, contentType }: ExtractOptions,
  { isPart = false, skipsMenus = false }: LoadOptions = {},
): HtmlPage {
  const html = decodeUnlessUtf8(bytes, { contentType, kind: "html" });
  const parsed = parseHtml(html, { xhtml: isXhtml(html, contentType) });
  const { root, body, resources, truncated } = parsed;
  assemble(parsed);
  const found = landmarksOf(body);
  labelTabs(found);
  nameIcons(found);
  openPopupNotes(found);
  if (skipsMenus) emptyMenus(body, found);
  const sheet = new Stylesheet(resources);
  const hints = new ClassHints(sheet);
  const openable = new Openable(body, found);
  const visibility = new Visibility(sheet, openable);
  const normalizer = new Normalizer(hints, visibility);
  normalizer.visitChildren(body, false);
  if (isPart) normalizer.hidden.length = 0;
  let proseLength = proseLengthOf(body);
  const withheld =
    proseLength < MAX_PROSE_LENGTH ? restoreWithheld(normalizer.hidden, proseLength, parsed.scripts) : [];
  for (const part of withheld) normalizer.visitChildren(part, false);
  if (withheld.length > 0) proseLength = proseLengthOf(body);
  removeCodeFurniture(normalizer.codeBlocks);
  const footnotes = linkFootnotes(found, body, url);
  const jsonLd = readJsonLd(resources);
  const { headings } = normalizer;
  removeResponsiveCopies(headings);
  const metadata = readMetadata(parsed, headings, found.links, jsonLd, url);

  // On a short page a consent box can outweigh the content. It stays only where it is all there is.
  const boxes = proseLength <= MAX_CONSENT_LENGTH ? consentBoxes(body) : [];
  const ownLength = boxes.reduce((length, box) => length - proseLengthOf(box), proseLength);
  if (boxes.length > 0 && ownLength >= MIN_OWN_LENGTH && headings.some((node) => node.tag === "h1")) {
    removeAll(boxes);
    proseLength = ownLength;
  }
  const described =
    descriptionInPlaceOf(body, ownLength, jsonLd) ??
    (isShell(found, ownLength)
      ? articleInScripts([...parsed.scripts(), ...found.states], found.main ?? body, { title: metadata.title, url })
      : undefined);
  if (described && !isPart) {
    setChildren(body, [described]);
    for (const href of landmarksOf(body).hrefs) found.hrefs.push(href);
    normalizer.media.length = 0;
    normalizer.visitChildren(body, false);
    proseLength = proseLengthOf(body);
  }
  const { hrefs, hasPasswordField } = found;
  const { asksForScripts, media } = normalizer;
  for (const address of markFigures(media, (svg) => drawnText(svg, hiddenBy(hints, visibility), openable)))
    hrefs.push(address);
  markWrapped(body, media, () => (found.main && hasText(found.main) ? proseLengthOf(found.main) : proseLength));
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

/** Whether the page has no content of its own: next to no prose, or next to nothing in its `main`. */
function isShell({ main }: Landmarks, proseLength: number): boolean {
  if (main) return proseLength < MAX_SHELL_FRAME_LENGTH && textLength(main) < SHELL_PROSE_LENGTH;
  return proseLength < SHELL_PROSE_LENGTH;
}

function isXhtml(html: string | Buffer, contentType: string | undefined): boolean {
  return /xml/i.test(contentType ?? "") || html.slice(0, 5).toString() === "<?xml";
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
