import { findUrls } from "../extract/urls.js";
import { readMark, searchedMark } from "../tools/marks.js";

/** The URLs of an answer, as it writes them, each once. */
export interface CitationCheck {
  /** The session read the page. */
  read: string[];
  /** The session saw the URL in search results and never read it. */
  searchOnly: string[];
  /** The session neither read the URL nor saw it in search results. */
  unknown: string[];
}

/** Punctuation after a URL is usually the sentence's, but some addresses do end in it: /wiki/Apple_Inc. */
function readingsOf(url: string, following: string): string[] {
  const after = /^[.,;:!?'*_~)\]]*/.exec(following)?.[0] ?? "";
  return Array.from({ length: after.length + 1 }, (_, length) => url + after.slice(0, length));
}

/** `marksAmong` tells which of some marks the session has. */
export async function checkCitations(
  answer: string,
  marksAmong: (marks: string[]) => Promise<ReadonlyMap<string, string>>,
): Promise<CitationCheck> {
  const cited = findUrls(answer).map(({ url, end }) => ({
    url,
    readings: readingsOf(url, answer.slice(end, end + 3)),
  }));
  const marks = await marksAmong(
    cited.flatMap(({ readings }) => [...readings.map(readMark), ...readings.map(searchedMark)]),
  );
  const [read, searchOnly, unknown] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { url, readings } of cited) {
    const asRead = readings.find((reading) => marks.has(readMark(reading)));
    const asSearched = readings.find((reading) => marks.has(searchedMark(reading)));
    if (asRead) read.add(asRead);
    else if (asSearched) searchOnly.add(asSearched);
    else unknown.add(url);
  }
  return { read: [...read], searchOnly: [...searchOnly], unknown: [...unknown] };
}
