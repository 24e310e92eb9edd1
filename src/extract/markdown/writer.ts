import { inlineMarkdown, inlineText } from "./inline.js";
import { Line, type Run } from "./line.js";
import { Output } from "./output.js";

/** Paragraphs in, text out: to the document, or onto the single line of a heading or a cell. */
export class Writer {
  readonly isMarkdown: boolean;
  readonly output: Output;
  readonly line = new Line();
  /** Set while a heading or a cell is being gathered. */
  oneLineOf: "heading" | "cell" | undefined;
  private owesRule = false;

  constructor(isMarkdown: boolean, maxLength: number) {
    this.isMarkdown = isMarkdown;
    this.output = new Output(maxLength);
  }

  endParagraph(): void {
    if (this.line.runs.length === 0) return;
    if (this.oneLineOf) this.breakLine();
    else this.writeBlock(this.format(this.line.take(), this.isMarkdown ? "  \n" : "\n", true));
  }

  /** Two line breaks in a row are how many pages end a paragraph. */
  breakLine(): void {
    if (this.oneLineOf === "heading") this.line.addSpace();
    else if (!this.line.endsInBreak) this.line.addBreak();
    else if (!this.oneLineOf) this.endParagraph();
  }

  /** A rule is written only between two blocks. */
  addRule(): void {
    this.endParagraph();
    this.owesRule = this.isMarkdown && !this.oneLineOf && this.output.depth === 0 && this.output.length > 0;
  }

  writeBlock(block: string, isTight = false): void {
    if (this.owesRule && this.output.depth === 0) {
      const { pendingIds } = this.output;
      this.output.pendingIds = [];
      this.output.write("---");
      this.output.pendingIds = pendingIds;
    }
    this.output.write(block, isTight);
    this.owesRule = false;
  }

  /** Ends the heading or cell that was being gathered, and returns it. */
  takeOneLine(): string {
    const runs = this.line.take();
    // Parsers disagree on a backslash before a pipe in a cell's code, and some end the cell there.
    for (const run of this.oneLineOf === "cell" ? runs : []) {
      if (run.kind === "code" && run.text.includes("\\|")) run.kind = "text";
    }
    this.oneLineOf = undefined;
    return this.format(runs, this.isMarkdown ? "<br>" : " ", false);
  }

  private format(runs: Run[], lineBreak: string, startsLines: boolean): string {
    return this.isMarkdown ? inlineMarkdown(runs, lineBreak, startsLines) : inlineText(runs, lineBreak);
  }
}
