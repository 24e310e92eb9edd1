// The work of the gate that grows with the length of a text.
import type { Job } from "../core/job.js";
import { type Pattern, patternOf, redact } from "../policy/redact.js";
import { holdsAnyOf } from "../policy/secrets.js";
import { viewsOf } from "../policy/views.js";

type Sources = readonly Pattern["source"][];

/** A response's texts, with places in the first of them that must move along with their words. */
export interface Texts {
  readonly texts: readonly string[];
  readonly offsets?: Int32Array;
}

const INLINE_CHARS = 64 * 1024;
/** RE2 patterns come from the config alone, so this stays small. */
const compiled = new Map<string, Pattern>();

async function compile(source: Pattern["source"]): Promise<Pattern> {
  if (typeof source !== "string") return patternOf(source);
  const pattern = compiled.get(source) ?? (await import("../config/patterns.js")).compilePattern(source);
  compiled.set(source, pattern);
  return pattern;
}

/** Tells for each pattern whether it matches any view of any of the texts. */
export const MATCH: Job<{ texts: readonly string[]; sources: Sources }, boolean[]> = {
  name: "match",
  inlineSize: INLINE_CHARS,
  load:
    async () =>
    async ({ texts, sources }, checkTime) => {
      const patterns = await Promise.all(sources.map(compile));
      const found = patterns.map(() => false);
      for (const text of texts) {
        for (const view of viewsOf(text)) {
          for (const [index, pattern] of patterns.entries()) {
            checkTime();
            found[index] ||= pattern.test(view.text);
          }
          if (!found.includes(false)) return found;
        }
      }
      return found;
    },
};

/** Gives undefined when nothing changes, which saves sending a large text back. */
export const REDACT: Job<Texts & { sources: Sources; replacements: readonly string[] }, Texts | undefined> = {
  name: "redact",
  inlineSize: INLINE_CHARS,
  load:
    async () =>
    async ({ texts, offsets, sources, replacements }, checkTime) => {
      const patterns = await Promise.all(sources.map(compile));
      const redactions = patterns.map((pattern, index) => ({ pattern, replacement: replacements[index] as string }));
      const redacted = texts.map((text) => redact(text, redactions, checkTime));
      if (redacted.every(({ text }, index) => text === texts[index])) return undefined;
      return { texts: redacted.map(({ text }) => text), offsets: redacted[0] && offsets?.map(redacted[0].moved) };
    },
};

/** It tries some twenty readings of the text, so less is done inline. */
export const SECRETS: Job<{ text: string; skeletons: readonly string[] }, boolean> = {
  name: "secrets",
  inlineSize: INLINE_CHARS / 8,
  load:
    async () =>
    ({ text, skeletons }) =>
      holdsAnyOf(text, skeletons),
};
