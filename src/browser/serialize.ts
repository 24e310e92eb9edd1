// `serialize` is sent to the browser as source, so it may use nothing else of this file. The project is compiled
// without the DOM's types; these are the few that it needs.

interface DomNode {
  readonly nodeType: number;
  readonly nodeValue: string | null;
  readonly childNodes: Iterable<DomNode>;
}

interface DomElement extends DomNode {
  readonly localName: string;
  readonly attributes: Iterable<{ name: string; value: string }>;
  readonly shadowRoot: DomNode | null;
  readonly clientWidth: number;
  readonly clientHeight: number;
  getAttribute(name: string): string | null;
  assignedNodes?(): DomNode[];
}

declare const document: {
  documentElement: DomElement;
  body: DomElement;
  baseURI: string;
  URL: string;
  readyState: string;
};
declare function getComputedStyle(element: DomElement): { getPropertyValue(name: string): string };

/** One document as it is shown. */
export interface Serialized {
  readonly url: string;
  /** The HTML, in pieces. Between each two belongs the content of a frame. */
  readonly pieces: string[];
  readonly textLength: number;
  /** The parser is at work, or the page shows that it is. */
  readonly isLoading: boolean;
  readonly wasCut: boolean;
}

/** The first item is the result; the others are the elements of the frames, in order. */
export function serialize(isFrame: boolean, maxChars: number, maxFrames: number): [Serialized, ...DomElement[]] {
  const MAX_DEPTH = 400;
  const VOID = /^(?:area|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const LOADING = /^\W*(?:loading|please wait|wird geladen|chargement|cargando)(?:[\w ]{0,30}(?:\.{2,}|…))?\s*$/i;
  const SUSPECT: Record<string, RegExp> = {
    visibility: /hidden|collapse/,
    opacity: /^0(?:\.0|$)/,
    "font-size": /^[0-2](?:\.\d+)?px/,
    "text-indent": /^-\d{3}/,
    color: /^rgba.*, 0\)/,
    clip: /rect/,
    "clip-path": /inset|circle/,
    left: /^-?\d{4}/,
    top: /^-\d{4}/,
  };
  // Whether a suspect style conceals the text, or only animates it, depends on these.
  const CONTEXT = ["position", "transform", "transition-duration", "animation-name", "background-clip"];
  const PLAIN = /^(?:static|none|0s|border-box)$/;

  const pieces: string[] = [];
  const frames: DomElement[] = [];
  let html = "";
  let room = maxChars;
  let textLength = 0;
  let isTooDeep = false;
  let isLoading = document.readyState === "loading";

  const write = (text: string): void => {
    if (text.length <= room) html += text;
    room -= text.length;
  };
  const escaped = (text: string): string => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const absolute = (href: string): string =>
    URL.canParse(href, document.baseURI) ? new URL(href, document.baseURI).href : "";
  // A form's fields shadow its properties by name, even in an isolated world.
  const read = <Name extends keyof DomElement>(element: DomElement, name: Name): DomElement[Name] =>
    element.localName === "form" || typeof element.localName !== "string"
      ? Reflect.get(Object.getPrototypeOf(element), name, element)
      : element[name];

  /** The extractor has no external style sheets, so what they hide is written into the element's own style. */
  const concealingStyle = (element: DomElement, className: string): string => {
    const computed = getComputedStyle(element);
    const value = (name: string): string => computed.getPropertyValue(name);
    if (value("display") === "none") return "display:none";
    const isPositioned = value("position") !== "static";
    const suspects = Object.keys(SUSPECT).filter(
      (name) => (isPositioned || (name !== "left" && name !== "top")) && SUSPECT[name]?.test(value(name)),
    );
    const context = suspects.length > 0 ? CONTEXT.filter((name) => !PLAIN.test(value(name))) : [];
    const shown = /hid|none|invisible/.test(className) ? ["display:revert"] : [];
    return [...shown, ...[...suspects, ...context].map((name) => `${name}:${value(name)}`)].join(";");
  };

  const writeFrame = (element: DomElement): void => {
    if (frames.length >= maxFrames || element.clientWidth < 20 || element.clientHeight < 20) return;
    write("<div>");
    pieces.push(html);
    frames.push(element);
    html = "";
    write("</div>");
  };

  const writeElement = (element: DomElement, depth: number, isShown: boolean, isScoped: boolean): void => {
    const name = read(element, "localName");
    const attributes = new Map([...read(element, "attributes")].map(({ name, value }) => [name, value]));
    if (/^(?:noscript|noframes|template|base)$/.test(name) || (name === "style" && isScoped)) return;
    if (name === "script" || name === "style") {
      const type = attributes.get("type") ?? "";
      const isKept = name === "style" || /ld\+json|^math\//i.test(type);
      const source = isKept ? [...element.childNodes].map((child) => child.nodeValue).join("") : "";
      const media = escaped(attributes.get("media") ?? "all");
      write(`<${name} type="${escaped(type)}" media="${media}">${source.replaceAll("</", "<\\/")}</${name}>`);
      return;
    }
    const style = isShown ? concealingStyle(element, attributes.get("class") ?? "") : "";
    const isVisible = isShown && !/display:none|visibility:/.test(style);
    if (name === "iframe" || name === "frame") {
      if (isVisible && !style.includes(":0") && !style.includes("position")) writeFrame(element);
      return;
    }
    isLoading ||= isVisible && attributes.get("aria-busy") === "true";
    if (style) attributes.set("style", `${attributes.get("style") ?? ""};${style}`);
    for (const link of isFrame ? ["href", "src"] : []) {
      if (attributes.has(link)) attributes.set(link, absolute(attributes.get(link) as string));
    }
    const renamed = name === "slot" ? "span" : name === "frameset" || (isFrame && name === "body") ? "div" : name;
    const tag = /^[a-z][^\s<>/]*$/i.test(renamed) ? renamed : "span";
    const written = [...attributes].filter(([key]) => /^[\w:.-]+$/.test(key));
    write(`<${tag}${written.map(([key, value]) => ` ${key}="${escaped(value)}"`).join("")}>`);
    if (VOID.test(tag)) return;
    if (tag === "head") write(`<base href="${escaped(document.baseURI)}">`);

    const shadow = read(element, "shadowRoot");
    const assigned = name === "slot" ? (element.assignedNodes?.() ?? []) : [];
    const children = shadow?.childNodes ?? (assigned.length > 0 ? assigned : read(element, "childNodes"));
    isTooDeep ||= isVisible && depth >= MAX_DEPTH;
    for (const child of depth < MAX_DEPTH ? children : []) {
      if (room < 0) return;
      if (child.nodeType !== 3) {
        if (child.nodeType === 1 || typeof child.nodeType !== "number")
          writeElement(child as DomElement, depth + 1, isShown && style !== "display:none", isScoped || !!shadow);
        continue;
      }
      const text = child.nodeValue ?? "";
      write(escaped(text.slice(0, room + 1)));
      if (isVisible) textLength += text.trim().length;
      isLoading ||= isVisible && text.length < 100 && LOADING.test(text);
    }
    write(`</${tag}>`);
  };

  const root = isFrame ? document.body : document.documentElement;
  if (root) writeElement(root, 0, true, isFrame);
  const url = document.URL.slice(0, 2000);
  return [{ url, pieces: [...pieces, html], textLength, isLoading, wasCut: room < 0 || isTooDeep }, ...frames];
}
