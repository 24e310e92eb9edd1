import {
  attribute,
  find,
  interned,
  isHeading,
  Node,
  setAttribute,
  setChildren,
  TEXT,
  textLength,
  textOf,
} from "./tree.js";

const TAG_BY_ROLE = new Map(
  Object.entries({
    table: "table",
    grid: "table",
    treegrid: "table",
    row: "tr",
    cell: "td",
    gridcell: "td",
    columnheader: "th",
    rowheader: "th",
    list: "ul",
    listitem: "li",
    heading: "h2",
    paragraph: "p",
    blockquote: "blockquote",
  }),
);

/** Applies an element's role and `display`, and returns its inline style. */
export function applyAttributes(element: Node): string {
  const isGeneric = element.tag === "div" || element.tag === "span" || element.tag.includes("-");
  const role = attribute(element, "role");
  const tag = role !== undefined && (isGeneric || role === "heading") ? TAG_BY_ROLE.get(role) : undefined;
  // Some pages give the role of a heading to a whole post.
  const isTooLong = role === "heading" && (textLength(element) > 300 || find(element, (node) => node.tag === "p"));
  if (tag && !isHeading(element) && !isTooLong) {
    const level = attribute(element, "aria-level") ?? "";
    element.tag = role === "heading" && /^[1-6]$/.test(level) ? interned(`h${level}`) : tag;
    element.block = true;
  }
  const initials = role === "img" && /^\s*\p{Lu}{1,2}\s*$/u.test(textOf(element));
  // An avatar made of initials is a picture, and reads as its label.
  if (initials && attribute(element, "aria-label")) setChildren(element, []);
  revealEmail(element);
  const style = attribute(element, "style") ?? "";
  if (style === "") return style;
  const display = /display\s*:\s*([\w-]+)/.exec(style)?.[1] ?? "";
  if (display === "inline" && element.tag === "div") element.block = false;
  else if (/^(?:block|flex|grid|list-item|table(?:-row)?)$/.test(display) && element.tag !== "img")
    element.block = true;
  return style;
}

/** A widespread proxy scrambles whatever looks like a mail address, `name@1.2` too, and unscrambles it by script. */
export function revealEmail(element: Node): void {
  const shown = attribute(element, "data-cfemail");
  if (shown) {
    element.tag = "span";
    setChildren(element, [new Node(TEXT, unscramble(shown))]);
  }
  const href = element.tag === "a" ? attribute(element, "href") : undefined;
  if (href?.includes("/cdn-cgi/l/email-protection#"))
    setAttribute(element, "href", `mailto:${unscramble(href.slice(href.indexOf("#") + 1))}`);
}

function unscramble(hex: string): string {
  const [key = 0, ...bytes] = Buffer.from(hex.slice(0, 512), "hex");
  return Buffer.from(bytes.map((byte) => byte ^ key)).toString();
}
