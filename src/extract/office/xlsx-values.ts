import { dateToSerial, format, getFormatFromId, isDateFormat, isValidFormat } from "numfmt";
import { childOf, childrenOf, isElement, isTrue, textIn, type XmlElement } from "../archive/xml.js";
import type { Parts } from "./parts.js";

/** Excel's own limit. */
const MAX_PATTERN_LENGTH = 255;
const DAYS_FROM_1900_TO_1904 = 1462;

/** The built-in short dates follow each reader's own country, so they are written in the form that no one misreads. */
const builtInPattern = (id: number): string => (getFormatFromId(id) ?? "General").replace("m/d/yyyy", "yyyy-mm-dd");

interface NumberFormat {
  pattern: string;
  isDate: boolean;
  /** The library writes every date in one form, and lacks the built-in currency formats. */
  isBeyondLibrary: boolean;
}

/** What the cells of a workbook show. */
export class CellValues {
  readonly #strings: string[];
  readonly #formats: NumberFormat[];
  readonly #dayOffset: number;

  constructor(parts: Parts, main: string) {
    this.#strings = childrenOf(parts.openCompanion(main, "sharedStrings"), "si").map(richText);
    const styles = parts.openCompanion(main, "styles");
    const written = childrenOf(childOf(styles, "numFmts"), "numFmt");
    const patterns = new Map(written.map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]));
    this.#formats = childrenOf(childOf(styles, "cellXfs"), "xf").map(({ attributes: { numFmtId = "0" } }) => {
      const given = patterns.get(numFmtId) ?? builtInPattern(Number(numFmtId));
      const pattern = given.length <= MAX_PATTERN_LENGTH && isValidFormat(given) ? given : "General";
      const isDate = isDateFormat(pattern);
      return { pattern, isDate, isBeyondLibrary: isDate || (!patterns.has(numFmtId) && pattern.includes("_")) };
    });
    const isFrom1904 = isTrue(childOf(parts.open(main), "workbookPr")?.attributes.date1904);
    this.#dayOffset = isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0;
  }

  isBeyondLibrary(cell: XmlElement): boolean {
    return /^[nd]$/.test(cell.attributes.t ?? "n") && this.#formatOf(cell)?.isBeyondLibrary === true;
  }

  sharedLength(cell: XmlElement): number {
    return cell.attributes.t === "s" ? this.shown(cell).length : 0;
  }

  shown(cell: XmlElement): string {
    const { t: type = "n" } = cell.attributes;
    const value = textIn(childOf(cell, "v"));
    if (type === "s") return this.#strings[Number(value)] ?? "";
    if (type === "inlineStr") return richText(childOf(cell, "is"));
    if (type === "b") return isTrue(value) ? "TRUE" : "FALSE";
    if (value === "" || (type !== "n" && type !== "d")) return value;
    const { pattern = "General", isDate = false } = this.#formatOf(cell) ?? {};
    const isDay = isDate && !/\[[hms]+\]/i.test(pattern);
    const number = type === "d" ? serialOf(value) : Number(value) + (isDay ? this.#dayOffset : 0);
    return Number.isFinite(number) ? format(pattern, number, { throws: false }).trim() : value;
  }

  #formatOf(cell: XmlElement): NumberFormat | undefined {
    return this.#formats[Number(cell.attributes.s ?? 0)];
  }
}

function serialOf(isoDate: string): number {
  return (/^\d{4}-/.test(isoDate) ? dateToSerial(isoDate.split(/[-T:Z]/, 6).map(Number)) : null) ?? Number.NaN;
}

/** Leaves out the guides to pronunciation that Japanese text carries. */
export function richText(element: XmlElement | undefined): string {
  const runs = element?.children.filter(isElement).filter(({ name }) => name === "t" || name === "r") ?? [];
  return runs.map((run) => textIn(run.name === "r" ? childOf(run, "t") : run)).join("");
}
