import type { ExtractOptions } from "../document.js";
import { EMBED } from "../html/embeds.js";
import { FIGURE, isFigure } from "../html/figures.js";
import { oneLine } from "../html/invisible.js";
import { loadPage } from "../html/load.js";
import { attribute, find, isHeading, type Node, textOf } from "../html/tree.js";
import { LinkResolver } from "../html/urls.js";
import { nameWithin } from "../markdown/labels.js";
import { type FoundLink, MAX_HEADING_CHARS } from "./list.js";

/** The headings of the text say nothing of the links in these, nor theirs of the text that follows. */
const SIDE_TAGS = new Set(["nav", "aside", "footer"]);
const SIDE_ROLES = /^(?:navigation|complementary|contentinfo)$/;

interface Scope {
  /** The headings that are in force, outermost first. */
  readonly headings: { tag: string; title: string }[];
  readonly isSide: boolean;
}

interface Anchor extends Omit<FoundLink, "url"> {
  readonly href: string;
}

const isSide = (node: Node): boolean => SIDE_TAGS.has(node.tag) || SIDE_ROLES.test(attribute(node, "role") ?? "");

/** A frameset or a wrapped PDF leads elsewhere by no other means. */
function embedded(embed: Node, { headings }: Scope): Anchor {
  const text = [attribute(embed, "type"), attribute(embed, "title")].filter(Boolean).join(": ");
  return { href: attribute(embed, FIGURE) ?? "", text, heading: headings.at(-1)?.title ?? "", rank: 1 };
}

function visit(node: Node, scope: Scope, isInHeading: boolean, anchors: Anchor[]): void {
  const { headings } = scope;
  const href = node.tag === "a" ? attribute(node, "href") : undefined;
  // On a listing, each entry's link is in its heading or around it. It stands under the heading above those.
  const heading = isHeading(node) ? node : href === undefined ? undefined : find(node, isHeading);
  const title = heading && !isInHeading ? oneLine(textOf(heading), MAX_HEADING_CHARS) : "";
  while (heading && title && (headings.at(-1)?.tag ?? "") >= heading.tag) headings.pop();

  if (href === undefined) {
    for (const child of node.children) {
      if (child.tag === EMBED && isFigure(child)) anchors.push(embedded(child, scope));
      if (child.children.length === 0 && child.tag !== "a") continue;
      visit(child, isSide(child) ? { headings: [], isSide: true } : scope, isInHeading || title !== "", anchors);
    }
  } else {
    const words = oneLine(textOf(node));
    const text = words || nameWithin(node);
    const rank = words ? (scope.isSide ? 2 : title || isInHeading ? 4 : 3) : text ? 1 : 0;
    anchors.push({ href, text, heading: headings.at(-1)?.title ?? "", rank });
  }
  if (heading && title) headings.push({ tag: heading.tag, title });
}

/** The links that a reader of a page can see or open. An icon's or a picture's name stands for missing text. */
export function* linksOfHtml(bytes: Uint8Array, options: ExtractOptions): Generator<FoundLink> {
  const { body, base } = loadPage(bytes, options);
  const anchors: Anchor[] = [];
  visit(body, { headings: [], isSide: false }, false, anchors);
  const resolver = new LinkResolver(base);
  // Under a <base>, a bare fragment resolves to another page, which its author did not mean.
  for (const { href, ...link } of anchors) if (!/^#(?![/!])/.test(href)) yield { ...link, url: resolver.resolve(href) };
}
