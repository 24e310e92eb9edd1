import { fragmentOf, type Landmarks } from "./landmarks.js";
import {
  attribute,
  closest,
  find,
  findAll,
  firstText,
  hasText,
  isHeading,
  type Node,
  removeAll,
  setAttribute,
  TEXT,
  textOf,
} from "./tree.js";

/** Attributes of our own: the label of the note that a link refers to, and of the note that an element is. */
export const NOTE_REFERENCE = "#noteref";
export const NOTE = "#note";

export const MARKER = /^[[(]?((?:[a-z]{1,5} )?\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡]{1,3})[\])]?[.:]?$/i;
const BACK_LINK = /^(?:(?:[↩↑^⤴⏎←\s]|\ufe0e|\ufe0f)+\d*|back|return)$/i;

/** Pairs footnote markers with their notes, and removes the notes' own numbers and links back. Returns the notes by label. */
export function linkFootnotes(
  { fragmentLinks, deepLinks, targets }: Landmarks,
  body: Node,
  pageUrl: string | undefined,
): Map<string, Node> {
  const notes = new Map<string, Node>();
  const labels = new Map<Node, string>();
  const furniture = new Set<Node>();
  const references = [...fragmentLinks, ...shortenOwnLinks(deepLinks, pageUrl)].filter(isReference);
  // A note that was removed as hidden must not come back through its marker.
  let shown: Set<Node> | undefined;
  for (const link of references) {
    if (furniture.has(link)) continue;
    const marker = MARKER.exec(textOf(link).trim())?.[1];
    const target = marker && targets.get(fragmentOf(link));
    const note = target && noteAround(target);
    if (!marker || !note) continue;
    shown ??= addBlocks(body, new Set());
    if (!shown.has(note) || closest(link, (node) => node === note)) continue;
    let label = labels.get(note);
    if (label === undefined) {
      // A link back from a note looks like a marker, but its target is one.
      if (
        find(
          note,
          (node) =>
            attribute(node, NOTE_REFERENCE) !== undefined &&
            (node === target || node.parent === target || node === target.parent),
        )
      )
        continue;
      label = /\w/.test(marker) ? marker.replace(" ", "-").toLowerCase() : "note";
      if (notes.has(label)) label = `${label}-${notes.size + 1}`;
      labels.set(note, label);
      notes.set(label, note);
      setAttribute(note, NOTE, label);
      for (const node of furnitureOf(note, marker)) furniture.add(node);
    }
    setAttribute(link, NOTE_REFERENCE, label);
  }
  removeAll(furniture);
  return notes;
}

/** Cuts links that spell out the page's own address down to their fragment, if any is a marker, and returns them. */
function shortenOwnLinks(links: readonly Node[], pageUrl: string | undefined): Node[] {
  const page = links.some(isReference) ? URL.parse(pageUrl ?? "") : null;
  if (!page) return [];
  const own: Node[] = [];
  for (const link of links) {
    const url = URL.parse(attribute(link, "href") as string, page.href);
    // The page may have been asked for with a parameter that its links lack, such as a campaign's.
    const isOwn =
      url?.host === page.host && url.pathname === page.pathname && page.search.includes(url.search.slice(1));
    if (!isOwn) continue;
    setAttribute(link, "href", url.hash);
    own.push(link);
  }
  return own;
}

function isReference(link: Node): boolean {
  if (/back/i.test(`${link.className} ${attribute(link, "role")}`)) return false;
  const isRaised =
    link.parent?.tag === "sup" || link.parent?.parent?.tag === "sup" || find(link, (node) => node.tag === "sup");
  const names = `${link.className} ${attribute(link, "role")} ${attribute(link, "rel")} ${attribute(link, "href")}`;
  return Boolean(isRaised) || /foot-?note|noteref|#_?(?:fn|ftn|edn)/i.test(names);
}

/** The target of a marker is the note, or an anchor at its start. */
function noteAround(target: Node): Node | undefined {
  const note = closest(target, (node) => node.block);
  if (!note || !/^(?:li|p|div|aside|dd)$/.test(note.tag) || note.children.length > 200) return undefined;
  const first = note.children.find(hasText);
  const isAtStart =
    note === target || note.children.slice(0, 2).includes(target) || closest(target, (node) => node === first);
  return isAtStart && first && !find(note, (node) => isHeading(node) || node.tag === "li") ? note : undefined;
}

function furnitureOf(note: Node, marker: string): Node[] {
  const first = find(note, (node) => !node.block && hasText(node));
  const isNumber = (node: Node): boolean => MARKER.exec(textOf(node).trim())?.[1] === marker;
  const links = findAll(note, (node) => node.tag === "a" && fragmentOf(node) !== "");
  const backLinks = links.filter(
    (link) => /back|reverse/i.test(link.className) || BACK_LINK.test(textOf(link).trim()) || isNumber(link),
  );
  if (first && first.tag !== TEXT && isNumber(first)) return [first, ...backLinks];
  const opening = firstText(note);
  const [written = "", number] = /^\s*[[(]?(\w{1,4})[\]).:]+\s/.exec(opening?.text ?? "") ?? [];
  if (opening && number === marker) opening.text = opening.text.slice(written.length);
  return backLinks;
}

function addBlocks(node: Node, blocks: Set<Node>): Set<Node> {
  if (node.block) blocks.add(node);
  for (const child of node.children) addBlocks(child, blocks);
  return blocks;
}
