// `find` in mode "links". A list is filtered line by line, where a document gives passages with their surroundings.
import type { Job } from "../../core/job.js";
import { clip } from "../../core/text.js";
import type { Passage } from "../../paging/find.js";
import type { Excerpt, Paged } from "./excerpt.js";

const MAX_WORDS = 32;

interface Filter {
  readonly content: string;
  readonly words: string;
  readonly start: number;
  readonly maxChars: number;
}

interface Filtered {
  /** The matching lines from `start` on, as many as fit. */
  readonly passages: Passage[];
  readonly nextStart?: number;
  /** How many lines match in the whole list. */
  readonly count: number;
  readonly hasAllWords: boolean;
}

/** Keeps the lines that have the most of the words, in their text, their address or their heading. */
export const FILTER_LINKS: Job<Filter, Filtered> = {
  name: "filter links",
  inlineSize: 64 * 1024,
  async load() {
    const { fold } = await import("../../paging/fold.js");
    return ({ content, words, start, maxChars }) => {
      const wanted = [...new Set(fold(words).match(/[^\s",]+/g))].slice(0, MAX_WORDS);
      let [matches, most, offset]: [Passage[], number, number] = [[], 1, 0];
      for (const text of content.split("\n")) {
        const line = fold(text).replaceAll("\\", "");
        const count = wanted.filter((word) => line.includes(word)).length;
        if (count > most) [matches, most] = [[], count];
        if (count === most) matches.push({ path: [], start: offset, text });
        offset += text.length + 1;
      }
      const rest = matches.filter((match) => match.start >= start);
      let chars = -1;
      const over = rest.findIndex(({ text }) => {
        chars += text.length + 1;
        return chars > maxChars;
      });
      const fitting = over < 0 ? rest.length : Math.max(over, 1);
      const passages = rest.slice(0, fitting).map((match) => ({ ...match, text: clip(match.text, maxChars) }));
      return { passages, nextStart: rest[fitting]?.start, count: matches.length, hasAllWords: most === wanted.length };
    };
  },
};

export async function matchingLinks(paged: Paged, words: string, room: number): Promise<Excerpt> {
  const { shown, parameters, gate, pool } = paged;
  const input = { content: shown.page.content, words, start: parameters.start ?? 0, maxChars: room };
  const effort = { size: input.content.length };
  const { passages, nextStart, count, hasAllWords } = await pool.run(FILTER_LINKS, input, effort, gate.deadline.signal);
  const content = passages.map(({ text }) => text).join("\n");
  const found = `Found: ${count} ${count === 1 ? "link" : "links"}${hasAllWords ? "" : " with only some of the words"}`;
  const shownHere = passages.length < count ? `, ${passages.length} shown` : "";
  const onward = nextStart ? ` To continue, repeat the call with start=${nextStart}.` : "";
  return {
    data: { content, passages, ...(nextStart && { nextStart }) },
    status:
      count > 0 ? `${found}${shownHere}.${onward}` : "Found: no link with these words. Try others, or leave out find.",
    body: content,
  };
}
