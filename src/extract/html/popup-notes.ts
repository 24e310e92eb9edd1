import { MARKER } from "./footnotes.js";
import { fragmentOf, type Landmarks } from "./landmarks.js";
import { createElement, find, hasText, Node, setChildren, TEXT, textOf } from "./tree.js";

const MAX_NOTE_LENGTH = 2000;
const isNoteName = (node: Node): boolean => /foot-?_?note|(?:inline|pop-?up|hover|end)[-_]?note/i.test(node.className);

/**
 * Writes a note that pops up from its marker into the sentence, in brackets and without the marker, whose number would
 * run into the word before it. It is done before hidden text is removed, since a reader can open such a note.
 */
export function openPopupNotes({ noteSpans, targets }: Landmarks): void {
  const holders = new Set(noteSpans.filter(isNoteName).flatMap((span) => [span, span.parent as Node]));
  for (const holder of holders) {
    const children = [...holder.children];
    let markerAt = -1;
    for (const [i, child] of children.entries()) {
      if (!hasText(child)) continue;
      const marker = children[markerAt];
      markerAt = -1;
      if (child.children.length <= 3 && isMarker(child, holder)) markerAt = i;
      else if (marker && isNote(child, holder) && !leadsToNote(marker, child, targets)) {
        children[children.lastIndexOf(marker, i)] = new Node(TEXT);
        children[i] = createElement("span", false, [new Node(TEXT, " ("), ...child.children, new Node(TEXT, ")")]);
      }
    }
    setChildren(holder, children);
  }
}

function isMarker(node: Node, holder: Node): boolean {
  const isSetApart = node.tag === "sup" || (!holder.block && isNoteName(holder)) || isNoteName(node);
  return isSetApart && MARKER.test(textOf(node).trim());
}

function isNote(node: Node, holder: Node): boolean {
  if (node.tag !== "span" || (!isNoteName(node) && (holder.block || !isNoteName(holder)))) return false;
  const { length } = textOf(node).trim();
  return length > 8 && length <= MAX_NOTE_LENGTH;
}

/** Where the marker links to a note at the foot of the page, what pops up is a copy. */
function leadsToNote(marker: Node, popup: Node, targets: Landmarks["targets"]): boolean {
  const link = marker.tag === "a" ? marker : find(marker, (node) => node.tag === "a");
  const target = link && targets.get(fragmentOf(link));
  return target !== undefined && target !== popup;
}
