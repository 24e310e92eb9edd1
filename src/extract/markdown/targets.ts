import { attribute, findAll, hasText, type Node } from "../html/tree.js";

/** A fragment that a script takes for the address of another view. */
const ROUTE = /#[!/]./;

const withoutFragment = (url: string): string => (url.includes("#") ? url.slice(0, url.indexOf("#")) : url);
const pageOf = (url: string): string => (ROUTE.test(url) ? url : withoutFragment(url));

/** Decides which links keep their targets, which cost many tokens: none within the page, and no repeats. */
export class Targets {
  readonly resolve: (href: string) => string;
  private readonly root: Node;
  private readonly ownPage: string;
  private readonly written = new Set<string>();
  private worded: Set<string> | undefined;

  constructor(root: Node, resolve: (href: string) => string, pageUrl: string | undefined) {
    this.root = root;
    this.resolve = resolve;
    this.ownPage = pageOf(resolve(pageUrl ?? "#"));
  }

  /** The URL of a link to another page, or "". */
  urlOf(href: string): string {
    if (href[0] === "#" && !ROUTE.test(href)) return "";
    const url = this.resolve(href);
    return pageOf(url) === this.ownPage ? "" : url;
  }

  isRepeat(url: string): boolean {
    return this.written.has(url);
  }

  /** A link to a section also leads to its page. One to another section is no repeat. */
  addWritten(url: string): void {
    this.written.add(url).add(pageOf(url));
  }

  /** Whether some link with words leads there, so that one around a picture need not. */
  hasWordedLink(url: string): boolean {
    this.worded ??= new Set(
      findAll(this.root, ({ tag }) => tag === "a" || tag === "code" || tag === "pre")
        .filter((link) => link.tag === "a" && hasText(link))
        .map((link) => this.urlOf(attribute(link, "href") ?? "#")),
    );
    return this.worded.has(url);
  }
}
