import { findDate } from "../html/dates.js";
import { oneLine } from "../html/invisible.js";
import { attribute, type Node } from "../html/tree.js";

const DAY = String.raw`\d\d?(?:st|nd|rd|th|er|\.|º)?`;
const MONTH = String.raw`\p{L}{3,12}\.?`;
const CLOCK = String.raw`\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?`;
const CALENDAR = [
  String.raw`\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?[日일]?`,
  String.raw`\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)`,
  `${DAY}[ -](?:de |of )?${MONTH},?[ -](?:de )?(?:(?:19|20)\\d\\d|['’]\\d\\d|(?<=-)\\d\\d)`,
  `${MONTH} ${DAY},? (?:${CLOCK} (?:[a-z]{3,4} )?)?(?:(?:19|20)\\d\\d|['’]\\d\\d)`,
  `(?:${MONTH} ${DAY}|${DAY} ${MONTH}|\\d\\d-\\d\\d|\\d\\d?月\\d\\d?日),? (?:at )?${CLOCK}`,
];
const RELATIVE = [
  String.raw`(?:\d+ ?|an? )\p{L}{1,9}\.? (?:ago|fa|geleden|temu|назад|тому|sedan|siden|önce|atrás)`,
  String.raw`(?:vor|il y a|hace|há|před) (?:\d+|eine[mr]|une?|una|uma?) \p{L}{1,9}`,
  String.raw`\d+ ?[\p{Script=Han}\p{Script=Hangul}ヶか]{1,3} ?[前전]`,
  `(?:today|yesterday|heute|gestern|hier|aujourd.hui|hoy|ayer|oggi|ieri|сегодня|вчера|今天|昨天|前天),? (?:\\p{L}{1,2} )?${CLOCK}`,
];
/** A day or an age, in any language that writes its numbers in Arabic digits. */
export const WRITTEN_DATE = new RegExp(
  `(?<![\\d.]|[a-z](?=[a-z]))(?:${[...CALENDAR, ...RELATIVE].join("|")})(?!\\d|\\.\\d|(?<=[a-z])[a-z])`,
  "giu",
);

export const HAS_CLOCK = /\d:\d\d/;
export const EDITED =
  /edited|modified|updated|last edit|bearbeitet|geändert|modifi[ée]|[ée]dit[ée]|editad[oa]|modificat|bewerkt|edytowan|редакт|измен[её]н|編集|[编編][辑輯]|修改|수정/iu;
export const OF_MEMBERSHIP =
  /join|regist|since|last (?:seen|visit|activ|online|post|repl)|\bseit\b|inscri|depuis|ingreso|iscri|sinds|dołącz|rejestr|регистр|[注註][册冊]|登録|登录|가입/iu;

const MAX_DATE_LENGTH = 40;

/** The day that an element gives for programs or in a tooltip, where its text may only say "2 years ago". */
export function declaredDay(wrappers: readonly Node[]): string | undefined {
  for (const element of wrappers.slice(0, 3)) {
    const value = attribute(element, "datetime") ?? attribute(element, "content") ?? attribute(element, "title") ?? "";
    const day = value.length < 2 * MAX_DATE_LENGTH ? findDate(value) : undefined;
    if (day) return day;
  }
  return undefined;
}

/** The day in an empty element that a script would fill in. */
export function dayLeftToScript(trimmings: readonly Node[]): string | undefined {
  const stamp = trimmings.find(
    (node) =>
      node.children.length === 0 && (attribute(node, "datetime") !== undefined || node.className.includes("timeago")),
  );
  const names = stamp && `${stamp.className} ${attribute(stamp, "itemprop")} ${stamp.parent?.className}`;
  return stamp && !/edit|modif|updat|join|last/i.test(names as string) ? declaredDay([stamp]) : undefined;
}

/** YYYY-MM-DD where that is certain, else the page's own words. */
export const dayOf = (written: string): string =>
  findDate(written.replace(/ \d\d?:\d\d:\d\d(?: [A-Z]{3,4})?(?= \d{4})/, "")) ?? oneLine(written, MAX_DATE_LENGTH);
