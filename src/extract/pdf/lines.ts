import { dropInvisible } from "../html/invisible.js";

/** What we use of PDF.js's text content. */
interface TextContent {
  items: (TextItem | { type: string })[];
  styles: Record<string, { fontFamily: string }>;
}

interface TextItem {
  str: string;
  transform: number[];
  width: number;
  fontName: string;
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
  const textItems = items.filter((item) => "str" in item);
  const evenFonts = fontsOfEvenPitch(textItems);
  const rows: Run[][] = [];
  let afterSpace = false;
  for (const item of textItems) {
    if (item.str.trim() === "") {
      afterSpace ||= item.str !== "";
      continue;
    }
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform;
    const scale = Math.hypot(a, b) || 1;
    const left = (x * a + y * b) / scale;
    const monospace = styles[item.fontName]?.fontFamily === "monospace" || evenFonts.has(item.fontName);
    const run: Run = {
      text: item.str,
      left,
      right: left + item.width,
      y: (y * a - x * b) / scale,
      size: Math.hypot(c, d) || 1,
      // Chinese, Japanese and Korean fonts are all of one width.
      monospace: monospace && !/[\u2e80-\ud7af]/.test(item.str),
      afterSpace,
    };
    afterSpace = false;
    const previous = rows.at(-1)?.at(-1);
    if (previous && sharesLine(run, previous)) rows.at(-1)?.push(run);
    else rows.push([run]);
  }
  return rows.map(joinRuns).filter(({ text }) => text !== "");
}

/** Superscripts and subscripts leave the baseline too, but do not return to the margin. */
function sharesLine(run: Run, previous: Run): boolean {
  const size = Math.max(run.size, previous.size);
  const goesBack = run.left < previous.right - 2 * size;
  return Math.abs(run.y - previous.y) < (goesBack ? 0.3 : 0.65) * size;
}

/** Many fixed-width fonts are not declared so, but their words give them away. */
function fontsOfEvenPitch(items: TextItem[]): Set<string> {
  const pitches = new Map<string, Map<string, number>>();
  for (const { str, width, transform, fontName } of items) {
    if (!/[a-z]{2}/.test(str)) continue;
    const pitch = width / str.length / Math.hypot(transform[0] ?? 1, transform[1] ?? 0);
    pitches.set(fontName, (pitches.get(fontName) ?? new Map<string, number>()).set(str, pitch));
  }
  const even = new Set<string>();
  for (const [font, byText] of pitches) {
    const sorted = [...byText.values()].sort((a, b) => a - b);
    const median = sorted[sorted.length >> 1] ?? 0;
    const alike = sorted.filter((pitch) => Math.abs(pitch - median) < 0.001).length;
    if (median >= 0.5 && alike >= Math.max(3, 0.7 * sorted.length)) even.add(font);
  }
  return even;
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
    // Manual pages set the dashes of options as minus signs, which no shell accepts.
    .replace(/−{1,2}(?=[A-Za-z])/g, (dashes) => "-".repeat(dashes.length))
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
