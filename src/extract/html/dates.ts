/** The first letters of each month's name in English, German, French, Spanish, Italian, Portuguese and Dutch. */
const MONTHS = [
  /^(?:jan|jän|ene|gen)/,
  /^(?:feb|fév|fev)/,
  /^(?:mar|mär|maa)/,
  /^(?:apr|avr|abr)/,
  /^(?:may|mai|mag|mei)/,
  /^(?:jun|juin|giu)/,
  /^(?:jul|juil|lug)/,
  /^(?:aug|aoû|ago)/,
  /^(?:sep|set)/,
  /^(?:oct|okt|ott|out)/,
  /^nov/,
  /^(?:dec|dez|déc|dic)/,
];

const monthNamed = (name = ""): number => MONTHS.findIndex((month) => month.test(name)) + 1;

/** The first date in a text, as YYYY-MM-DD. It is the day as written, whatever the time zone; 03/04/2020 is not guessed at. */
export function findDate(written: string): string | undefined {
  const text = written.slice(0, 300).toLowerCase();
  let match =
    /(?<!\d)(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)(?:t|$)/.exec(text);
  if (match) return format(match[1], Number(match[2]), match[3]);
  match = /(?<!\d)(\d\d?)(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?([a-zäéû]{3,10})\.?,?[ -](?:de )?(\d{4})/.exec(text);
  if (match && monthNamed(match[2])) return format(match[3], monthNamed(match[2]), match[1]);
  match = /([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})/.exec(text);
  if (match) return format(match[3], monthNamed(match[1]), match[2]);
  match = /(?<!\d)(\d\d?)([./])(\d\d?)\2(\d{4})/.exec(text);
  if (!match) return undefined;
  if (match[2] === "." || Number(match[1]) > 12) return format(match[4], Number(match[3]), match[1]);
  return Number(match[3]) > 12 ? format(match[4], Number(match[1]), match[3]) : undefined;
}

/** For a time in UTC, the day that it already is in the east or still is in the west, if that is another day. */
export function otherDayAt(written: string): string | undefined {
  const [, day, hour] = /^(\d{4}-\d\d-\d\d)[T ](\d\d):[\d:.]{2,15}(?:Z|\+00:?00)$/.exec(written) ?? [];
  // Midnight sharp is how a day without a time is written.
  if (!day || written.includes("00:00:00")) return undefined;
  const step = Number(hour) < 9 ? -1 : Number(hour) >= 13 ? 1 : 0;
  const time = Date.parse(day) + step * 86_400_000;
  return step === 0 || Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

function format(year: string | undefined, month: number, day: string | undefined): string | undefined {
  const date = new Date(Date.UTC(Number(year), month - 1, Number(day)));
  // 0001-01-01 and 1970-01-01 are what a program prints when it has no date.
  const isReal = Number(year) > 1970 && Number(year) < 2100 && date.getUTCMonth() === month - 1;
  return isReal ? date.toISOString().slice(0, 10) : undefined;
}
