import type { Node } from "../html/tree.js";
import { type Line, nodeAt } from "./lines.js";

/** A sum of money in a line of the page. */
export interface Amount {
  readonly value: number;
  /** As the page writes it, with its currency. */
  readonly text: string;
  readonly hasCurrency: boolean;
  /** The text node of its first digit. */
  readonly node: Node;
  readonly start: number;
  readonly end: number;
}

const CODES = Intl.supportedValuesOf("currency").filter(
  (code) => !/^(?:ALL|TOP|CUP|GEL|PEN|SOS|MOP|BOB|AMD|XXX|SSP|CAD)$/.test(code),
);
const SIGN = String.raw`(?:[A-Z]{1,3} ?)?\p{Sc}|${CODES.join("|")}|CAD|RMB`;
const BEFORE = String.raw`${SIGN}|(?:Rs|Rp|RM|R|S?Fr|[Kk]r|KSh|Ksh|Tk|Dhs?|S/|Bs|Gs|[Ee]uro?)\.?`;
const AFTER = String.raw`\p{Sc}|${CODES.join("|")}|CAD|RMB|[Ee]uros?|EURO|[Dd]ollars?|[Kk]r\.?|z[łl]|K[čc]|Ft|[Ll]ei|TL|[Kk]n|[Dd]in\.?|Fr\.|Dhs?|DH|лв\.?|[Рр]уб(?:лей|ля|ль|\.)?|р\.?|грн\.?|тг\.?|đ|บาท|تومان|ریال|ريال|درهم|جنيه|ر\.س|د\.إ|ש"ח|:-`;
const NUMBER = String.raw`\d{1,3}(?:,\d\d)+,\d{3}(?:\.\d\d?)?|\d{1,3}(?:[., '’]\d{3})+(?: ?[.,] ?\d\d?)?|\d{1,9}(?: ?[.,]\d\d?|[.,] \d\d)?`;
const CENTS = String.raw`[.,][-–—]+| \d\d(?![\d%]|[.,]\d| %)`;
const AMOUNT = new RegExp(
  String.raw`(?:(?<!\p{L})(?<before>${BEFORE}) ?|(?<sign>\p{Sc}) ?|(?<![\d.,]))(?<number>${NUMBER})(?!\d)(?<cents>${CENTS})?(?: ?(?<after>(?:${AFTER})(?!\p{L})|[円元원€]))?`,
  "gu",
);

/** 1299.5 for "1,299.50", "1.299,50" or "1 299,5". Three digits after a mark are thousands. */
export function amountValue(written: string): number {
  const [, whole = written, fraction = ""] = /^(.*)[.,] ?(\d\d?)$/.exec(written) ?? [];
  return Number(`${whole.replace(/\D/g, "")}.${fraction}`);
}

/** Every number in a line, with the currency that stands before or after it. */
export function amountsIn(line: Line): Amount[] {
  const amounts: Amount[] = [];
  const startsPiece = (offset: number): boolean => line.pieces.some(({ at }) => at === offset || at === offset - 1);
  AMOUNT.lastIndex = 0;
  for (let match = AMOUNT.exec(line.text); match; match = AMOUNT.exec(line.text)) {
    const { number = "", cents = "", sign, before = sign } = match.groups as Record<string, string | undefined>;
    const digitsAt = match.index + match[0].indexOf(number);
    const numberEnd = digitsAt + number.length;
    // Cents are often raised, in an element of their own and with no point before them.
    const isRaised = /\d/.test(cents) && !/[.,] ?\d\d?$/.test(number) && startsPiece(numberEnd + 1);
    const isWhole = isRaised || !/\d/.test(cents);
    // In "$10 $12", the second sign is the next price's.
    let after = isWhole ? match.groups?.after : undefined;
    if (before && after && (!/^[A-Z]{3}$/.test(after) || /^ ?\d/.test(line.text.slice(AMOUNT.lastIndex))))
      after = undefined;
    let end = after ? AMOUNT.lastIndex : numberEnd + (isWhole ? cents.length : 0);
    // As in "19€99".
    const late =
      after === "€" && !/[.,]\d\d?$/.test(number)
        ? /^\d\d(?![\d%.,]| ?[€%])/.exec(line.text.slice(end))?.[0]
        : undefined;
    const fraction = isRaised ? cents.trim() : late;
    const point = number.includes(".") || (after && !number.includes(",")) ? "," : ".";
    const digits = number.replace(/ ?([.,]) ?/g, "$1") + (fraction ? point + fraction : "");
    const text = line.text.slice(match.index, digitsAt) + digits + line.text.slice(numberEnd + (isRaised ? 3 : 0), end);
    end += late?.length ?? 0;
    AMOUNT.lastIndex = end;
    const hasCurrency = (before ?? after) !== undefined;
    amounts.push({
      value: amountValue(digits),
      text,
      hasCurrency,
      node: nodeAt(line, digitsAt),
      start: match.index,
      end,
    });
  }
  return amounts;
}
