import { countWhile } from "../core/sorted.js";
import { escapeRegExp } from "../core/text.js";
import { type Span, viewsOf } from "./views.js";

/** Finds the stretches of a text that match something. */
export type Finder = (text: string) => Iterable<Span>;

export interface Redaction {
  readonly find: Finder;
  readonly replacement: string;
}

export interface Redacted {
  readonly text: string;
  /** Where an offset of the original text now lies. */
  moved(offset: number): number;
}

export const DEFAULT_REPLACEMENT = "[REDACTED]";

/** For the host program's own patterns. Those of the config file go through RE2. */
export function finderOf(pattern: string | RegExp): Finder {
  const everywhere =
    typeof pattern === "string"
      ? new RegExp(escapeRegExp(pattern), "g")
      : new RegExp(pattern.source, `${pattern.flags.replace(/[gy]/g, "")}g`);
  return function* (text) {
    for (const match of text.matchAll(everywhere)) yield [match.index, match.index + match[0].length];
  };
}

interface Edit {
  start: number;
  end: number;
  replacement: string;
}

function editsFor(source: string, redactions: readonly Redaction[]): Edit[] {
  const found: Edit[] = [];
  for (const view of redactions.length > 0 ? viewsOf(source) : []) {
    for (const { find, replacement } of redactions) {
      for (const span of find(view.text)) {
        if (span[1] === span[0]) continue;
        const [start, end] = view.toSource(span);
        found.push({ start, end, replacement });
      }
    }
  }
  const merged: Edit[] = [];
  for (const edit of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && edit.start < last.end) last.end = Math.max(last.end, edit.end);
    else merged.push(edit);
  }
  return merged;
}

/** Replaces every match, those that markup or escapes interrupt included. */
export function redact(source: string, redactions: readonly Redaction[]): Redacted {
  const edits = editsFor(source, redactions);
  let text = "";
  let position = 0;
  const newEnds = edits.map(({ start, end, replacement }) => {
    text += source.slice(position, start) + replacement;
    position = end;
    return text.length;
  });
  return {
    text: text + source.slice(position),
    moved(offset) {
      const index = countWhile(edits, (edit) => edit.start < offset) - 1;
      return index < 0 ? offset : (newEnds[index] as number) + Math.max(0, offset - (edits[index] as Edit).end);
    },
  };
}
