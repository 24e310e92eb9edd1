import type { Metadata } from "../document.js";
import type { JsonLd } from "./json-ld.js";
import type { Node } from "./tree.js";

/** A page as a reader finds it, before its main content is chosen. */
export interface HtmlPage {
  /** The source, decoded or in UTF-8. */
  html: string | Buffer;
  url: string | undefined;
  /** What relative links are resolved against. */
  base: string | undefined;
  root: Node;
  /** Holds only what can be seen or opened. A `pre` or `math` element has a single text node. */
  body: Node;
  /** The title, meta, link, base, script and style elements. */
  resources: Node[];
  metadata: Metadata;
  jsonLd: JsonLd[];
  /** The `href` of every link and the address of every figure and embed, as written. */
  hrefs: string[];
  /** The `a` elements that have an `href`, those that were hidden and removed too. */
  links: Node[];
  footnotes: Map<string, Node>;
  /** The characters of text outside links, buttons, menus and footers, counted up to `MAX_PROSE_LENGTH`. */
  proseLength: number;
  asksForScripts: boolean;
  hasPasswordField: boolean;
  truncated: boolean;
}
