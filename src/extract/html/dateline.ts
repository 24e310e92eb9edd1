import { claimsOf } from "../select/claims.js";
import { oneLine } from "./invisible.js";
import { findLocalDate } from "./local-dates.js";
import { emptiedLengthOf } from "./menus.js";
import type { HtmlPage } from "./page.js";
import { attribute, closest, isHeading, type Node, TEXT } from "./tree.js";

const MAX_LINES = 300;
const MAX_LINE_LENGTH = 140;
const MAX_LABEL_LENGTH = 30;
/** A longer link is a teaser, and not a date that links to its post. */
const MAX_LINK_LENGTH = 45;
/** A shorter title may be any words in a line. */
const MIN_TITLE_LENGTH = 16;
/** In characters of text: a date this close to the headline belongs to it. */
const [NEAR_BEFORE, NEAR_AFTER] = [120, 500];
/** So many dates in like places are those of a list's entries. */
const MIN_ENTRIES = 3;

const MAY_HAVE_DATE = /(?:19[89]|20[0-4])\d|\d[./]\d\d?[./]\d\d/;
const PUBLISHED =
  /publi[sceéz]|pubblic|posted|posta[dt]|written|submitted|created|released|\bdat(?:e|um|a)\s?:|veröffentl|erstellt|geschrieben|verfasst|gepostet|erschienen|eingestellt|(?:beitrag|artikel|meldung|mitteilung) vom|mise? en ligne|geplaatst|opublik|dodano|опублик|δημοσ|发布|发表|時間|时间|公開|投稿|입력/i;
const UPDATED =
  /updated?|modified|reviewed|edited|revised|aktualis|aktualiz|geändert|änderung|bearbeitet|\bstand\b|mise? à jour|modifi[ée]|actualiz|atualiz|aggiorna|обновл|更新/i;
const OF_SOMETHING_ELSE =
  /accessed|retrieved|abgerufen|joined|registered|registriert|since|\bseit\b|until|\bbis\b|expires|valid|deadline|\bborn\b|geboren|version|\bdoi\b|\bpp\.|photo|foto|today|heute|printed|gedruckt|availab|\bsite\b|©/i;
/** "14 – 20 May" is when something takes place. */
const SPAN = /(?<![\d:./-])\d\d?\.?(?: [–-] |–)\d\d?\.? ?\p{L}{3}|(?<![\d:./-])\d\d?-\d\d? \p{L}{3}/u;
const LABELS = [PUBLISHED, UPDATED, OF_SOMETHING_ELSE];
/** "Kiel, 2 May 2024 –", as a press release or an agency's report begins. */
const OPENING =
  /^\(?(?:\p{Lu}[^\d:;!?]{1,40}[,(–-] ?(?:den |le |am )?)?((?:\p{L}{3,9}\.? )?\d[^–—:)]{4,20}\d)\)?\.? ?(?:[–—/(|-]|[.:] )/u;

/** "This entry was posted on …", as many blogs close a post. */
const CLOSING =
  /(?:was (?:posted|published|written)|wurde|a été publié|fue publicad[ao])(?: \S+){0,4}? (?:on|am|le|el) (.{8,40})/;

const DATE_NAME = /(?<!up|vali|candi)date|datum|publish|byline|posted|submitted|created|time(?!line)|meta(?!l)|fecha/i;
const RESPONSES = /comment|kommentar|respond|(?<!p)review/i;
const BESIDE =
  /related|teaser|recent|latest|popular|recommend|calendar|(?<!pr)event|profile|caption|(?<!p)reference|footnote|cookie/i;
const ELSEWHERE_TAGS = new Set(["nav", "figcaption", "blockquote", "pre", "code", "select", "button"]);

interface Line {
  text: string;
  /** The element around its year. */
  element: Node;
  /** The characters of text before it. */
  offset: number;
  /** It names the page's title, or comes just after a line that does. */
  isTitled: boolean;
}

interface Survey {
  /** Those that may hold a date, each cut short. */
  lines: Line[];
  /** Where the headline stands, in characters of text. */
  headlineOffset: number;
  /** The elements around the headline, or around most of the text. These may be named for anything. */
  wrappers: Set<Node>;
  /** The links that hold more than a date. */
  teasers: Set<Node>;
}

/**
 * The day in a line of its own anywhere on the page: under the article, in a box of facts, or at the start of the text.
 * `month` is the YYYY-MM that the address gives, if it gives one.
 */
export function datelineOf(page: HtmlPage, month: string | undefined): string | undefined {
  const { body, metadata } = page;
  const layout = survey(body, metadata.title);
  const { lines, headlineOffset } = layout;
  if (lines.length === 0) return undefined;
  const { isThread } = claimsOf(page);
  const dated = lines.flatMap((line) => {
    const written = datedPartOf(line);
    const date = written && findLocalDate(written, metadata.language);
    if (!written || !date?.startsWith(month ?? "")) return [];
    return line.isTitled || !isElsewhere(line, layout, isThread)
      ? [{ date, place: placeOf(line.element, written), ...line, text: written }]
      : [];
  });
  const datesAt = new Map<string, Set<string>>();
  for (const { place, date } of dated) datesAt.set(place, (datesAt.get(place) ?? new Set()).add(date));
  let best: { date: string; weight: number } | undefined;
  for (const line of dated) {
    // A thread is dated by its first post, and a list by none of its entries.
    if (!isThread && (datesAt.get(line.place)?.size ?? 0) >= MIN_ENTRIES) continue;
    const distance = line.isTitled ? 0 : line.offset - headlineOffset;
    const weight = weightOf(line, distance, datesAt.size === 1 || month !== undefined);
    if (weight > (best?.weight ?? 0)) best = { date: line.date, weight };
  }
  return best?.date;
}

/** A short line as a whole, and of a paragraph only the part where a formula puts the date. */
function datedPartOf({ text, element, isTitled }: Line): string | undefined {
  const closing = PUBLISHED.test(text) && (isTitled || isNamedForDate(element)) ? CLOSING.exec(text)?.[1] : undefined;
  if (closing) return `Published ${closing}`;
  const opening = text.length > MAX_LINE_LENGTH / 2 ? OPENING.exec(text)?.[1] : undefined;
  return opening ?? (text.length <= MAX_LINE_LENGTH && !SPAN.test(text) ? text : undefined);
}

const isNamedForDate = (element: Node): boolean =>
  element.tag === "time" || DATE_NAME.test([element, element.parent, element.parent?.parent].map(namesOf).join(" "));

/** How much speaks for a line's date being the page's own. Nothing does at 0. */
function weightOf({ text, element }: Line, distance: number, isUnrivalled: boolean): number {
  const label = text.slice(0, text.search(MAY_HAVE_DATE));
  const isPublished = PUBLISHED.test(label);
  if (!isPublished && OF_SOMETHING_ELSE.test(text)) return 0;
  const isNear = distance >= -NEAR_BEFORE && distance <= NEAR_AFTER;
  const isMarked = isNamedForDate(element);
  const words = text.match(/\p{L}{3,}/gu)?.length ?? 0;
  // In a sentence, a date is that of whatever the sentence tells of.
  if (words > (isPublished || isMarked ? 14 : 6)) return 0;
  // A site's footer tells when the whole site was last built.
  if (!isPublished && UPDATED.test(label)) return Number(!closest(element, isFooter));
  // A date far above the headline is mostly that of the visit.
  if (distance < -NEAR_BEFORE && !isPublished) return 0;
  return 4 * Number(isNear) + 3 * Number(isPublished) + 2 * Number(isMarked) + Number(isUnrivalled && words <= 3);
}

const namesOf = (element: Node | null | undefined): string =>
  element ? `${element.id} ${element.className}`.slice(0, 200) : "";

const isContent = ({ tag }: Node): boolean => tag === "article" || tag === "main";

const isFooter = (node: Node): boolean =>
  (node.tag === "footer" || /(?:^|\s)(?:site-?)?footer(?:\s|$)/i.test(namesOf(node))) && !closest(node, isContent);

const placeOf = (element: Node, text: string): string =>
  `${element.tag} ${element.className} ${element.parent?.tag} ${PUBLISHED.test(text)}`;

function isElsewhere({ element, text }: Line, { wrappers, teasers }: Survey, isThread: boolean): boolean {
  // Journals and podcasts set a work's facts in a column beside it.
  const isFact =
    text.length <= 2 * MAX_LABEL_LENGTH && PUBLISHED.test(text) && closest(element, isContent) !== undefined;
  for (let at: Node | null = element; at && !wrappers.has(at); at = at.parent) {
    const names = namesOf(at);
    if (ELSEWHERE_TAGS.has(at.tag) || BESIDE.test(names) || (!isThread && RESPONSES.test(names))) return true;
    if (!isFact && (at.tag === "aside" || /sidebar/i.test(names))) return true;
    if (teasers.has(at) || (!isThread && attribute(at, "href")?.includes("#comment"))) return true;
  }
  return false;
}

function survey(body: Node, title: string): Survey {
  const lines: Line[] = [];
  const teasers = new Set<Node>();
  const large: [element: Node, length: number][] = [];
  let [text, previous, offset, start, headlineOffset] = ["", "", 0, 0, 0];
  let element: Node | undefined;
  let headline: Node | undefined;
  let isConfirmed = false;
  const add = (piece: string, parent: Node): void => {
    if (piece === "" || text.length > 2 * MAX_LINE_LENGTH) return;
    const opening = piece.slice(0, 2 * MAX_LINE_LENGTH);
    text += ` ${opening}`;
    if (!element && MAY_HAVE_DATE.test(opening)) element = parent;
  };
  const endLine = (): void => {
    if (text === "") return;
    if (element && lines.length < MAX_LINES) {
      // In a table or a list of facts, the label has a line of its own.
      const isLabel = previous.length <= MAX_LABEL_LENGTH && text.length <= MAX_LABEL_LENGTH && !/\d/.test(previous);
      const label = isLabel && LABELS.some((kind) => kind.test(previous)) ? previous : "";
      const isTitled = title.length >= MIN_TITLE_LENGTH && (text.includes(title) || previous.slice(1) === title);
      lines.push({ text: oneLine(label + text), element, offset: start, isTitled });
    }
    [previous, text, start] = [text, "", offset];
    element = undefined;
  };
  const visit = (node: Node): void => {
    const from = offset;
    if (node.block || node.tag === "br") endLine();
    const menuLength = node.children.length === 0 ? emptiedLengthOf(node) : 0;
    offset += menuLength;
    if (text === "") start += menuLength;
    if (node.tag === "time" || node.tag === "abbr")
      add(attribute(node, "datetime") ?? attribute(node, "title") ?? "", node);
    for (const child of node.children) {
      if (child.tag !== TEXT) visit(child);
      else {
        const piece = child.text.trim();
        offset += piece.length;
        add(piece, node);
      }
    }
    if (node.tag === "a" && offset - from > MAX_LINK_LENGTH && attribute(node, "href")) teasers.add(node);
    if (!node.block) return;
    if (offset - from > NEAR_AFTER) large.push([node, offset - from]);
    if (!isConfirmed && text !== "") {
      isConfirmed = text.slice(1) === title && (isHeading(node) || !headline) && node.tag !== "li";
      if (isConfirmed || (node.tag === "h1" && !headline)) [headline, headlineOffset] = [node, start];
    }
    endLine();
  };
  visit(body);
  const wrappers = new Set([body]);
  for (let at = headline ?? null; at; at = at.parent) wrappers.add(at);
  for (const [node, length] of large) if (2 * length > offset && !RESPONSES.test(namesOf(node))) wrappers.add(node);
  return { lines, headlineOffset, wrappers, teasers };
}
