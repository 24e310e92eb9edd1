import type { Warning } from "../document.js";
import { count, runsOf } from "./geometry.js";
import type { PageState, Pages } from "./pages.js";

const MAX_LISTED_RANGES = 10;

export const XFA_FORM: Warning = {
  code: "truncated",
  message: "This PDF is an XFA form, whose content only Adobe's viewer shows. Look for another version.",
};

export function warningsFor({ states, stoppedBy }: Pages, pageCount: number): Warning[] {
  const read = `only ${states.length === 1 ? "page 1" : `pages 1–${states.length}`} of ${pageCount} ${states.length === 1 ? "was" : "were"} read`;
  const about = (state: PageState, what: string): string | false =>
    states.includes(state) && `${what}: ${listOf(states, state)}.`;
  const losses = [
    stoppedBy === "time" &&
      `Time ran out (web.fetch.timeout), and ${read}. Calls with start or find see only that part of the PDF; a call without them reads it anew.`,
    stoppedBy === "size" && `This PDF holds too much text: ${read}.`,
    about("damaged", "Some pages of this PDF are damaged and were left out"),
    about("overfull", "Some pages of this PDF hold too much text, and were read in part"),
    about(
      "undecoded",
      "The fonts of some pages do not say which characters they show, so their text may be wrong or missing",
    ),
  ];
  const noText = withoutText(states);
  return [
    ...(noText ? [{ code: "no_text" as const, message: noText }] : []),
    ...losses.flatMap((message) => (message ? { code: "truncated" as const, message } : [])),
  ];
}

function withoutText(states: PageState[]): string | undefined {
  const [pictures = 0, drawings = 0, blanks = 0] = ["picture", "drawing", "blank"].map((wanted) =>
    count(states, (state) => state === wanted),
  );
  const textless = pictures + drawings;
  if (textless + blanks === states.length || textless > (states.length - blanks) / 2) {
    const which =
      textless + blanks === states.length ? "This PDF has" : `${textless} of this PDF's ${states.length} pages have`;
    if (textless === 0) return "This PDF has no text: its pages are blank. Look for another copy.";
    const why = pictures >= drawings ? "it is probably a scan" : "there are only drawings or pictures";
    return `${which} no text layer: ${why}, and no OCR is done. Look for a text version.`;
  }
  // A picture on the cover is no loss.
  if (!states.includes("picture", 1)) return undefined;
  return `Some pages of this PDF are pictures with no text layer, and no OCR is done: ${listOf(states, "picture")}.`;
}

function listOf(states: PageState[], wanted: PageState): string {
  const numbers = states.flatMap((state, index) => (state === wanted ? index + 1 : []));
  const ranges = runsOf(numbers, (number, previous) => number === previous + 1).map((run) =>
    run.length > 1 ? `${run[0]}–${run.at(-1)}` : run[0],
  );
  return ranges.slice(0, MAX_LISTED_RANGES).join(", ") + (ranges.length > MAX_LISTED_RANGES ? ", …" : "");
}
