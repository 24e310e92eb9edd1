import { dropInvisible } from "../html/invisible.js";
import { GAP } from "../html/tree.js";

export const BOLD = 1;
export const ITALIC = 2;
export const STRUCK = 4;

export interface Link {
  url: string;
  /** Whether any text has been given this link. */
  isUsed: boolean;
  /** A link that wraps several blocks is written once. */
  isWritten: boolean;
  /** Whether it wraps blocks, so that its picture stands apart from its text. */
  isCard: boolean;
}

/** A stretch of a paragraph with one look. "markup" is already Markdown; "break" is a line break. */
export interface Run {
  kind: "text" | "code" | "markup" | "break";
  text: string;
  marks: number;
  link: Link | undefined;
  /** Whether a space stands between this run and the one before. Runs neither start nor end with one. */
  spaced: boolean;
}

/** Passes all text but plain words with single spaces. */
const UNUSUAL = /[^ -~\xa1-\xac\xae-\u034e\u0370-\u058f\u2010-\u2027]| {2}/;
/** Private-use characters are the glyphs of icon fonts. */
const SPACES =
  /(?:[\t\n\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\ue000-\uf8ff]| (?=[\s\ue000-\uf8ff]))[ \t\n\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\ue000-\uf8ff]*/g;
/** Chinese and Japanese have no spaces, so a line of the source may end anywhere. */
const WRAPPED_IDEOGRAPHS = /([\u3001-\u9fff\uff01-\uff60])\n[ \t]*(?=[\u3001-\u9fff\uff01-\uff60])/g;

function tidy(written: string, before: string): string {
  const visible = dropInvisible(written, before.length > 40 ? before.slice(-40) : before);
  return (visible.includes("\n") ? visible.replace(WRAPPED_IDEOGRAPHS, "$1") : visible).replace(SPACES, " ");
}

/** Gathers the inline content of one paragraph, with white space collapsed as a browser does. */
export class Line {
  runs: Run[] = [];
  marks = 0;
  link: Link | undefined;
  /** The end of the text added. */
  tail = "";
  /** Set between two elements that touch. */
  atSeam = false;
  /** The label of a list item, written before its first text. */
  prefix = "";
  private owesSpace = false;
  private owesGap = false;

  add(kind: Run["kind"], written: string): void {
    if (written === GAP) this.owesGap = true;
    if (written === GAP || written === "") return;
    const collapsed = UNUSUAL.test(written) ? tidy(written, this.tail) : written;
    const text = collapsed.trim();
    if (text.length < collapsed.length && collapsed[0] !== text[0]) this.owesSpace = true;
    if (text === "") return;
    if (this.prefix !== "") this.addPrefix();
    const last = this.runs.at(-1);
    const startsLine = last === undefined || last.kind === "break";
    const spaced =
      !startsLine &&
      (this.owesSpace ||
        (this.owesGap && !/^[.,;:!?)\]](?![\p{L}\d])/u.test(text)) ||
        (this.atSeam && kind === "text" && looksGlued(this.tail, text)));
    const link = this.link?.isWritten ? undefined : this.link;
    if (link) link.isUsed = true;
    // Text is joined before it is escaped, so that markup cannot be pieced together from several elements.
    if (
      last?.kind === kind &&
      kind !== "markup" &&
      last.marks === this.marks &&
      last.link === link &&
      !(kind === "code" && spaced && this.atSeam)
    ) {
      last.text += spaced ? ` ${text}` : text;
    } else this.runs.push({ kind, text, marks: this.marks, link, spaced });
    this.owesSpace = collapsed.charCodeAt(collapsed.length - 1) !== text.charCodeAt(text.length - 1);
    this.owesGap = false;
    this.atSeam = false;
    this.tail = spaced || text.length > 8 ? text : this.tail.slice(-8) + text;
  }

  private addPrefix(): void {
    this.runs.push({ kind: "text", text: this.prefix.trimEnd(), marks: 0, link: undefined, spaced: false });
    this.prefix = "";
    this.owesSpace = true;
  }

  /** Parts what comes next from the text before it, unless it is that text's punctuation. */
  addSpace(): void {
    this.owesGap = true;
  }

  addBreak(): void {
    if (this.runs.length > 0) this.runs.push({ kind: "break", text: "", marks: 0, link: undefined, spaced: false });
    this.tail = "";
  }

  get endsInBreak(): boolean {
    return this.runs.at(-1)?.kind === "break";
  }

  /** Whether what comes next would touch the text before it. */
  get isInWord(): boolean {
    return this.tail !== "" && !this.owesSpace && !this.owesGap;
  }

  take(): Run[] {
    while (this.endsInBreak) this.runs.pop();
    const { runs } = this;
    if (this.link && runs.at(-1)?.link === this.link) this.link.isWritten = true;
    this.runs = [];
    this.tail = "";
    return runs;
  }
}

/**
 * A style sheet that we do not have often sets touching elements apart: `<span>Price</span><span>$20</span>`. They are
 * taken for two words where one word would hardly go on so, and for one otherwise: `<b>un</b><i>usual</i>`.
 */
function looksGlued(left: string, right: string): boolean {
  const seam = `${left.slice(-2).padStart(2)}${right.slice(0, 2)}`;
  return /^(?:.[\p{Ll}\d.,:;!?)%]\p{Lu}|\p{Lu}{2}\p{Lu}\p{Ll}|\p{L}[\p{Ll}:]\(?\d|.[\p{Ll}\d:][$€£¥]\d|\p{L}:\p{L}|\d\)\d)/u.test(
    seam,
  );
}
