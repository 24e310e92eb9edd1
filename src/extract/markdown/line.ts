import { dropInvisible } from "../html/invisible.js";

export const BOLD = 1;
export const ITALIC = 2;
export const STRUCK = 4;

export interface Link {
  url: string;
  /** A link that wraps several blocks is written once. */
  isWritten: boolean;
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

const UNTIDY = /[\t\n\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f]| {2}/;
const SPACES = /[ \t\n\f\r\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f]+/g;

/** Gathers the inline content of one paragraph, with white space collapsed as a browser does. */
export class Line {
  runs: Run[] = [];
  marks = 0;
  link: Link | undefined;
  /** The last piece of text added. */
  tail = "";
  /** Set between two elements that touch. */
  atSeam = false;
  /** The tag of the element before the seam. */
  lastElement = "";
  private owesSpace = false;

  add(kind: Run["kind"], written: string): void {
    const visible = dropInvisible(written, this.tail.length > 40 ? this.tail.slice(-40) : this.tail);
    const collapsed = UNTIDY.test(visible) ? visible.replace(SPACES, " ") : visible;
    const text = collapsed.trim();
    if (text.length < collapsed.length && collapsed[0] !== text[0]) this.owesSpace = true;
    if (text === "") return;
    const last = this.runs.at(-1);
    const startsLine = last === undefined || last.kind === "break";
    const spaced = !startsLine && (this.owesSpace || (this.atSeam && kind === "text" && looksGlued(this.tail, text)));
    const link = this.link?.isWritten ? undefined : this.link;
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
    this.owesSpace = !collapsed.endsWith(text);
    this.atSeam = false;
    this.tail = text;
  }

  addSpace(): void {
    this.owesSpace = true;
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
    return this.tail !== "" && !this.owesSpace;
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
  return /^(?:.[\p{Ll}\d.,:;!?)%]\p{Lu}|\p{Lu}{2}\p{Lu}\p{Ll}|\p{L}[\p{Ll}:][\d(]|.[\p{Ll}\d:][$€£¥]\d|\p{L}:\p{L})/u.test(
    seam,
  );
}
