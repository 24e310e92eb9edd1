import { attribute, closest, find, findAll, isHeading, type Node, TEXT, textLength } from "./tree.js";

const MAX_LABEL_NODES = 12;
const MAX_PAGER_NODES = 200;
const MAX_PAGER_DEPTH = 4;

const NEXT_WORDS =
  String.raw`next|older|more|continue|weiter|vor(?:wärts)?|nächste\p{L}?|ältere|mehr|suivante?s?|suite|siguientes?|
  próxim[ao]|seguinte|successiv[ao]|avanti|prossima|volgende|nästa|næste|neste|seuraava|następn\p{L}+|dalej|starsze|další|ďalšia|
  következő|următo\p{L}+|înainte|sonraki|ileri|далее|дальше|впер[её]д|след\p{L}*|далі|наступна|напред|επόμεν\p{L}+|
  selanjutnya|berikutnya|tiếp|التالية?|بعدی|הבא|अगला`.replace(/\n */g, "");
const NEXT = new RegExp(
  String.raw`(?<!\p{L})(?:${NEXT_WORDS})(?!\p{L})|下一?[页頁]|[后後]一?[页頁]|次[のへペ頁]|다음|ถัดไป|^(?:[>›»→▶►❯⟩]|>>|››|->)$`,
  "iu",
);
const PAGE =
  /(?<!\p{L})(?:page|seite|p[áa]gina|stron[ay]|stran\p{L}+|sida|sayfa|oldal|halaman|trang|страниц\p{L}|сторінка|σελίδα)(?!\p{L})|[页頁]|ページ|페이지|صفح[ةه]/iu;
const BACK_OR_END =
  /prev(?!iew|.?next)|newer|last|first|zurück|précéd|anterior|letzte|dernière|últim|послед|назад|[上末尾]一?[页頁]/i;
const CURRENT = /current|active|selected|(?:^|[\s_-])(?:cur|on|this)(?:\s|$)/i;

/** What a link says of itself. */
export interface Label {
  /** The page number that it shows. */
  number: number | undefined;
  isNext: boolean;
  /** It says "next page", and not only "next". */
  isNextPage: boolean;
}

/** Cut short, since they are read for each link in the element. */
const classesOf = (node: Node | null): string => node?.className.slice(0, 1000) ?? "";

export const hasRelNext = (link: Node): boolean => /(?:^|\s)next(?:\s|$)/i.test(attribute(link, "rel") ?? "");

export function labelOf(link: Node): Label {
  let [text, names, budget] = ["", "", MAX_LABEL_NODES];
  const visit = (node: Node): void => {
    if (node.tag === TEXT) text += node.text.length > 400 ? node.text.slice(0, 400) : node.text;
    else if (node.attributes.length > 2 || node !== link)
      names += ` ${attribute(node, "aria-label") ?? attribute(node, "title") ?? attribute(node, "alt") ?? ""}`;
    for (const child of node.children)
      if (budget-- > 0) visit(child);
      else return;
  };
  visit(link);
  text = text.trim();
  const words = text.length > 60 ? text.slice(0, 12) : `${text} ${names.slice(0, 100)}`.trim();
  const isMarked = !/\p{L}{2}/u.test(words) && /next/i.test(link.className + link.id + classesOf(link.parent));
  const isNext = hasRelNext(link) || ((isMarked || NEXT.test(words)) && !BACK_OR_END.test(words));
  return { number: numberIn(text), isNext, isNextPage: isNext && PAGE.test(words) };
}

function numberIn(text: string): number | undefined {
  const digits =
    text.length < 20 ? /^[[(|\s]*(?:(?:page|seite)\s+|第)?(\d{1,5})[页頁]?[\])|,\s]*$/i.exec(text)?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits);
}

/** Whether `link`, which shows `number`, comes just after the present page in a row of page numbers. */
export function followsCurrent(link: Node, number: number, isHere: (link: Node) => boolean): boolean {
  let box = link.parent;
  for (let depth = 0; box && depth < MAX_PAGER_DEPTH; box = box.parent, depth++) {
    const before = textBefore(link, box);
    if (before === undefined) continue;
    if (Number(/(\d{1,5})\D{0,4}$/.exec(before.text.trim().slice(-12))?.[1]) !== number - 1) return false;
    const previous = closestIn(box, before, isPageLink);
    return !previous || closestIn(box, before, isMarkedCurrent) !== undefined || isHere(previous);
  }
  return false;
}

/** Whether the row of numbers around `link` shows the present page further on, as a number that is marked or no link. */
export function precedesCurrent(link: Node): boolean {
  let box = link.parent;
  for (let depth = 0; box && depth < MAX_PAGER_DEPTH; box = box.parent, depth++) {
    let [budget, last, isPast] = [MAX_PAGER_NODES, 0, false];
    const outer = box;
    const current = find(box, (node) => {
      isPast ||= node === link;
      if (budget-- === 0) return true;
      if (!isPast || node.tag !== TEXT || !/[\p{L}\d]/u.test(node.text.slice(0, 200))) return false;
      const previous = last;
      last = numberIn(node.text.trim()) ?? 0;
      if (previous === 0 || last !== previous + 1) return false;
      return !closestIn(outer, node, isPageLink) || closestIn(outer, node, isMarkedCurrent) !== undefined;
    });
    if (current) return budget >= 0;
    if (textBefore(link, box)) return false;
  }
  return false;
}

const isPageLink = (node: Node): boolean =>
  node.tag === "a" && /^(?!#|javascript:)./.test(attribute(node, "href") ?? "");

const isMarkedCurrent = (node: Node): boolean =>
  CURRENT.test(classesOf(node)) || attribute(node, "aria-current") === "page";

function closestIn(box: Node, start: Node, test: (node: Node) => boolean): Node | undefined {
  const found = closest(start, (node) => node === box || test(node));
  return found === box ? undefined : found;
}

/** The last text with a digit or a word that stands before `link` in `box`. */
function textBefore(link: Node, box: Node): Node | undefined {
  let last: Node | undefined;
  let budget = MAX_PAGER_NODES;
  const end = find(box, (node) => {
    if (node.tag === TEXT && /\d|\p{L}{6}/u.test(node.text.slice(0, 200))) last = node;
    return node === link || budget-- === 0;
  });
  return end === link ? last : undefined;
}

const ELSEWHERE =
  /(?:^|[\s_-])(?:carousel|slider|slideshow|swiper|calendar|related|recommend\w*|chapters?|episodes?)(?:[\s_-]|$)|(?:^|\s)(?:sidebar|widget-area)(?:\s|$)/i;
const RESPONSES = /(?:^|[\s_-])(?:comments?|commentaires|kommentare?|comentarios|reviews|disqus)(?:[\s_-]|$)/i;

/**
 * Whether a link turns the pages of something beside the content. `headline` marks the content: a wrapper around it
 * may be named for anything. Where `isOfResponses`, as in a thread, comments or reviews are the content.
 */
export function isOfAnotherList(link: Node, headline: Node | undefined, isOfResponses: boolean): boolean {
  const around = new Set<Node>();
  for (let at = headline ?? null; at; at = at.parent) around.add(at);
  for (let at: Node | null = link; at && at.tag !== "body" && at.tag !== "main" && !around.has(at); at = at.parent) {
    const names = `${at.id} ${at.className}`.slice(0, 300);
    if (at.tag === "aside" || at.id === "footer" || ELSEWHERE.test(names) || (!isOfResponses && RESPONSES.test(names)))
      return true;
  }
  return false;
}

export const isDisabled = (link: Node): boolean =>
  attribute(link, "aria-disabled") === "true" ||
  [link, link.parent].some((node) => /(?:^|[\s_-])(?:disabled|inactive)(?:\s|$)/.test(classesOf(node)));

/** Whether the nearest box around a pager holds teasers for other pages, and not the article. */
export function followsTeasers(link: Node, headline: Node | undefined): boolean {
  let box = link;
  for (let depth = 0; box.parent && depth < 8 && textLength(box) < 200; depth++) box = box.parent;
  if (headline && closest(headline, (node) => node === box)) return false;
  const isTeaser = (node: Node): boolean =>
    node.tag === "a" && (textLength(node) > 25 || (node.parent !== null && isHeading(node.parent)));
  const paragraphs = findAll(box, (node) => node.tag === "p").filter((node) => textLength(node) > 300);
  return findAll(box, isTeaser).length >= Math.max(3, 2 * paragraphs.length);
}
