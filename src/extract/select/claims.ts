import type { HtmlPage } from "../html/page.js";
import { attribute, type Node } from "../html/tree.js";

/** What a page says that it is: in its structured data, its address and the classes of its body. */
export interface Claims {
  readonly title: string;
  readonly author: string;
  readonly description: string;
  /** Each counts the signs for one kind of page. */
  readonly article: number;
  readonly news: number;
  readonly thread: number;
  readonly product: number;
  readonly listing: number;
  readonly manual: number;
  /** Which kind has the most signs. Both may be false. */
  readonly isArticle: boolean;
  readonly isThread: boolean;
  /** A tool for writing manuals made the page. */
  readonly isGenerated: boolean;
  /** As in "7.2. Zones". */
  readonly hasNumberedTitle: boolean;
  /** The host's name without "www.", or empty. */
  readonly host: string;
  /** The words in the longest segment of the address's path. */
  readonly slugWords: number;
}

const MAX_CLAIM_LENGTH = 400;
const HOST = /^(?:[^/?#@]*@)?([^/?#]*)/;
const MANUAL_TOOLS =
  /doxygen|javadoc|docbook|publican|gtk-doc|makeinfo|texi2|latex2html|hevea|tex4ht|groff|asciidoc|antora|docutils|sphinx|mkdocs|mdbook|gitbook|docusaurus|vitepress|starlight|rustdoc|pdoc|typedoc|jsdoc|dartdoc|docfx|ex_?doc|haddock|odoc/i;
/** Older tools sign their work in a comment. */
const SIGNATURE = /<!--\s*(?:generated|created) by ([\w -]{1,40})/i;
const THREAD_ADDRESS =
  /[/.](?:forums?|foro|community|discuss(?:ions?)?|boards?|bbs)[/.]|\/(?:t|threads?|topics?|questions|issues|comments)\/.*\d|(?:view|show)(?:topic|thread)\b|[?&](?:topic|thread)=/;

export function claimsOf({ html, body, resources, url, metadata, jsonLd }: HtmlPage): Claims {
  const types = jsonLd.map((item) => JSON.stringify(item["@type"])).join(" ");
  const meta = (name: string): string => metaContent(resources, name);
  const openGraphType = meta("og:type").toLowerCase();
  const { host, pathname, search } = URL.parse(url ?? "") ?? { host: "", pathname: "", search: "" };
  const address = `/${host}${pathname}${search}`.slice(0, MAX_CLAIM_LENGTH).toLowerCase();
  const segments = pathname.split("/").filter((segment) => segment !== "");
  const names = `${body.className} ${body.id}`.slice(0, MAX_CLAIM_LENGTH).toLowerCase();
  const title = metadata.title.slice(0, MAX_CLAIM_LENGTH);
  const generator = meta("generator") || (SIGNATURE.exec(html.slice(0, 1000).toString())?.[1] ?? "");
  const isGenerated = MANUAL_TOOLS.test(generator);
  const signs = {
    article: count(
      /Article|BlogPosting/.test(types),
      openGraphType === "article",
      /\/(?:blogs?|articles?|posts?|news|story)\/.|\/20\d\d\/\d/.test(address),
      /single-post|article|blog-?post|post-template/.test(names),
    ),
    news: count(/NewsArticle/.test(types), /news|\/20\d\d\/\d\d?\/\d/.test(address)),
    thread: count(
      /DiscussionForumPosting|QAPage/.test(types),
      THREAD_ADDRESS.test(address),
      /forum|thread|topic|question|phpbb/.test(names),
      /discourse|bulletin|forum|bb\b/i.test(generator),
    ),
    product: count(
      /\bProduct/.test(types),
      openGraphType.includes("product"),
      /\/(?:products?|p|dp|item|itm)\/./.test(address),
      /single-product|template-product|product-(?:page|view|detail)/.test(names),
    ),
    listing: count(
      /CollectionPage|ItemList|SearchResultsPage/.test(types),
      /\/(?:collections?|categor(?:y|ies)|c|tags?|search|shop|browse)(?:[/?]|$)/.test(address),
      /archive|collection|listing|search-results/.test(names),
    ),
    manual: count(
      /TechArticle|APIReference/.test(types),
      /[/.](?:docs?|documentation|developers?|reference|manual|api|wiki|help|support)[/.]/.test(address),
      isGenerated || /mediawiki/i.test(generator),
    ),
  };
  const { article, news, thread, product, listing, manual } = signs;
  const articleSigns = article + news + count(metadata.date !== undefined && manual === 0);
  const isThread = thread > 0 && thread >= news + article / 2;
  return {
    article,
    news,
    thread,
    product,
    listing,
    manual,
    title,
    author: metadata.author?.slice(0, MAX_CLAIM_LENGTH) ?? "",
    description: (meta("description") || meta("og:description")).slice(0, MAX_CLAIM_LENGTH),
    isArticle: !isThread && articleSigns > product + listing + 1.5 * manual,
    isThread,
    isGenerated,
    hasNumberedTitle: /^(?:\p{L}+\s)?\d+\.(?:\d+\.?)*\s/u.test(title),
    host: host.replace(/^www\./, ""),
    slugWords: segments.reduce((most, segment) => Math.max(most, segment.split(/[-_]/).length), 0),
  };
}

/** Whether a link leads to another page of the same site. */
export function isLocal(href: string, { host }: Claims): boolean {
  if (href === "" || href.charCodeAt(0) === 35) return false;
  const start = href.indexOf("//");
  if (start < 0 || start > 6) return !href.includes(":");
  const linked = HOST.exec(href.slice(start + 2, start + MAX_CLAIM_LENGTH))?.[1]?.toLowerCase() ?? "";
  return host !== "" && (linked === host || linked.endsWith(`.${host}`));
}

const count = (...signs: boolean[]): number => signs.filter(Boolean).length;

function metaContent(resources: readonly Node[], name: string): string {
  const meta = resources.find(
    (node) =>
      node.tag === "meta" && (attribute(node, "property") === name || attribute(node, "name")?.toLowerCase() === name),
  );
  return (meta && attribute(meta, "content")) ?? "";
}
