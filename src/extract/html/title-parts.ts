import { matchesOf } from "../matches.js";

/** Sets off a site's name or a section, and hardly ever stands inside a headline. */
const FIRM = String.raw`\s*[|｜│¦ǀ]+\s*|(?<![ -~])::\s?|\s+(?:[•·»«›‹<>→←►★⋆♦~\\]|//|:::?|>>)\s+|(?<=[\p{sc=Han}！？。”）》】])_+|_+(?=\p{sc=Han})|\s+_\s+`;
/** A headline may have one of these. Chinese and Japanese put no spaces around them. */
const LOOSE = String.raw`\s+(?:[–—−/:-]|--)(?:\s+|$)|:\s+|(?<=[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}！？。”）》】])\s?[－—–-]{1,2}\s?|[－—–-]{1,2}(?=\p{sc=Han})|\s+(?=\[[^[\]]{1,80}\]$)`;
const SEPARATOR = new RegExp(`(${FIRM})|${LOOSE}`, "gu");
const PROPER_NAME = /^\p{Lu}\p{L}*(?:(?: \p{Ll}{2,3})? \p{Lu}\p{L}*){1,3}$/u;
const MAX_PARTS = 8;
/** The size of a name of three or four words. */
const NAME_SIZE = 24;

export const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** The number of letters, where an ideograph or a syllable counts as three. */
export const sizeOf = (text: string): number => comparable(text).replace(/[\u3040-\ud7ff]/g, "...").length;

export interface Part {
  text: string;
  /** The separator before it. */
  lead: string;
  isFirm: boolean;
}

export function partsOf(title: string): Part[] {
  const parts: Part[] = [];
  let [start, lead, isFirm] = [0, "", false];
  // A single colon most often follows a headline's own first words.
  const hasColonPath = /^\S+\.[a-z]{2,4}: |^(?:[^:]{1,30}: ){2}/i.test(title);
  for (const match of matchesOf(SEPARATOR, title)) {
    if (match[0] === ": " && !hasColonPath) continue;
    if (parts.length === MAX_PARTS) break;
    parts.push({ text: title.slice(start, match.index), lead, isFirm });
    [start, lead, isFirm] = [match.index + match[0].length, match[0], match[1] !== undefined];
  }
  return [...parts, { text: title.slice(start), lead, isFirm }].filter(({ text }) => text.trim() !== "");
}

const joined = (parts: Part[]): string => parts.map(({ text, lead }, i) => (i > 0 ? lead + text : text)).join("");

export const largest = (texts: string[]): string =>
  texts.reduce((best, text) => (sizeOf(text) > sizeOf(best) ? text : best), texts[0] ?? "");

/** In Chinese a site's name ends in "net", "daily", "forum" or "channel". */
const CHINESE_SITE = /^.{1,7}(?:(?<![联聯电電])[网網]|[日晚时時][报報]|论坛|論壇|频道|頻道)$/;

/** A declared title without the site's name, and without the slogan or the sections that follow the name. */
export function withoutSite(title: string, isSite: (text: string) => boolean): string {
  const parts = partsOf(title);
  const isName = (text: string): boolean => isSite(text) || CHINESE_SITE.test(text);
  while (parts.length > 1 && isName(parts[0]?.text ?? "")) parts.shift();
  // In "Site: Section: Headline" the section goes with the site.
  if (parts[0]?.lead === ": " && parts[1]?.lead === ": " && wordsOf(parts[0].text).length <= 2) parts.shift();
  const mentionsSite = ({ text, lead }: Part): boolean =>
    lead !== ": " && wordsOf(text).length <= 4 && wordsOf(text).some(isSite);
  const site = parts.findIndex(
    (part, i) => i > 0 && (isName(part.text) || (i === parts.length - 1 && mentionsSite(part))),
  );
  if (site > 0) parts.splice(site);
  // What follows a firm separator is a section, a slogan or another name for the site.
  const lead = parts.slice(
    0,
    Math.max(
      0,
      parts.findIndex(({ isFirm }, i) => i > 0 && isFirm),
    ),
  );
  return joined(wordsOf(joined(lead)).length >= 3 || sizeOf(joined(lead)) > NAME_SIZE ? lead : parts);
}

/** Every run of a title's parts that may be its headline, the longest first. */
export function runsOf(title: string): string[] {
  const parts = partsOf(title);
  const least = sizeOf(largest(parts.map(({ text }) => text))) / 2;
  return parts
    .flatMap((_, from) => parts.slice(from).map((_, i) => parts.slice(from, from + i + 1)))
    .filter((run) => run.some(({ text }) => sizeOf(text) > (run[0] === parts[0] ? least : 2 * least - 1)))
    .map(joined)
    .sort((a, b) => b.length - a.length);
}

/** Takes the path of sections off both ends. `isLinked` tells the text of a link, as a menu has one to each section. */
export function withoutSections(title: string, isLinked: (text: string) => boolean): string {
  const parts = partsOf(title);
  const headline = largest(parts.map(({ text }) => text));
  const isSmall = (text: string): boolean => sizeOf(text) <= NAME_SIZE && 2 * sizeOf(text) <= sizeOf(headline);
  const isPath = (lead: string): boolean => parts.filter((part) => part.lead === lead).length > 1;
  const isSection = ({ text, lead, isFirm }: Part): boolean =>
    text !== headline &&
    lead !== ": " &&
    (isLinked(text) || (isSmall(text) && (isFirm || isPath(lead) || PROPER_NAME.test(text))));
  const kept = parts.slice(0, parts.findLastIndex((part) => !isSection(part) || part === parts[0]) + 1);
  // What comes first is more often the subject than a section, so the rest must be a headline by its size.
  const opensPath = ({ text }: Part, i: number): boolean =>
    isSmall(text) && sizeOf(headline) > NAME_SIZE && (isLinked(text) || kept[i + 1]?.isFirm === true);
  return joined(
    kept.slice(
      Math.max(
        0,
        kept.findIndex((part, i) => !opensPath(part, i)),
      ),
    ),
  );
}
