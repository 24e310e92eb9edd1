import { unescape as percentDecode } from "node:querystring";
import { findUrls } from "./extract/urls.js";

export { findUrls };

/** The URLs of an answer, as it writes them, each once. */
export interface CitationCheck {
  /** The session read the page. */
  read: string[];
  /** The session saw the URL in search results and never read it. */
  searchOnly: string[];
  /** The session never met the URL. */
  unknown: string[];
}

export function checkCitations(
  answer: string,
  known: { read: Iterable<string>; searched: Iterable<string> },
): CitationCheck {
  const read = new Set(Array.from(known.read, pageKey));
  const searched = new Set(Array.from(known.searched, pageKey));
  const check: CitationCheck = { read: [], searchOnly: [], unknown: [] };
  const seen = new Set<string>();
  for (const { url, end } of findUrls(answer)) {
    // Punctuation after a URL is usually the sentence's, but some addresses do end in it: /wiki/Apple_Inc.
    const after = /^[.,;:!?'*_~)\]]{0,3}/.exec(answer.slice(end, end + 3))?.[0] ?? "";
    const readings = Array.from({ length: after.length + 1 }, (_, length) => url + after.slice(0, length));
    const asRead = readings.find((reading) => read.has(pageKey(reading)));
    const asSearched = readings.find((reading) => searched.has(pageKey(reading)));
    const cited = asRead ?? asSearched ?? url;
    if (seen.has(cited)) continue;
    seen.add(cited);
    if (asRead) check.read.push(cited);
    else if (asSearched) check.searchOnly.push(cited);
    else check.unknown.push(cited);
  }
  return check;
}

/** Equal for spellings of one page: its fragment, a closing slash, escapes and percent-encoding make no difference. */
function pageKey(written: string): string {
  const address = written.replace(/\\(?=[^\w\s]|_)/g, "").replaceAll("&amp;", "&");
  if (!URL.canParse(address)) return address;
  const { protocol, username, password, host, pathname, search } = new URL(address);
  // Decoded piece by piece, so that an encoded separator stays distinct from a real one.
  const path = pathname.replace(/\/$/, "").split("/");
  const query = search.split("&").map((pair) => pair.split("=").map((piece) => percentDecode(piece)));
  return JSON.stringify([protocol, username, password, host, path.map((piece) => percentDecode(piece)), query]);
}
