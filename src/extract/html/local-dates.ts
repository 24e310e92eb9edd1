import { findDate } from "./dates.js";

/** Tried after the page's own language, since older pages often declare none. */
const FALLBACK_LANGUAGES = ["ru", "uk", "pl", "el"];
const MAX_CACHED_LANGUAGES = 50;

const IN_WORDS = /(?<!\d)(\d\d?)[.,]? ?(\p{L}[\p{L}\p{M}]{2,13})[.,]? ?(\d{4})(?!\d)/u;
const MONTH_FIRST = /(?<!\p{L})(\p{L}{3,14})\.? (\d\d?)(?: ?(?:st|nd|rd|th))? ?,? (\d{4})(?!\d)/u;
const YEAR_FIRST = /(?<!\d)(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?)(?!\d)/;
/** Not a part of a longer row of numbers, such as a version or a telephone number. */
const IN_DIGITS = /(?<![\w./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\w|[./-]\d)/;

/**
 * As `findDate`, and also what only the page's language explains: its months' names, and the order of day and month.
 * Years of two digits are read too, so `text` should be a line that is expected to hold a date.
 */
export function findLocalDate(text: string, language = ""): string | undefined {
  const dateOf = (year = "", month: unknown = 0, day = ""): string | undefined => findDate(`${year}-${month}-${day}`);
  let match = YEAR_FIRST.exec(text);
  if (match) return dateOf(match[1], match[2], match[3]);
  const plain = findDate(text);
  if (plain) return plain;
  match = IN_WORDS.exec(text);
  if (match) return dateOf(match[3], monthNamed(match[2], language), match[1]);
  match = MONTH_FIRST.exec(text);
  if (match) return dateOf(match[3], monthNamed(match[1], language), match[2]);
  match = IN_DIGITS.exec(text);
  if (!match) return undefined;
  const [, first = "", separator, second = "", written = ""] = match;
  // 3.2.10 is a version, and 12-10-18 may as well begin with its year.
  if (written.length === 2 && (separator === "-" || (separator === "." && first.length + second.length < 3)))
    return undefined;
  const year = written.length === 4 ? written : `${written < "70" ? 20 : 19}${written}`;
  const isDayFirst = separator === "." || Number(first) > 12 || (Number(second) <= 12 && writesDayFirst(language));
  if (isDayFirst || first === second) return dateOf(year, second, first);
  return Number(second) > 12 ? dateOf(year, first, second) : undefined;
}

/** "en-US" is the default of many publishing systems all over the world, so it does not prove the opposite. */
const writesDayFirst = (language: string): boolean =>
  /^(?:en-(?:gb|au|nz|ie|in)|de|fr(?!-ca)|es(?!-us)|it|pt|nl|ca|pl|cs|ro|ru|uk|el|tr|da|nb|fi|id|vi|ar)\b/i.test(
    language,
  );

function monthNamed(written = "", language: string): number {
  const name = written.toLowerCase();
  for (const tag of ["en", language.split("-")[0] ?? "", ...FALLBACK_LANGUAGES]) {
    const month = monthsOf(tag).findIndex((forms) => forms.some((form) => form.startsWith(name))) + 1;
    if (month) return month;
  }
  return 0;
}

const monthsByLanguage = new Map<string, string[][]>();

/** Each month's name as it stands alone and as it stands after a day, which differ in Greek and the Slavic languages. */
function monthsOf(language: string): string[][] {
  if (!/^[a-z]{2,3}$/i.test(language)) return [];
  let months = monthsByLanguage.get(language);
  if (months) return months;
  const formats = [{}, { day: "numeric" as const }].map(
    (day) => new Intl.DateTimeFormat([language, "en"], { ...day, month: "long", calendar: "gregory", timeZone: "UTC" }),
  );
  months = Array.from({ length: 12 }, (_, month) =>
    formats.flatMap((format) =>
      format
        .formatToParts(Date.UTC(2000, month, 15))
        .filter(({ type }) => type === "month")
        .map(({ value }) => value.toLowerCase()),
    ),
  );
  if (monthsByLanguage.size >= MAX_CACHED_LANGUAGES) monthsByLanguage.clear();
  monthsByLanguage.set(language, months);
  return months;
}
