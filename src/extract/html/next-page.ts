import { webLink } from "../urls.js";
import type { HtmlPage } from "./page.js";
import { attribute } from "./tree.js";

const MAX_ADDRESS_LENGTH = 2048;

const withoutNumbers = (address: string): string => address.replace(/(?:\b(?:page|p)\W?)?\d+|\W/g, "");

/** The address at which a split article, thread or listing goes on. */
export function nextPageOf({ resources, base, url = "" }: HtmlPage): string | undefined {
  const link = resources.find((node) => node.tag === "link" && attribute(node, "rel")?.toLowerCase() === "next");
  const next = webLink(link && attribute(link, "href"), base)?.split("#")[0];
  if (!next || next.length > MAX_ADDRESS_LENGTH || next === url) return undefined;
  // Blogs and manuals also give this relation to the next post or chapter.
  return withoutNumbers(next) === withoutNumbers(url) ? next : undefined;
}
