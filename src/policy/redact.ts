import { countWhile } from "../core/sorted.js";
import { escapeRegExp } from "../core/text.js";
import { type Span, viewsOf } from "./views.js";

export interface Pattern {
  /** From which a worker thread can compile it again. A string is in RE2's syntax. */
  readonly source: string | RegExp;
  test(text: string): boolean;
  /** The matches, in order. */
  find(text: string): Iterable<Span>;
}

export interface Redaction {
  readonly pattern: Pattern;
  readonly replacement: string;
}

interface Redacted {
  readonly text: string;
  /** Where an offset of the original text now lies. */
  moved(offset: number): number;
}

export const DEFAULT_REPLACEMENT = "[REDACTED]";

/** For our own patterns and a hook's, where a string stands for itself. Those of the config file go through RE2. */
export function patternOf(given: string | RegExp): Pattern {
  const source =
    typeof given === "string"
      ? new RegExp(escapeRegExp(given), "g")
      : new RegExp(given.source, `${given.flags.replace(/[gy]/g, "")}g`);
  return {
    source,
    test: (text) => text.search(source) >= 0,
    *find(text) {
      for (const match of text.matchAll(source)) yield [match.index, match.index + match[0].length];
    },
  };
}

interface Edit {
  readonly start: number;
  end: number;
  readonly replacement: string;
}

/** Edits that overlap become one, with the replacement of the first. */
function merged(edits: Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.sort((a, b) => a.start - b.start)) {
    const last = kept.at(-1);
    if (last && edit.start < last.end) last.end = Math.max(last.end, edit.end);
    else kept.push(edit);
  }
  return kept;
}

function editsFor(source: string, redactions: readonly Redaction[], checkTime: () => void): Edit[] {
  let edits: Edit[] = [];
  for (const view of redactions.length > 0 ? viewsOf(source) : []) {
    for (const { pattern, replacement } of redactions) {
      checkTime();
      let spell: ReturnType<typeof view.spelling> | undefined;
      for (const [start, end] of pattern.find(view.text)) {
        checkTime();
        if (end === start) continue;
        spell ??= view.spelling();
        edits.push({ start: spell(start)[0], end: spell(end - 1)[1], replacement });
      }
      if (spell) edits = merged(edits);
    }
  }
  return edits;
}

/** Replaces every match, those that markup or escapes interrupt included. `checkTime` may throw to give up. */
export function redact(source: string, redactions: readonly Redaction[], checkTime = (): void => {}): Redacted {
  const edits = editsFor(source, redactions, checkTime);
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
