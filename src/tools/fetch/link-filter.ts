// `find` in mode "links". A list is filtered line by line, where a document gives passages with their surroundings.
import type { Job } from "../../core/job.js";
import { clip } from "../../core/text.js";
import type { Passage } from "../../paging/find.js";
import { type Excerpt, MIN_ROOM_CHARS, type Paged } from "./excerpt.js";
import { remarksOn } from "./remarks.js";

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
  /** The words, as they were typed, that no line has. */
  readonly absent: string[];
}

/** Keeps the lines that have the most of the words, in their text, their address or their heading. */
export const FILTER_LINKS: Job<Filter, Filtered> = {
  name: "filter links",
  inlineSize: 64 * 1024,
  async load() {
    const { fold } = await import("../../paging/fold.js");
    return ({ content, words, start, maxChars }) => {
      const typed = Array.from(words.match(/[^\s",]+/g) ?? [], (word) => [fold(word), word] as const);
      const absent = new Map(typed.filter(([folded]) => folded !== "").slice(0, MAX_WORDS));
      const wanted = [...absent.keys()];
      let [matches, most, offset]: [Passage[], number, number] = [[], 1, 0];
      for (const text of content.split("\n")) {
        const line = fold(text).replaceAll("\\", "");
        const found = wanted.filter((word) => line.includes(word));
        for (const word of found) absent.delete(word);
        const count = found.length;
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
      const hasAllWords = most === wanted.length;
      return {
        passages,
        nextStart: rest[fitting]?.start,
        count: matches.length,
        hasAllWords,
        absent: [...absent.values()],
      };
    };
  },
};

export async function matchingLinks(paged: Paged, words: string, room: number): Promise<Excerpt> {
  const { shown, parameters, gate, pool } = paged;
  const list = shown.page.content;
  const filter = (maxChars: number): Promise<Filtered> => {
    const input = { content: list, words, start: parameters.start ?? 0, maxChars };
    return pool.run(FILTER_LINKS, input, { size: list.length }, gate.deadline.signal);
  };
  const first = await filter(room);
  const { count, hasAllWords, absent } = first;
  if (count === 0)
    return {
      data: { content: "", passages: [] },
      status: "Found: no link with these words. Try others, or leave out find.",
      body: "",
    };
  const shared = Math.max(room, MIN_ROOM_CHARS);
  const isSecret = gate.profile.policy.secrets.occurIn(words);
  const remarks = hasAllWords ? "" : remarksOn({ absent, isLoose: true }, shared, isSecret);
  const { passages, nextStart } = remarks ? await filter(Math.min(room, shared - remarks.length)) : first;
  const content = passages.map(({ text }) => text).join("\n");
  const shownHere = passages.length < count ? `, ${passages.length} shown` : "";
  const onward = nextStart ? ` To continue, repeat the call with start=${nextStart}.` : "";
  return {
    data: { content, passages, ...(nextStart && { nextStart }) },
    status: `Found: ${count} ${count === 1 ? "link" : "links"}${shownHere}.${onward}${remarks}`,
    body: content,
  };
}
