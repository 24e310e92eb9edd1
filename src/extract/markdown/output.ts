/** A quote, a list item or a footnote: what its first line starts with, and what its other lines do. */
interface Container {
  marker: string;
  indent: string;
  isStarted: boolean;
  /** Whether it follows the block before it without a blank line. */
  isTight: boolean;
}

/** Deeper quotes and lists are written at this depth, since every line repeats the indentation. */
const MAX_NESTING = 12;

/** Writes blocks one after another inside their containers, in time linear in what is written. */
export class Output {
  readonly anchors = new Map<string, number>();
  /** The fragment identifiers that will lead to the next block. */
  pendingIds: string[] = [];
  length = 0;
  /** Whether something was left out because the output had reached `maxLength`. */
  isFull = false;
  private readonly maxLength: number;
  private readonly pieces: string[] = [];
  private readonly containers: Container[] = [];
  private excessDepth = 0;
  private lastBlockStart = 0;

  constructor(maxLength: number) {
    this.maxLength = maxLength;
  }

  get depth(): number {
    return this.containers.length;
  }

  /** Whether nothing has been written in the innermost container. */
  get isAtItemStart(): boolean {
    return this.containers.at(-1)?.isStarted === false;
  }

  get room(): number {
    return this.maxLength - this.length;
  }

  open(marker: string, indent: string, isTight: boolean): void {
    if (this.containers.length < MAX_NESTING) this.containers.push({ marker, indent, isStarted: false, isTight });
    else this.excessDepth++;
  }

  close(): void {
    if (this.excessDepth > 0) this.excessDepth--;
    else this.containers.pop();
  }

  write(block: string, isTight = false): void {
    if (this.isFull) return;
    let first = "";
    let indent = "";
    let gap: string | undefined;
    for (const container of this.containers) {
      if (!container.isStarted) gap ??= container.isTight ? "\n" : `\n${indent.trimEnd()}\n`;
      first += container.isStarted ? container.indent : container.marker;
      indent += container.indent;
      container.isStarted = true;
    }
    gap ??= isTight ? "\n" : `\n${indent.trimEnd()}\n`;
    if (this.length > 0) this.push(gap);
    this.lastBlockStart = this.length;
    this.placeAnchors();
    if (indent === "" || !block.includes("\n")) this.push(first + block);
    else this.pushIndented(block, first, indent);
  }

  private pushIndented(block: string, first: string, indent: string): void {
    const blank = `\n${indent.trimEnd()}`;
    for (const [i, line] of block.split("\n").entries()) {
      this.push(i === 0 ? first + line : line === "" ? blank : `\n${indent}${line}`);
    }
  }

  private push(text: string): void {
    if (this.isFull) return;
    this.isFull = text.length > this.room;
    const piece = this.isFull ? text.slice(0, this.room).replace(/[\ud800-\udbff]$/, "") : text;
    this.pieces.push(piece);
    this.length += piece.length;
  }

  private placeAnchors(): void {
    if (this.pendingIds.length === 0) return;
    for (const id of this.pendingIds) if (!this.anchors.has(id)) this.anchors.set(id, this.lastBlockStart);
    this.pendingIds = [];
  }

  finish(): string {
    return this.pieces.join("");
  }
}
