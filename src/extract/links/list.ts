import { oneLine } from "../html/invisible.js";
import { destination, escapeText } from "../markdown/escape.js";

export interface FoundLink {
  /** Absolute. */
  readonly url: string;
  readonly text: string;
  /** The heading that it stands under, or "". */
  readonly heading: string;
  /** Of several links to one address, the first with the highest rank is listed. */
  readonly rank: number;
}

export interface LinkList {
  /** Markdown: `- [text](url) — heading`, a line for each address. */
  readonly content: string;
  readonly urls: string[];
  readonly isCut: boolean;
}

const MAX_TEXT_CHARS = 200;
export const MAX_HEADING_CHARS = 60;
/** Each short relative link grows by the length of the page's URL, so a small page could give a huge list. */
const MAX_LIST_CHARS = 10_000_000;

const withoutFragment = (url: string): string => url.split("#", 1)[0] as string;

/** `#/guide` and `#!guide` name pages of an application. Any other fragment of the page itself leads nowhere new. */
function isSamePage(url: string, pageUrl: string): boolean {
  return withoutFragment(url) === pageUrl && !/^#[/!]./.test(url.slice(pageUrl.length));
}

const escaped = (text: string, maxChars: number): string =>
  escapeText(oneLine(text, maxChars), { atLineStart: false, inLink: true, paragraph: undefined });

function lineOf({ url, text, heading }: FoundLink): string {
  const label = text === url ? "" : escaped(text, MAX_TEXT_CHARS);
  const link = label ? `[${label}](${destination(url)})` : `<${destination(url)}>`;
  return `- ${link}${heading && ` — ${escaped(heading, MAX_HEADING_CHARS)}`}`;
}

/** Lists each web address once, in the page's order. */
export function listLinks(links: Iterable<FoundLink>, pageUrl: string): LinkList {
  const page = withoutFragment(pageUrl);
  const best = new Map<string, FoundLink>();
  let chars = 0;
  for (const link of links) {
    const { url, text, heading, rank } = link;
    chars += url.length + Math.min(text.length, MAX_TEXT_CHARS) + heading.length;
    if (chars > MAX_LIST_CHARS) break;
    if (!/^https?:\/\//.test(url) || isSamePage(url, page) || (best.get(url)?.rank ?? -1) >= rank) continue;
    best.delete(url);
    best.set(url, link);
  }
  const content = Array.from(best.values(), lineOf).join("\n");
  return { content, urls: [...best.keys()], isCut: chars > MAX_LIST_CHARS };
}
