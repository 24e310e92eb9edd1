import { codeSpan, destination, endAutolink, escapeText } from "./escape.js";
import { BOLD, ITALIC, type Run, STRUCK } from "./line.js";

const PUNCTUATION = /[\p{P}\p{S}\ud800-\udfff]/u;

export function inlineText(runs: readonly Run[], lineBreak: string): string {
  let text = "";
  for (const run of runs) text += run.kind === "break" ? lineBreak : run.spaced ? ` ${run.text}` : run.text;
  return text;
}

/** `startsLines` is false in a heading or a cell, where nothing can be taken for the start of a block. */
export function inlineMarkdown(runs: Run[], lineBreak: string, startsLines: boolean): string {
  const only = runs.length === 1 ? runs[0] : undefined;
  if (only?.kind === "text" && only.marks === 0 && !only.link) {
    return escapeText(only.text, { atLineStart: startsLines, inLink: false, paragraph: only.text });
  }
  if (isDisplayedTex(runs)) {
    const text = inlineText(runs, " ");
    return escapeText(text, { atLineStart: startsLines, inLink: false, paragraph: text });
  }
  return write(withLinksAsMarkup(runs), lineBreak, startsLines, false);
}

/** A blog's editor puts a `br` at each line of a formula, which must be whole to be left unescaped. */
function isDisplayedTex(runs: Run[]): boolean {
  const first = runs[0];
  const last = runs.at(-1);
  if (!first || !last || !/^(?:\$\$|\\\[|\\begin\{)/.test(first.text) || !/(?:\$\$|\\\]|\})$/.test(last.text))
    return false;
  return runs.every((run) => run.kind === "break" || (run.kind === "text" && !run.link));
}

/** Makes each link one run, which has the marks that all its parts share. */
function withLinksAsMarkup(runs: Run[]): Run[] {
  const result: Run[] = [];
  for (let start = 0, end = 1; start < runs.length; start = end++) {
    const first = runs[start] as Run;
    const { link } = first;
    if (!link) {
      result.push(first);
      continue;
    }
    while (runs[end]?.link === link || (runs[end]?.kind === "break" && runs[end + 1]?.link === link)) end++;
    const parts = runs.slice(start, end);
    const marks = parts.reduce((shared, part) => (part.kind === "break" ? shared : shared & part.marks), first.marks);
    const inner = parts.map((part, i) => ({
      kind: part.kind,
      text: part.text,
      marks: part.marks & ~marks,
      link,
      spaced: i > 0 && part.spaced,
    }));
    const isOwnAddress = parts.length === 1 && first.text === link.url && /^https?:[^\s<>|]+$/.test(link.url);
    const text = isOwnAddress
      ? `<${link.url}>`
      : `[${write(inner, " ", false, true).replace(/^\^/, "\\^")}](${destination(link.url)})`;
    result.push({ kind: "markup", text, marks, link: undefined, spaced: first.spaced });
  }
  return result;
}

function write(unsettled: Run[], lineBreak: string, startsLines: boolean, inLink: boolean): string {
  settleMarks(unsettled);
  const runs = joinAlike(unsettled);
  const isPlain = !inLink && runs.length <= 8 && runs.every((run) => run.marks === 0);
  const paragraph = isPlain ? runs.map((run) => run.text).join(" ") : undefined;
  let markdown = "";
  for (const [i, run] of runs.entries()) {
    if (run.kind === "break") {
      markdown += lineBreak;
      continue;
    }
    const before = i > 0 ? runs[i - 1] : undefined;
    const after = runs[i + 1];
    const atLineStart = startsLines && run.marks === 0 && (!before || before.kind === "break");
    let text = run.kind === "code" ? codeSpan(run.text) : run.text;
    if (run.kind === "text") {
      text = escapeText(text, { atLineStart, inLink, paragraph });
      if (!inLink && after && after.kind !== "break" && !after.spaced && !endsWord(after, runs[i + 2]))
        text = endAutolink(text);
      // Beside our own brackets, these would make an image, a link or a definition.
      if (after?.kind === "markup" && !after.spaced && text.endsWith("!")) text = `${text.slice(0, -1)}\\!`;
      if (before?.kind === "markup" && !run.spaced && before.text.startsWith("[^") && /^[(:]/.test(text))
        text = `\\${text}`;
    }
    if (run.spaced) markdown += " ";
    if (run.marks !== (before?.marks ?? 0)) markdown += opener(run.marks);
    markdown += text;
    if (run.marks !== (after?.marks ?? 0)) markdown += closer(run.marks);
  }
  return markdown;
}

const endsWord = (run: Run, next: Run | undefined): boolean =>
  run.kind === "text" && (/^[.,:;!?)]+ /.test(run.text) || (/^[.,:;!?)]+$/.test(run.text) && (next?.spaced ?? true)));

const stars = (marks: number): string => (marks & BOLD ? "**" : "") + (marks & ITALIC ? "*" : "");
const opener = (marks: number): string => (marks & STRUCK ? "~~" : "") + stars(marks);
const closer = (marks: number): string => stars(marks) + (marks & STRUCK ? "~~" : "");

/**
 * Emphasis is written flat, one stretch after another, and only where a parser will see it: `**Note:**text` would show
 * its stars. Striking out changes the meaning, as of an old price, so it gets spaces rather than being dropped.
 */
function settleMarks(runs: Run[]): void {
  for (let start = 0, end = 1; start < runs.length; start = end++) {
    const first = runs[start] as Run;
    const { marks } = first;
    if (marks === 0) continue;
    while (runs[end]?.marks === marks) end++;
    const [before, last, after] = [runs[start - 1], runs[end - 1] as Run, runs[end]];
    const isDoubled = marks & STRUCK && marks !== STRUCK;
    const touchesBefore = before !== undefined && before.kind !== "break" && !first.spaced;
    const touchesAfter = after !== undefined && after.kind !== "break" && !after.spaced;
    // An address may be written between angle brackets, which are signs.
    const opens =
      !touchesBefore ||
      (before.marks === 0 &&
        (endsInSign(before) || !(isDoubled || startsWithSign(first) || /^https?:/.test(first.text))));
    const closes =
      !touchesAfter || startsWithSign(after) || !(isDoubled || endsInSign(last) || last.text.includes("://"));
    if (marks & STRUCK) {
      first.spaced ||= !opens;
      if (after && touchesAfter && !closes) after.spaced = true;
    } else if (!opens || !closes || (end - start === 1 && !/[\p{L}\p{N}]/u.test(first.text))) {
      for (let i = start; i < end; i++) (runs[i] as Run).marks = 0;
    }
  }
}

const startsWithSign = (run: Run): boolean => run.kind !== "text" || PUNCTUATION.test(run.text[0] as string);
const endsInSign = (run: Run): boolean => run.kind !== "text" || PUNCTUATION.test(run.text.at(-1) as string);

function joinAlike(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    const canJoin = run.kind === "text" || (run.kind === "code" && !run.spaced);
    if (canJoin && last?.kind === run.kind && last.marks === run.marks)
      last.text += run.spaced ? ` ${run.text}` : run.text;
    else joined.push(run);
  }
  return joined;
}
