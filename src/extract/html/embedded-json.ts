import { paragraphsOf } from "./json-ld.js";
import { firstParagraph, proseLengthOf } from "./prose.js";
import { readFlight } from "./react-flight.js";
import { hasMarkup, isObject, type Json, richText } from "./rich-text.js";
import { parseJson, statesIn, stringPropertiesOf } from "./script-state.js";
import { comparable } from "./title.js";
import { createElement, find, Node, TEXT, textLength, textOf } from "./tree.js";

const MIN_ARTICLE_LENGTH = 250;
const MAX_DEPTH = 24;
/** Each is turned into elements to be measured. */
const MAX_CANDIDATES = 200;

const BODY_KEY =
  /^(?:article|post|story|full|main|page|raw|rendered)?_?(?:body|content|html|markdown|text|rich_?text|blocks)_?(?:html|text|markdown|raw|json|blocks|elements)?$/i;
const WORK_KEY = /post|article|story|entry|blog|news|guide|doc|page/i;
/** Under these keys a record keeps parts of itself. */
const PART_KEY = /^(?:fields|attributes|data|props|details?|(?:main|page)?_?(?:content|body)|post|article|story)$/i;
const TITLE_KEYS = ["title", "headline", "headlines", "name", "subject"];
const ADDRESS_KEYS = ["slug", "id", "url", "uri", "path", "permalink", "canonical_url"];
/** State also holds the texts of dialogs and of other pages. */
const ASIDE_KEY =
  /i18n|translation|locale|consent|cookie|legal|footer|header|menu|^nav|modal|banner|related|recommend|comment|config|settings/i;

interface Candidate {
  title: string;
  body: Node;
  length: number;
  /** Whether the page's title or address names it. */
  isNamed: boolean;
  /** Whether it has a title, or is kept under a key such as "post". */
  isWork: boolean;
}

export interface PageNames {
  title: string;
  url: string | undefined;
}

/** The article that a shell's scripts would show in `frame`, from the state that it ships for them. */
export function articleInScripts(scripts: readonly string[], frame: Node, page: PageNames): Node | undefined {
  // A paragraph that is shown may be the article's summary. Data that lacks it is not what this page was made from.
  const shown = firstParagraph(frame);
  const words = shown && (/[\p{L}\p{M} ]{12,40}/u.exec(textOf(shown).trim())?.[0] ?? textOf(shown));
  const sources = scripts.filter((script) => words === undefined || script.includes(words));
  const flight = readFlight(sources);
  const candidates: Candidate[] = [];
  for (const script of sources.filter(({ length }) => length >= MIN_ARTICLE_LENGTH))
    for (const state of statesIn(script)) collect(state, "", undefined, page, candidates, 0);
  for (const props of flight.props) collect(props, "", undefined, page, candidates, 0);
  return ownArticle(candidates, page) ?? contentOf(flight.elements) ?? ownArticle(looseCandidates(sources, page), page);
}

/** Without the state's structure, only a body that comes after the page's own title, and before any other, is trusted. */
function looseCandidates(scripts: readonly string[], page: PageNames): Candidate[] {
  const found: Candidate[] = [];
  for (const script of scripts) {
    let title = "";
    for (const [key, value] of stringPropertiesOf(script)) {
      if (key === "title" || key === "headline") title = value;
      else if (title !== "" && value.length >= MIN_ARTICLE_LENGTH && hasMarkup(value) && BODY_KEY.test(key)) {
        collect({ title, [key]: value }, "", undefined, page, found, 0);
        title = "";
      }
    }
  }
  return found.filter(({ isNamed }) => isNamed);
}

function contentOf(elements: readonly Node[]): Node | undefined {
  const marksContent = ({ tag }: Node): boolean => tag === "main" || tag === "article" || tag === "h1";
  const parts = elements.filter(
    (root) => (marksContent(root) || find(root, marksContent)) && proseLengthOf(root) >= MIN_ARTICLE_LENGTH,
  );
  return parts.length > 0 ? createElement("div", true, parts) : undefined;
}

function ownArticle(candidates: readonly Candidate[], page: PageNames): Node | undefined {
  const articles = candidates.filter(({ length }) => length >= MIN_ARTICLE_LENGTH).sort((a, b) => b.length - a.length);
  // Of several that the page does not name, none is more its own than the others.
  const [only] = new Set(articles.map(({ title }) => title)).size === 1 ? articles : [];
  const article = articles.find(({ isNamed }) => isNamed) ?? (only?.isWork ? only : undefined);
  if (!article) return undefined;
  const title = article.title || page.title;
  const hasHeading = title === "" || find(article.body, (node) => node.tag === "h1");
  const heading = hasHeading ? [] : [createElement("h1", true, [new Node(TEXT, title)])];
  return createElement("article", true, [...heading, article.body]);
}

/** `name` is the key of the value, and `owner` the nearest object around the value that has a title. */
function collect(
  value: unknown,
  name: string,
  owner: Json | undefined,
  page: PageNames,
  found: Candidate[],
  depth: number,
): void {
  if (depth > MAX_DEPTH) return;
  if (Array.isArray(value)) for (const item of value) collect(item, name, owner, page, found, depth + 1);
  if (!isObject(value)) return;
  const record = titleOf(value) === "" ? owner : value;
  for (const [key, inner] of Object.entries(value)) {
    if (found.length === MAX_CANDIDATES || (key.length < 30 && ASIDE_KEY.test(key))) continue;
    const body = BODY_KEY.test(key) ? bodyOf(inner) : undefined;
    const length = body ? textLength(body) : 0;
    if (body && length >= MIN_ARTICLE_LENGTH)
      found.push({
        title: titleOf(record),
        body,
        length,
        isNamed: isNamedBy(record ?? value, page),
        isWork: titleOf(value) !== "" || WORK_KEY.test(`${name} ${key}`),
      });
    // The items of a list are records of their own, and so are a record's dialogs and promotions.
    else collect(inner, key, !Array.isArray(inner) && PART_KEY.test(key) ? record : undefined, page, found, depth + 1);
  }
}

function bodyOf(value: unknown): Node | undefined {
  const written = isObject(value) ? (value.rendered ?? value.html ?? value) : value;
  if (typeof written !== "string") return richText(written);
  if (written.length < MIN_ARTICLE_LENGTH) return undefined;
  if (/^\s*[[{]\s*["{]/.test(written)) return richText(parseJson(written));
  // Compiled code and styles are also kept under such keys.
  if (/^[^<]{0,200}(?:function\s*\w*\(|=>|\{[\w-]+:)/.test(written) || !/[ 。，]/.test(written)) return undefined;
  return createElement("div", true, paragraphsOf(written));
}

function titleOf(record: Json | undefined): string {
  for (const key of TITLE_KEYS) {
    const value = record?.[key] ?? (isObject(record?.frontmatter) ? record.frontmatter[key] : undefined);
    const title = isObject(value) ? (value.rendered ?? value.basic) : value;
    if (typeof title === "string" && title.length < 300) return title.trim();
  }
  return "";
}

function isNamedBy(record: Json, page: PageNames): boolean {
  const [own, shown] = [comparable(titleOf(record)), comparable(page.title)];
  if (own.length >= 4 && (own === shown || (own.length >= 12 && shown.includes(own)))) return true;
  const slug = lastSegment(URL.parse(page.url ?? "")?.pathname ?? "");
  return (
    slug !== "" &&
    ADDRESS_KEYS.some(
      (key) => /^(?:string|number)$/.test(typeof record[key]) && lastSegment(String(record[key])) === slug,
    )
  );
}

const lastSegment = (path: string): string => path.slice(-300).split("/").findLast(Boolean) ?? "";
