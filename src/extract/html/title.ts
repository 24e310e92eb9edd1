import { oneLine } from "./invisible.js";
import { type Node, TEXT, textOf } from "./tree.js";

const SEPARATOR = /(\s+(?:[|•·»«–—/-]|::)\s+|\s*[|｜]\s*)/;
const MAX_HEADINGS = 40;

export const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Tells the site's own name, as declared or as its host spells it. */
export function siteTest(site: string, url: string | undefined): (text: string) => boolean {
  const host = comparable(url?.split("/")[2] ?? "");
  const declared = comparable(site);
  return (text) => {
    const name = comparable(text);
    return name === declared || (name.length > 2 && host.includes(name));
  };
}

interface Title {
  title: string;
  heading?: Node | undefined;
}

/** The heading that a declared title confirms; else a declared title without the site's name. */
export function chooseTitle(declared: string[], headings: Node[], isSite: (text: string) => boolean): Title {
  const shownAt = (isWanted: (heading: Node) => boolean): Required<Title>[] =>
    headings
      .filter(isWanted)
      .slice(0, MAX_HEADINGS)
      .map((heading) => ({ heading, title: oneLine(textOf(heading).slice(0, 2000), 1000) }))
      .filter(({ title }) => comparable(title) !== "" && !isSite(title));
  const own = declared.filter((text) => !isSite(text)).map((text) => withoutSite(text, isSite));
  const [keys, ownKeys] = [declared.map(comparable), own.map(comparable)];
  const isExact = ({ title }: Title): boolean => ownKeys.includes(comparable(title));
  const main = shownAt((heading) => heading.tag === "h1");
  const confirmed = main
    .filter(({ title }) => keys.some((key) => key.includes(comparable(title))))
    .sort((a, b) => b.title.length - a.title.length);
  // On many blogs the `h1` is the blog's name, and a lesser heading is the post's.
  const exact =
    confirmed.find(isExact) ??
    (confirmed.some(({ title }) => ownKeys[0]?.includes(comparable(title)))
      ? undefined
      : shownAt((heading) => heading.tag !== "h1").find(({ title }) => comparable(title) === ownKeys[0]));
  const best = exact ?? confirmed[0];
  if (best) return best;
  const words = new Set(wordsOf(declared.join(" ")));
  const akin = main.find(({ title }) => {
    const shared = wordsOf(title).filter((word) => words.has(word));
    return title.length <= 300 && shared.length * 3 >= wordsOf(title).length;
  });
  if (!akin) return { title: own[0] ?? declared[0] ?? main[0]?.title ?? "", heading: main[0]?.heading };
  // A heading may hold a date or a subtitle beside the title, each in an element of its own.
  const parts = akin.heading?.children.map((node) => comparable(node.tag === TEXT ? node.text : textOf(node))) ?? [];
  return { ...akin, title: own.find((_, i) => parts.includes(ownKeys[i] as string)) ?? akin.title };
}

function withoutSite(title: string, isSite: (text: string) => boolean): string {
  // Parts and their separators in turn.
  const parts = title.split(SEPARATOR);
  const namesSite = (text: string): boolean =>
    isSite(text) || (wordsOf(text).length <= 4 && wordsOf(text).some(isSite));
  if (parts.length > 2 && isSite(parts[0] as string)) parts.splice(0, 2);
  else if (parts.length > 2 && namesSite(parts.at(-1) as string)) parts.splice(-2);
  // What follows a bar is a section, a slogan or another name for the site.
  const bar = parts.findIndex((part, i) => i % 2 === 1 && /[|｜]/.test(part));
  const lead = parts.slice(0, bar).join("");
  return (bar > 0 && wordsOf(lead).length >= 3 ? lead : parts.join("")) || title.replace(/^[\s|｜]+/, "");
}
