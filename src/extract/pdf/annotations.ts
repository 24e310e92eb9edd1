// What lies over a page and is no part of its content: links, the values of form fields, and text typed onto it.
import { webLink } from "../urls.js";
import { ENTRY_FONT } from "./fonts.js";
import { type Box, boxAt, heightOf, middleY, type Turn, turned, widthOf } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";
import type { LinkArea } from "./pen.js";
import { type Word, wordAt } from "./words.js";

/** At turn 0. */
interface Entry extends Box {
  text: string;
}

export interface Annotations {
  links: LinkArea[];
  entries: Entry[];
}

const SUBTYPE = { link: 2, freeText: 3, widget: 20 };
const FIELD = { checkBox: 2, radioButton: 3, comboBox: 4, listBox: 5, text: 6 };
/** The flags Hidden and NoView. */
const UNSEEN = 2 | 32;
const PASSWORD = 1 << 13;
const MAX_ANNOTATIONS = 2000;
const MAX_OPTIONS = 1000;
const MAX_URL_CHARS = 2000;

export function readAnnotations(pdfium: Pdfium, document: number, form: number, page: number): Annotations {
  const { api, out } = pdfium;
  const found: Annotations = { links: [], entries: [] };
  const total = Math.min(api.FPDFPage_GetAnnotCount(page), MAX_ANNOTATIONS);
  for (let index = 0; index < total; index++) {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    if (!annotation) continue;
    const subtype = api.FPDFAnnot_GetSubtype(annotation);
    const box = (): Box => {
      api.FPDFAnnot_GetRect(annotation, out);
      return boxAt(0, pdfium.float(0), pdfium.float(1), pdfium.float(2), pdfium.float(3));
    };
    if (subtype === SUBTYPE.link) {
      const action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation));
      const address = action
        ? pdfium.string((...to) => api.FPDFAction_GetURIPath(document, action, ...to), "utf8")
        : "";
      const url = webLink(address.startsWith("www.") ? `http://${address}` : address);
      if (url && url.length <= MAX_URL_CHARS) found.links.push({ ...box(), url });
    } else if (!(api.FPDFAnnot_GetFlags(annotation) & UNSEEN)) {
      const text =
        subtype === SUBTYPE.widget
          ? fieldValue(pdfium, form, annotation)
          : subtype === SUBTYPE.freeText
            ? stringOf(pdfium, annotation, "Contents")
            : "";
      if (text.trim()) found.entries.push({ ...box(), text: text.replace(/[\s\p{Cc}]+/gu, " ").trim() });
    }
    api.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}

function stringOf(pdfium: Pdfium, annotation: number, key: string): string {
  return pdfium.string((...to) => pdfium.api.FPDFAnnot_GetStringValue(annotation, pdfium.key(key), ...to));
}

function fieldValue(pdfium: Pdfium, form: number, widget: number): string {
  const { api } = pdfium;
  const type = api.FPDFAnnot_GetFormFieldType(form, widget);
  if (type === FIELD.checkBox || type === FIELD.radioButton) {
    // The state that is shown. A radio button's value is that of its whole group.
    const state = stringOf(pdfium, widget, "AS") || (type === FIELD.checkBox ? stringOf(pdfium, widget, "V") : "");
    return state && state !== "Off" ? "[x]" : "[ ]";
  }
  if (type === FIELD.comboBox || type === FIELD.listBox) {
    const chosen = Array.from(
      { length: Math.min(api.FPDFAnnot_GetOptionCount(form, widget), MAX_OPTIONS) },
      (_, index) => index,
    )
      .filter((index) => api.FPDFAnnot_IsOptionSelected(form, widget, index))
      .map((index) => pdfium.string((...to) => api.FPDFAnnot_GetOptionLabel(form, widget, index, ...to)));
    if (chosen.length > 0) return chosen.join(", ");
  } else if (type !== FIELD.text || api.FPDFAnnot_GetFormFieldFlags(form, widget) & PASSWORD) {
    return "";
  }
  return pdfium.string((...to) => api.FPDFAnnot_GetFormFieldValue(form, widget, ...to));
}

/** Sets an entry's text where it is shown, on the baseline of the label beside it. */
export function wordOfEntry(entry: Entry, turn: Turn, words: readonly Word[], order: number): Word {
  const box = turned(entry, turn);
  const firstLine = { ...box, bottom: Math.min(box.bottom, box.top + 24) };
  const distance = (word: Word): number => Math.max(box.left - word.right, word.left - box.right);
  let label: Word | undefined;
  for (const word of words) {
    const isBeside = middleY(word) > firstLine.top && middleY(word) < firstLine.bottom;
    if (isBeside && (!label || distance(word) < distance(label))) label = word;
  }
  const size = label?.size ?? Math.max(4, Math.min(10, heightOf(box)));
  const width = Math.min(widthOf(box) - 2, 0.5 * size * entry.text.length);
  const y = label?.y ?? middleY(firstLine) + 0.3 * size;
  const word = wordAt(
    entry.text,
    box.left + 1,
    box.left + 1 + width,
    y,
    { font: ENTRY_FONT, size, turn, isSlanted: false },
    label?.order ?? order,
  );
  return { ...word, isSpaced: true };
}
