/** An address taken apart into what it shows and which page of that it asks for. */
export interface PageAddress {
  url: URL;
  /** Without its page marker, its extension and its last slash. */
  path: string;
  /** Without its page marker and without what only tracks a visit. */
  query: Map<string, string>;
  /** A page's number, a count of entries to skip, or an opaque place in a list. */
  marker?: { kind: "page" | "offset" | "cursor"; value: string };
}

export const MAX_ADDRESS_LENGTH = 2048;

const PAGE = "page|seite|pagina|strona|strana|stranica|sayfa|sida|oldal|halaman|trang|pag|pg";
const PAGE_KEY = new RegExp(
  String.raw`(?:^|(?<!per|comments?|reviews?)[\W_]|^cur(?:rent)?|^num)(?:${PAGE})(?:d|n|[_-]?(?:no|nr|num|number|index)|n_\d|\]|\[number\])?$|^(?:p|pn|pi|_pgn)$`,
  "i",
);
const OFFSET_KEY = /^(?:start(?:at|_?index|row)?|limitstart|offset|skip|from|st)$|\[offset\]$/i;
const CURSOR_KEY = /^(?:after|before|cursor|next|continue|pagefrom|updated-max|max_id|(?:next_?)?page_?token)$/i;
const TRACKING_KEY = /^(?:utm_.*|s|sid|.*sess(?:ion)?_?id|ref_?|.*clid|srsltid)$/i;
const PAGE_IN_PATH = new RegExp(
  String.raw`(?:[/_,.-](?:${PAGE})[/_,:=-]?|[/_-]p)(\d{1,5})(?=(?:\.[a-z]{3,5}|/)?$)|/(?:${PAGE})[/-](\d{1,4})(?=/[a-z]+/)`,
  "i",
);

/** Passes every address that has a marker, and few others, without parsing it. */
export const MAY_HAVE_MARKER = new RegExp(
  String.raw`(?:${PAGE})[\w%[\]]{0,12}[/_,:=-]?\d|[/_?&;-](?:p|pn|pi)=?\d|(?:start\w{0,6}|offset\W{0,3}|skip|from|st|after|before|cursor|next|continue|max|max_id|token)=`,
  "i",
);

export function pageAddressOf(url: URL): PageAddress {
  let marker: PageAddress["marker"];
  const query = new Map<string, string>();
  // Some forums put the whole path after the question mark, or part their parameters with semicolons.
  const isRouted = /^\?[\w-]*\/[^=]*(?:&|$)/.test(url.search);
  const [route = "", ...rest] = url.search.split("&");
  for (const [key, value] of new URLSearchParams((isRouted ? rest.join("&") : url.search).replaceAll(";", "&"))) {
    // Drupal numbers the pages of an article in a second place: page=0,1.
    const number = /^(?:0,)?(\d{1,6})$/.exec(value)?.[1];
    if (number && PAGE_KEY.test(key) && !(marker && key === "p")) marker = { kind: "page", value: number };
    else if (number && OFFSET_KEY.test(key)) marker ??= { kind: "offset", value: number };
    else if (value && (CURSOR_KEY.test(key) || key === "offset")) marker ??= { kind: "cursor", value };
    else if (value && !(TRACKING_KEY.test(key) && (key !== "s" || /^[\da-f]{32}$/.test(value)))) query.set(key, value);
  }
  let path = (url.pathname + (isRouted ? route : "")).toLowerCase();
  const inPath = marker ? null : PAGE_IN_PATH.exec(path);
  if (inPath) {
    marker = { kind: "page", value: (inPath[1] ?? inPath[2]) as string };
    path = path.slice(0, inPath.index) + path.slice(inPath.index + inPath[0].length);
  }
  path = path.replace(/(?:\/index)?(?:\.(?:s?html?|php|aspx?|jsp))?\/?$/, "");
  return { url, path, query, ...(marker && { marker }) };
}

/** Whether two addresses differ in nothing but the page, and in settings that only one of them spells out. */
export function isSamePlace(here: PageAddress, there: PageAddress): boolean {
  if (here.path !== there.path) return false;
  const shared = [...here.query].filter(([key]) => there.query.has(key));
  const dropsId = [...here.query].some(([key, value]) => !there.query.has(key) && /^\d{2,9}$/.test(value));
  return shared.every(([key, value]) => there.query.get(key) === value) && (!dropsId || shared.length > 0);
}

export interface NumberStep {
  /** 0 if the number was added. */
  from: number;
  to: number;
  /** The word or the id that stands before it. */
  stem: string;
}

/** What is counted in /chapter/2 or ?day=3 is not pages. */
const NO_PAGES =
  /^(?:ch|chap|(?:chapter|section|part|lesson|step|episode|issue|comic|post|product|item|photo|image|slide)s?|day|week|month|year|id|size|v|version)$/i;

/** Where two addresses differ only by a number that is added or raised, as in /story/2, story_3.html and topic=58.20. */
export function numberStep(here: PageAddress, there: PageAddress): NumberStep | undefined {
  let [from, to] = [tokensOf(here), tokensOf(there)];
  const start = to.findIndex((token, i) => token !== from[i]);
  if (start < 0) return undefined;
  const stem = to[start - 1] ?? "";
  [from, to] = [from.slice(start), to.slice(start)];
  while (from.length > 0 && from.at(-1) === to.at(-1)) for (const tokens of [from, to]) tokens.pop();
  const isAdded = from.length === 0 && to.length <= 2;
  if ((!isAdded && (from.length !== 1 || to.length !== 1)) || NO_PAGES.test(to.at(-2) ?? stem)) return undefined;
  const step = { from: Number(from[0] ?? 0), to: Number(to.at(-1)), stem };
  return step.to > step.from && step.to < 1e6 ? step : undefined;
}

function tokensOf({ path, query, marker }: PageAddress): string[] {
  return `${path} ${[...query].sort().join()} ${marker?.value ?? ""}`.match(/[a-z]+|\d+/gi) ?? [];
}
