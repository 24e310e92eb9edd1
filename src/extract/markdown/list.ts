import { attribute, firstText, type Node } from "../html/tree.js";

const TYPE_BY_STYLE: Record<string, string> = {
  "lower-a": "a",
  "lower-l": "a",
  "upper-a": "A",
  "upper-l": "A",
  "lower-r": "i",
  "upper-r": "I",
};
const ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];

export interface Marker {
  /** What Markdown takes for the start of an item. */
  sign: string;
  /** A letter or a Roman numeral. Markdown has no such lists, but the text may refer to "item b". */
  label: string;
}

export const BULLET: Marker = { sign: "- ", label: "" };

/** Counts the items of a list as a browser does. */
export class Counter {
  last = BULLET;
  private number: number | undefined;
  private readonly step: number;
  private readonly type: string;

  constructor(list: Node) {
    const isReversed = attribute(list, "reversed") !== undefined;
    const first = isReversed ? list.children.filter((node) => node.tag === "li").length : 1;
    const style = /(?:lower|upper)-[alr]/.exec(attribute(list, "style") ?? "")?.[0] ?? "";
    this.number = list.tag === "ol" ? (numberOf(list, "start") ?? first) : undefined;
    this.step = isReversed ? -1 : 1;
    this.type = TYPE_BY_STYLE[style] ?? attribute(list, "type") ?? "1";
  }

  next(item: Node): Marker {
    if (this.number === undefined) return BULLET;
    const number = Math.max(0, numberOf(item, "value") ?? this.number);
    this.number = number + this.step;
    const label = labelOf(number, this.type.toLowerCase());
    this.last = label
      ? { sign: "- ", label: `${this.type < "a" ? label.toUpperCase() : label}. ` }
      : { sign: `${number}. `, label };
    return this.last;
  }
}

function labelOf(number: number, type: string): string {
  if (type === "a" && number >= 1 && number <= 26) return String.fromCharCode(96 + number);
  return type === "i" && number < 40 ? "x".repeat(number / 10) + ROMAN_UNITS[number % 10] : "";
}

function numberOf(element: Node, name: string): number | undefined {
  const value = attribute(element, name);
  return value !== undefined && /^\s*\d{1,8}\s*$/.test(value) ? Number(value) : undefined;
}

/** Some pages type a bullet of their own into each item. */
export function dropTypedBullet(item: Node): void {
  const opening = firstText(item);
  if (opening && opening.parent?.tag !== "pre") opening.text = opening.text.replace(/^\s*[•●▪◦](?![•●▪◦])/, "");
}
