// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job
// biome-ignore-all lint/suspicious/noMisleadingCharacterClass: joiners and selectors are matched on their own

/** A quick test by UTF-16 unit, which passes nearly all text. */
const SUSPECT =
  /[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\ud82f\ud834\udb40-\udb43]/;
const INVISIBLE_RUN = /[\p{Default_Ignorable_Code_Point}\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ufff9-\ufffb]+/gu;

const RIGHT_TO_LEFT = /[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const DIRECTION_MARKS = /^[\u061c\u200e\u200f\u202a-\u202c\u2066-\u2069]{1,2}$/;
/** Arabic and its neighbours, the Indic scripts, Tibetan, Myanmar, Khmer and Mongolian. */
const JOINING_SCRIPT = /[\u0590-\u0dff\u0f00-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc]/;
/** Thai, Lao, Myanmar and Khmer, which may mark the end of a word with a zero-width space. */
const UNSPACED_SCRIPT = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]/;
const ENDS_IN_EMOJI = /[\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u;
const STARTS_WITH_EMOJI = /^\p{Extended_Pictographic}/u;
/** England, Scotland and Wales: the only flags that are spelled in tag characters. */
const FLAG_TAGS = ["gbeng", "gbsct", "gbwls"].map((code) =>
  String.fromCodePoint(...[...`${code}\x7f`].map((letter) => 0xe0000 + letter.charCodeAt(0))),
);

/**
 * Drops control characters and invisible ones, which can carry text that only a model reads. Those that a script or
 * an emoji needs stay, one at a time and only where they have an effect. `before` is the text that precedes.
 */
export function dropInvisible(text: string, before = ""): string {
  if (!SUSPECT.test(text)) return text;
  const hasRightToLeft = RIGHT_TO_LEFT.test(text) || RIGHT_TO_LEFT.test(before);
  return text.replace(INVISIBLE_RUN, (run: string, at: number) => {
    if (DIRECTION_MARKS.test(run)) return hasRightToLeft ? run : "";
    const left = at === 0 ? before.slice(-2) : text.slice(Math.max(0, at - 2), at);
    return neededPart(run, left, text.slice(at + run.length, at + run.length + 2));
  });
}

function neededPart(run: string, left: string, right: string): string {
  const first = String.fromCodePoint(run.codePointAt(0) as number);
  if (left === "\u{1f3f4}" && FLAG_TAGS.includes(run)) return run;
  if (ENDS_IN_EMOJI.test(left)) {
    if (/^\ufe0f?\u200d$/.test(run) && STARTS_WITH_EMOJI.test(right)) return run;
    return first === "\ufe0f" || first === "\ufe0e" ? first : "";
  }
  if (first === "\u200c" || first === "\u200d") return JOINING_SCRIPT.test(left.slice(-1)) ? first : "";
  if (run !== first) return "";
  if (first === "\ufe0f") return right.startsWith("\u20e3") ? first : "";
  if (first === "\u200b") return UNSPACED_SCRIPT.test(left.slice(-1)) ? first : "";
  if (/[\u180b-\u180f]/.test(first)) return /[\u1820-\u18af]$/.test(left) ? first : "";
  // A selector picks a form of an ideograph. Few ideographs have more than 16, and the rest would carry a byte each.
  if (/[\ufe00-\ufe02\u{e0100}-\u{e010f}]/u.test(first)) return /\p{Script=Han}$/u.test(left) ? first : "";
  return first === "\x0b" || first === "\x85" ? " " : "";
}

/** Makes each run of white space one space. It passes over the single spaces, which are nearly all. */
export const collapseSpaces = (text: string): string => text.replace(/\s{2,}|[^\S ]/g, " ");

/** Text as one line, without invisible characters, cut with an ellipsis if it is longer than `maxLength`. */
export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = collapseSpaces(dropInvisible(text).trim());
  if (line.length <= maxLength) return line;
  // The last word and any number before it go whole: redaction comes later, and would not know half of one.
  let end = maxLength - 1;
  if (line[end] !== " ") while (end > 0 && /[!-~]/.test(line.charAt(end - 1))) end--;
  while (end > 0 && /[\d \ud800-\udbff]/.test(line.charAt(end - 1))) {
    const wordStart = line.lastIndexOf(" ", end - 1) + 1;
    end = /\d/.test(line.charAt(end - 1)) && /^[!-~]+$/.test(line.slice(wordStart, end)) ? wordStart : end - 1;
  }
  return `${line.slice(0, end)}…`;
}
