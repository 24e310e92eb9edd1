import { oneLine } from "./invisible.js";
import { isLogo } from "./site-name.js";
import { comparable, largest, partsOf, runsOf, sizeOf, withoutSections, withoutSite, wordsOf } from "./title-parts.js";
import { closest, find, isHeading, type Node, TEXT, textOf } from "./tree.js";

export { comparable };

const MAX_HEADINGS = 40;
const MAX_LINKS = 400;
const MAX_COPIES = 20;
/** A smaller text that recurs in the page's body may as well be a section's name. */
const MIN_HEADLINE_SIZE = 16;

interface Shown {
  body: Node;
  /** The `h1`, `h2` and `h3` elements. */
  headings: readonly Node[];
  links: readonly Node[];
}

interface Title {
  title: string;
  /** The element that shows it. */
  heading?: Node | undefined;
}

/** The heading that a declared title confirms; else a declared title without the site's name and sections. */
export function chooseTitle(declared: string[], page: Shown, isSite: (text: string) => boolean): Title {
  const shownAt = (isWanted: (heading: Node) => boolean): Title[] =>
    page.headings
      .filter(isWanted)
      .slice(0, MAX_HEADINGS)
      .map((heading) => ({ heading, title: lineOf(heading) }))
      .filter(({ title }) => comparable(title) !== "" && !isSite(title));
  const own = declared.filter((text) => !isSite(text)).map((text) => withoutSite(text, isSite));
  const [keys, ownKeys] = [declared.map(comparable), own.map(comparable)];
  const main = shownAt((heading) => heading.tag === "h1");
  const confirmed = main
    .filter(({ title }) => keys.some((key) => key.includes(comparable(title))))
    .sort((a, b) => b.title.length - a.title.length);
  const exact = confirmed.find(({ title }) => ownKeys.includes(comparable(title)));
  if (exact && !isLogo(exact.heading as Node)) return exact;

  // On many sites the `h1` names the site or a section, and a lesser heading or a plain box has the headline.
  const parts = declared.flatMap((text) => partsOf(text).map((part) => part.text)).filter((text) => !isSite(text));
  const longest = largest(parts);
  const best = confirmed.find(({ heading }) => !isLogo(heading as Node));
  const bestKey = comparable(best?.title ?? "");
  const isOwn = best && ownKeys.some((key) => key.includes(bestKey));
  const leads = best && ownKeys.some((key) => key.startsWith(bestKey)) && !isLink(best.heading as Node);
  const stands = isOwn && (leads || !isOutweighed(best.title, longest));
  if (stands && ownKeys[0]?.includes(bestKey)) return best;
  const lesser = shownAt((heading) => heading.tag !== "h1");
  const byKey = new Map(lesser.toReversed().map((shown) => [comparable(shown.title), shown]));
  const lesserAs = (text = ""): Title | undefined => byKey.get(comparable(text));
  const headline = lesserAs(own[0]) ?? (stands ? best : best ? undefined : akinHeading(main, declared, own));
  if (headline) return headline;

  const title = withoutSections(own[0] ?? "", linkTest(page.links));
  const opening = partsOf(title)[0]?.text ?? "";
  const wanted = [...new Set([title, ...own.flatMap(runsOf)])].filter((text) => !isSite(text));
  const shown = wanted.map(lesserAs).find(Boolean) ?? elementShowing(page.body, wanted);
  if (shown && (!isOwn || looksLikeHeadline(shown.heading as Node))) return shown;
  if (best && (isOwn || !isOutweighed(best.title, title))) return best;
  const fallback = { title: title || declared[0] || (main[0]?.title ?? ""), heading: main[0]?.heading };
  return (isOutweighed(opening, longest) ? undefined : lesserAs(opening)) ?? fallback;
}

const isLink = (heading: Node): boolean => find(heading, ({ tag }) => tag === "a") !== undefined;

const lineOf = (element: Node): string => oneLine(textOf(element).slice(0, 2000), 1000);

const isOutweighed = (title: string, part: string): boolean =>
  !comparable(part).includes(comparable(title)) && sizeOf(part) >= Math.max(MIN_HEADLINE_SIZE, 2 * sizeOf(title));

/** An `h1` that says in other words what the declared titles say. */
function akinHeading(main: Title[], declared: string[], own: string[]): Title | undefined {
  const words = new Set(wordsOf(declared.join(" ")));
  const akin = main.find(({ title, heading }) => {
    const shared = wordsOf(title).filter((word) => words.has(word));
    return title.length <= 300 && shared.length * 3 >= wordsOf(title).length && !isLogo(heading as Node);
  });
  // A heading may hold a date or a subtitle beside the title, each in an element of its own.
  const pieces = akin?.heading?.children.map((node) => comparable(textOf(node))) ?? [];
  return akin && { ...akin, title: own.find((text) => pieces.includes(comparable(text))) ?? akin.title };
}

function linkTest(links: readonly Node[]): (text: string) => boolean {
  let texts: Set<string> | undefined;
  return (text) => {
    texts ??= new Set(links.slice(0, MAX_LINKS).map((link) => textOf(link).slice(0, 200).trim().toLowerCase()));
    return texts.has(text.replace(/^\[|\]$/g, "").toLowerCase());
  };
}

const HEADLINE_NAME = /title|head(?:line|ing)|subject|tit(?:re|el|olo|ulo)|tytul/i;
const SLOGAN_NAME = /descr|slogan|tagline|sub-?title|crumb/i;

function looksLikeHeadline(element: Node): boolean {
  const names = [element, element.parent].map((node) => `${node?.id} ${node?.className}`).join(" ");
  return !SLOGAN_NAME.test(names) && (isHeading(element) || HEADLINE_NAME.test(names));
}

/** The element whose whole text is one of `titles`. Older pages set their headline in a cell, a `div` or a `font`. */
function elementShowing(body: Node, titles: string[]): Title | undefined {
  const wanted = titles.filter((title) => sizeOf(title) >= MIN_HEADLINE_SIZE);
  const openings = [...new Set(wanted.map((title) => title.slice(0, 8)))];
  const keys = wanted.map(comparable);
  const copies: Node[] = [];
  const visit = (parent: Node): void => {
    for (const node of parent.children) {
      if (copies.length === MAX_COPIES) return;
      if (node.tag !== TEXT) visit(node);
      else if (node.text.length >= 6 && node.text.length < 500 && openings.some((text) => node.text.includes(text)))
        copies.push(node);
    }
  };
  if (wanted.length > 0) visit(body);
  const found = copies
    .filter((node) => keys.includes(comparable(node.text)))
    .map((node) => {
      let heading = node.parent as Node;
      while (!heading.block && heading.parent?.children.length === 1) heading = heading.parent;
      const title = wanted[keys.indexOf(comparable(node.text))] as string;
      return { title, heading: heading.children.length > 3 ? node : heading, node };
    })
    .sort((a, b) => b.title.length - a.title.length);
  return (
    found.find(({ heading }) => looksLikeHeadline(heading) && !closest(heading, (node) => node.tag === "li")) ??
    found.find(({ node }) => !closest(node, ({ tag }) => tag === "a" || tag === "li" || tag === "footer"))
  );
}
