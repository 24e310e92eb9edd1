import type { Reading, ReadOptions, Warning } from "../document.js";
import { render } from "../markdown/render.js";
import { NOTICE_CHARS } from "../refresh.js";
import { type Selected, selectContent } from "../select/index.js";
import { loadPage } from "./load.js";
import { nextPageOf } from "./next-page.js";
import { inferredDate } from "./published.js";
import { LinkResolver, refreshOf } from "./urls.js";
import { wallWarnings } from "./walls.js";

const TRUNCATED: Warning = {
  code: "truncated",
  message: "The page is too large to read whole, and its end is missing.",
};

/** No real page comes near this; one that is built to swell, by spans or a long base URL, is cut here. */
const maxOutputLength = (html: string | Buffer): number =>
  Math.min(100_000_000, 1_000_000 + 8 * html.length, 17_000_000 + html.length);

export function readHtml(bytes: Uint8Array, options: ReadOptions): Reading {
  const page = loadPage(bytes, options, { skipsMenus: !options.full && !options.raw });
  const { html, metadata, footnotes } = page;
  const maxLength = maxOutputLength(html);
  const resolver = new LinkResolver(page.base);
  const refresh = refreshOf(page.resources, page.base, page.url, page.proseLength < NOTICE_CHARS);
  // Walls, pagers and dates are judged before selection, which prunes the tree.
  const warnings = wallWarnings(page);
  const nextPage = nextPageOf(page);
  const date = metadata.date ?? inferredDate(page);
  const reading: Reading = {
    content: "",
    syntax: "verbatim",
    anchors: new Map(),
    warnings,
    links: options.skipLinks ? [] : resolver.webLinks(page.hrefs, maxLength),
    ...metadata,
  };
  if (date) reading.date = date;
  if (nextPage) reading.nextPage = nextPage;
  if (refresh) reading.refresh = refresh;
  if (options.raw) return Object.assign(reading, { content: html.toString() });

  const format = options.format ?? "markdown";
  const resolve = (href: string): string => resolver.resolve(href);
  const { root, leftOut, author }: Selected = options.full ? { root: page.body, leftOut: [] } : selectContent(page);
  const { content, anchors, truncated } = render(root, { format, resolve, pageUrl: page.url, footnotes, maxLength });
  if (page.truncated || truncated) warnings.push({ ...TRUNCATED });
  const syntax = format === "markdown" ? "markdown" : "verbatim";
  if (author) reading.author = author;
  if (leftOut.length > 0) reading.leftOut = leftOut;
  return Object.assign(reading, { content, syntax, anchors });
}
