import { comparable } from "./title-parts.js";
import { attribute, find, type Node, textOf } from "./tree.js";

/** A logo stands at the top of a page. */
const MAX_LINKS = 80;
const HOME = /^(?:(?:https?:)?\/\/(?:www\.)?([^/?#]+)|(?=\/))\/?(?:(?:index|default|home)\.\w{3,5})?$/i;
const DOMAIN =
  /^(?:www\.)?[\p{L}\d-]{2,}(?:\.[\p{L}\d-]+)*\.(?:com|org|net|info|ru|pl|gr|de|fr|cn|uk|ua|it|es|nl|at|ch|cz|jp|br|eu|рф)$/iu;
const LOGO = /(?:^|[\s_-])(?:logo|site[_-]?(?:title|name|logo|branding)|blog[_-]?name)(?:\s|$)/i;

/** Tells the site's own name: as declared, as its host spells it, or as a link to its front page has it. */
export function siteTest(site: string, url: string | undefined, aliases: string[] = []): (text: string) => boolean {
  const host = comparable(url?.split("/")[2] ?? "");
  const names = new Set([site, ...aliases].map(comparable));
  return (text) => {
    const name = comparable(text);
    return names.has(name) || (name.length > 2 && host.includes(name)) || (text.length < 40 && DOMAIN.test(text));
  };
}

/** What the links to the site's front page call it, in their text, their tooltip or their logo. */
export function namesOfHome(links: readonly Node[], url: string | undefined): string[] {
  const top = links.slice(0, MAX_LINKS);
  const hrefs = top.map((link) => attribute(link, "href") ?? "");
  // A mirror or a saved copy has another address than the one that its links name.
  const isOwn = (host: string): boolean =>
    url?.split("/")[2]?.endsWith(host) || hrefs.filter((href) => href.includes(host)).length > 5;
  return top
    .filter((link, i) => {
      const match = HOME.exec(hrefs[i] as string);
      return match ? match[1] === undefined || isOwn(match[1]) : attribute(link, "rel") === "home";
    })
    .slice(0, 5)
    .flatMap((link) => {
      const image = find(link, (node) => node.tag === "img");
      return [textOf(link), attribute(link, "title"), image && attribute(image, "alt")];
    })
    .filter((name): name is string => name !== undefined && name.length < 200);
}

/** Whether a heading, or the box that holds little else, is marked as the site's logo. */
export function isLogo(heading: Node): boolean {
  const box = heading.parent && heading.parent.children.length <= 5 && heading.parent.tag !== "body" && heading.parent;
  return [heading, box].some((node) => node && LOGO.test(`${node.id} ${node.className}`.slice(0, 200)));
}
