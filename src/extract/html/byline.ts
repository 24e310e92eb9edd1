import { findDate } from "./dates.js";
import { oneLine } from "./invisible.js";
import type { Nearby } from "./nearby.js";
import { attribute, closest, find, isHeading, type Node, textOf } from "./tree.js";

const BY =
  /^(?:(?:written|posted|published|started|story|words) )?(?:by|von|par|por|authors?|autor(?:in)?)(?:\s*:\s*| |$)/i;
/** "By" at the start of a line, or after a date or "posted". */
const BY_LINE =
  /(?:^(?:By|by|BY|Von|Par|Por|Author:|Autor(?:in)?:)|(?:\d,?|[Ww]ritten|[Pp]osted|[Ss]tarted|[|•·]) [Bb]y)(?::? (.*)|:?$)/;
const PERSON =
  /^\p{Lu}[\p{L}.'’-]*(?:(?: | and | & | und |, | (?:van|von|de|der|den|da|di|la|le|al) )+\p{Lu}[\p{L}.'’-]*){0,11}/u;
const AFTER_NAME =
  /(?: [|•·●⋅–—/-] | (?:on|am|updated|published|posted) |(?:^|,? )(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d|\d\d?(?:\w\w|\.)?[ ./-]\w+[ ./-]\d|\d{4}\b|\d+ \w+ (?:ago|read))).*/i;
const NO_NAME =
  /^https?:|^www\.|\/\/|^(?:about|authors?|admin|unknown|null|undefined|by|written|posted|share|follow)\b|[*:]|^[^\p{L}\d@]|^[\d ]+$/iu;

/** A name without the words around it, or "" if it is none. */
export function asName(written: string): string {
  const name = oneLine(written.slice(0, 400))
    .replace(BY, "")
    .replace(AFTER_NAME, "")
    .replace(/[,;:]$/, "");
  const isName = name.length > 1 && name.length <= 120 && name.split(/,| and | & /)[0]?.split(" ", 9).length !== 9;
  return isName && !NO_NAME.test(name) ? name : "";
}

/** The author that the page shows: after a "By", or in an element that is named for it. */
export function shownAuthor({ heading, elements, textsBefore, textsAfter }: Nearby): string {
  for (const texts of [textsAfter, textsBefore.toReversed()]) {
    for (const [i, text] of texts.entries()) {
      const match = text.length < 200 ? BY_LINE.exec(oneLine(text)) : null;
      const rest = match && asName(match[1] ?? texts[i + 1] ?? "");
      // "By Monday the beds were dry" is no byline.
      const name = rest && (match[1] === undefined || !rest.includes(" ") ? rest : PERSON.exec(rest)?.[0]);
      if (name && (name === rest || name.includes(" "))) return name;
    }
  }
  for (const element of elements) {
    if (element.children.length > 12 || !isByline(element) || isOfAnEntry(element) || isOfAResponse(element, heading))
      continue;
    const named = find(element, (node) => /name/i.test(marksOf(node)) && nameIn(node) !== "");
    const name = nameIn(named ?? find(element, (node) => node.tag === "a" && nameIn(node) !== "") ?? element);
    if (name) return name;
  }
  return "";
}

/** A byline in one of several like boxes, each with a title that links away, is that of an entry in a list. */
function isOfAnEntry(byline: Node): boolean {
  for (let box = byline.parent, n = 0; box?.parent && n < 4; box = box.parent, n++) {
    const { tag, className } = box;
    const alike = box.parent.children.slice(0, 20).filter((node) => node.tag === tag && node.className === className);
    if (alike.length >= 3 && alike.slice(0, 3).every((entry) => find(entry, isLinkedTitle))) return true;
  }
  return false;
}

const RESPONSE = /(?:^|[\s_-])(?:comment|review)(?:$|[\s_-])/i;

/** A name in a reader's comment or review. A box that holds the heading too is the page's own. */
function isOfAResponse(byline: Node, heading: Node | undefined): boolean {
  const box = closest(byline, ({ id, className }) => RESPONSE.test(`${id} ${className}`));
  return box !== undefined && !closest(heading ?? null, (node) => node === box);
}

function isLinkedTitle(node: Node): boolean {
  if (!isHeading(node) && node.tag !== "dt" && !/title/i.test(node.className)) return false;
  const link = node.tag === "a" ? node : find(node, (inner) => inner.tag === "a");
  return link !== undefined && !attribute(link, "href")?.includes("#") && textOf(link).trim().split(" ").length > 3;
}

function nameIn(element: Node): string {
  const name = asName(textOf(element));
  return name.split(" ").length <= 8 && !findDate(name) ? name : "";
}

const marksOf = (element: Node): string =>
  (attribute(element, "rel") ?? attribute(element, "itemprop")) === undefined
    ? element.className
    : `${element.className} ${attribute(element, "rel") ?? ""} ${attribute(element, "itemprop") ?? ""}`;

const isByline = (element: Node): boolean =>
  /author(?!i[tz]|[-_]*(?:desc|job|role|position))|byline|user-?name/i.test(marksOf(element)) ||
  /\/authors?\/./.test(attribute(element, "href") ?? "");

const DATED = /(?<!up|vali|candi)date|publish|byline|posted|post-?time|meta(?!l)/i;
const UPDATED = /updated|modified|reviewed|aktualisiert|mis à jour|actualizado/i;

/** The date that the page shows. That of an update counts only if there is no other. */
export function shownDate({ elements, textsBefore, textsAfter }: Nearby): string | undefined {
  const texts = [...textsAfter.slice(0, 10), ...textsBefore.slice(0, 3)].filter((text) => text.length < 70);
  return firstDate([...datedTexts(elements.slice(0, 80)), ...texts]) ?? firstDate(datedTexts(elements.slice(80)));
}

function datedTexts(elements: Node[]): string[] {
  const texts: string[] = [];
  for (const element of elements) {
    if (element.children.length > 12 || (element.tag !== "time" && !DATED.test(marksOf(element)))) continue;
    const text = attribute(element, "datetime") ?? attribute(element, "content") ?? textOf(element);
    if (text.length < 1000) texts.push(text);
  }
  return texts;
}

function firstDate(texts: string[]): string | undefined {
  let updated: string | undefined;
  for (const text of texts) {
    const date = /\d{4}/.test(text) ? findDate(oneLine(text)) : undefined;
    if (date && !UPDATED.test(text.slice(0, text.search(/\d/)))) return date;
    updated ??= date;
  }
  return updated;
}
