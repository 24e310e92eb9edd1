import { dropInvisible } from "../unseen-characters.js";

/** What we use of PDF.js's text content. */
interface TextContent {
  items: ({ str: string; transform: number[]; width: number; fontName: string } | { type: string })[];
  styles: Record<string, { fontFamily: string }>;
}

/** Measured in points, along and across the direction of writing. `y` grows up the page. */
export interface Line {
  text: string;
  left: number;
  right: number;
  y: number;
  /** The font size of its longest run. */
  size: number;
  monospace: boolean;
  /** It has gaps far wider than a space, as a table row does. */
  hasColumns: boolean;
}

interface Run extends Omit<Line, "hasColumns"> {
  afterSpace: boolean;
}

/** In font sizes. */
const WORD_GAP = 0.15;
const COLUMN_GAP = 1.5;
const MAX_CODE_GAP_CHARS = 80;

/** TeX draws an accent and its letter apart. */
const COMBINING: Record<string, string> = {
  "¨": "\u0308",
  "´": "\u0301",
  ˆ: "\u0302",
  "˜": "\u0303",
  ˇ: "\u030c",
  "˚": "\u030a",
  "¸": "\u0327",
};

/** A page's lines in the order they were drawn, which is nearly always the order to read them in. */
export function linesOf({ items, styles }: TextContent): Line[] {
  const rows: Run[][] = [];
  let afterSpace = false;
  for (const item of items) {
    if (!("str" in item)) continue;
    if (item.str.trim() === "") {
      afterSpace ||= item.str !== "";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform;
    const scale = Math.hypot(a, b) || 1;
    const left = (x * a + y * b) / scale;
    const run: Run = {
      text: item.str,
      left,
      right: left + item.width,
      y: (y * a - x * b) / scale,
      size: Math.hypot(c, d) || 1,
      monospace: styles[item.fontName]?.fontFamily === "monospace" && !/[\u2e80-\ud7af]/.test(item.str),
      afterSpace,
    };
    afterSpace = false;
    const previous = rows.at(-1)?.at(-1);
    if (previous && Math.abs(run.y - previous.y) < 0.65 * Math.max(run.size, previous.size)) rows.at(-1)?.push(run);
    else rows.push([run]);
  }
  return rows.map(joinRuns).filter(({ text }) => text !== "");
}

function joinRuns(runs: Run[]): Line {
  const longest = runs.reduce((best, run) => (run.text.length > best.text.length ? run : best));
  const monospace = runs.every((run) => run.monospace);
  const line: Line = { ...longest, text: "", monospace, hasColumns: false };
  const characterWidth = (longest.right - longest.left) / longest.text.length || longest.size;
  let previous: Run | undefined;
  for (const run of runs) {
    const gap = previous ? Math.max(run.left - previous.right, previous.left - run.right) : 0;
    if (monospace && gap > characterWidth) {
      line.text += " ".repeat(Math.min(MAX_CODE_GAP_CHARS, Math.round(gap / characterWidth)));
    } else if (gap > COLUMN_GAP * line.size) {
      line.text += "  ";
      line.hasColumns = true;
    } else if (previous && (run.afterSpace || gap > WORD_GAP * line.size)) {
      line.text += " ";
    } else if (previous && /\d$/.test(previous.text) && /^[\d−-]/.test(run.text) && isRaised(run, previous)) {
      // Or ten to the sixth would read as 106.
      line.text += "^";
    }
    line.text += run.text;
    line.left = Math.min(line.left, run.left);
    line.right = Math.max(line.right, run.right);
    previous = run;
  }
  line.text = dropInvisible(line.text.replace(/(?<=\p{L})\u00ad$/u, "-"))
    .replace(/\p{Cc}/gu, "")
    .replace(/([¨´ˆ˜ˇ˚¸])(\p{L})/gu, (pair, accent: string, letter: string) => {
      const composed = `${letter === "ı" ? "i" : letter}${COMBINING[accent]}`.normalize();
      return composed.length === 1 && !monospace ? composed : pair;
    })
    .trim();
  return line;
}

function isRaised(run: Run, previous: Run): boolean {
  return run.size < previous.size && run.y - previous.y > 0.2 * previous.size;
}
