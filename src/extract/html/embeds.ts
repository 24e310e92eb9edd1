import { oneLine } from "./invisible.js";
import { isLarge, isTiny, namesOf, sizeOf, sourceOf } from "./media.js";
import { attribute, find, Node, setAttribute, textLength } from "./tree.js";

/** The `tag` of what stands for an embed. It has no text, so it weighs nothing when content is chosen. */
export const EMBED = "#embed";
export const EMBED_TAGS = new Set("iframe frame embed object video audio amp-iframe amp-video amp-audio".split(" "));

/** An object's fallback is a notice. More than this is the page, inside an object that was left open. */
const MAX_FALLBACK_LENGTH = 400;
const MAX_PARAMETERS = 16;
const MAX_TITLE_LENGTH = 200;

const DOCUMENT = /^[^?#]*\.(pdf|docx?|xlsx?|pptx?|od[tsp]|epub)(?:$|[?#])/i;
const VIEWER_SOURCES = ["data-src", "data-pdf", "data-pdf-url", "data-file", "data-url"];
const PICTURE = /^[^?#]*\.(?:svg|png|jpe?g|gif|webp)(?:$|[?#])/i;
const PLUGIN = /\.(?:swf|xap|class|jar)(?:$|[?#])/i;
const ADVERT =
  /(?<![a-z])(?:ads?|adv|adx|dfp|gpt)(?![a-z])|advert|adserv|adsystem|adsense|adframe|adform|doubleclick|syndication|sponsor|affiliat|banner|werbung|anzeige|publicit|reklam/i;
/** Frames that count visitors, or hold a button or a form, by the words of their host and path or of their names. */
const WIDGET =
  /(?<![a-z])(?:sync|pixel|beacon|tracking|tracker|counter|like|likebox|likes|share|follow|button|btn|chat|login|signup|subscribe|newsletter|consent|cookies?|blank|navbar)(?![a-z])|analytics|tagmanager|captcha|comment[-_]?(?:form|i?frame|editor)|\/plugins\/page/i;
/** The standard sizes of display advertising. */
const ADVERT_SIZES = new Set(
  "300x250 336x280 728x90 970x90 970x250 468x60 234x60 320x50 320x100 160x600 120x600 120x240 300x600".split(" "),
);
/** What a player calls itself, which says no more than our own label. */
const PLAIN_TITLE = /^(?:\w+ )?(?:(?:video|audio|media) ?(?:player)?|player|i?frame|embed(?:ded content)?)$/i;

/** Whether the element's children are what a reader gets, as those of an object that has nothing to load are. */
export function showsFallback(element: Node): boolean {
  if (element.tag !== "object") return false;
  const data = attribute(element, "data") ?? "";
  return data === "" || PLUGIN.test(data) || textLength(element) > MAX_FALLBACK_LENGTH;
}

/** What stands for a frame, player or viewer. Undefined for advertising, a widget, or one with no address. */
export function readEmbed(element: Node): Node | undefined {
  const tag = element.tag.replace("amp-", "");
  const isPlayer = tag === "video" || tag === "audio";
  const source = isPlayer ? find(element, (node) => node.tag === "source") : undefined;
  const written = (tag === "object" && attribute(element, "data")) || sourceOf(element) || (source && sourceOf(source));
  if (!written || PLUGIN.test(written) || (tag !== "frame" && isFurniture(element, tag, written))) return undefined;
  const address = viewedDocument(written) ?? written;
  const title = oneLine(
    attribute(element, "title") ||
      attribute(element, "aria-label") ||
      (tag === "frame" && attribute(element, "name")) ||
      "",
    MAX_TITLE_LENGTH,
  );
  const kind = kindOf(element, tag, address);
  const embed = new Node(EMBED, "", tag === "frame");
  embed.id = element.id;
  embed.parent = element.parent;
  embed.attributes = ["src", address, "type", kind, "title", PLAIN_TITLE.test(title) ? "" : title];
  setAttribute(embed, "width", kind === "Embed" && fillsPage(element) ? "100%" : String(sizeOf(element).width));
  return embed;
}

/** What stands for the viewer that a script would build in an empty element. */
export function readViewer(box: Node): Node | undefined {
  const address = VIEWER_SOURCES.map((name) => attribute(box, name) ?? "").find((value) => DOCUMENT.test(value));
  if (!address || /shar|social|button|btn|like/i.test(box.className)) return undefined;
  setAttribute(box, "data-src", address);
  return readEmbed(box);
}

/** Whether an embed could be all that its page is for: a frame of a frameset, a document, or a frame of a page's size. */
export function mayBeWholePage(embed: Node): boolean {
  return /^(?:Frame|PDF|Document)$/.test(attribute(embed, "type") ?? "") || attribute(embed, "width") === "100%";
}

function fillsPage(element: Node): boolean {
  const height = `${attribute(element, "height")} ${/(?<![\w-])height\s*:([^;]*)/.exec(attribute(element, "style") ?? "")?.[1]}`;
  return /100%|\d\dvh/.test(height) || sizeOf(element).height >= 500;
}

function kindOf(element: Node, tag: string, address: string): string {
  const type = attribute(element, "type") ?? "";
  const extension = DOCUMENT.exec(address)?.[1]?.toLowerCase();
  if (extension === "pdf" || type.endsWith("/pdf")) return "PDF";
  if (extension) return "Document";
  if (tag === "frame") return "Frame";
  if (tag === "video" || type.startsWith("video/")) return "Video";
  if (tag === "audio" || type.startsWith("audio/")) return "Audio";
  return PICTURE.test(address) ? "Image" : "Embed";
}

function isFurniture(element: Node, tag: string, address: string): boolean {
  const size = sizeOf(element);
  if (attribute(element, "aria-hidden") === "true") return true;
  // A player that starts by itself and has no controls is a moving background, unless it is set as a figure.
  const isBackdrop = attribute(element, "autoplay") !== undefined && attribute(element, "controls") === undefined;
  if ((tag === "video" || tag === "audio") && PICTURE.test(address)) return true;
  if (tag === "video") return isBackdrop && !/^(?:p|figure)$/.test(element.parent?.tag ?? "");
  if (tag === "audio") return false;
  if (isTiny(size) || ADVERT_SIZES.has(`${size.width}x${size.height}`)) return true;
  if (DOCUMENT.test(address)) return false;
  // An auction for an advertisement is told everything about the page and the reader.
  if (!attribute(element, "title") && address.split("&").length > MAX_PARAMETERS) return true;
  // The last part of a path is often an id or a title, which may hold any word.
  const place = address.replace(/[?#].*/s, "").replace(/\/(?=[^/]*[-_])[^/.]*\/?$/, "");
  const names = `${place} ${namesOf(element)} ${attribute(element, "name") ?? ""}`;
  const title = attribute(element, "title") ?? "";
  const isLabelled = title.length < 30 && /^(?:advert|sponsor|anzeige|werbung|publici)|\bad content/i.test(title);
  return isLabelled || ADVERT.test(names) || WIDGET.test(names) || (size.width < 200 && !isLarge(size));
}

/** A viewer takes the address of its document as a parameter: `viewer.html?file=/a.pdf`. */
function viewedDocument(viewer: string): string | undefined {
  const [path = "", query] =
    viewer
      .replace(/#(?=file=)/, "?")
      .split("#")[0]
      ?.split(/\?(.*)/s) ?? [];
  for (const [name, value] of new URLSearchParams(query)) {
    if (!/^(?:file|url|src|pdf|doc)$/i.test(name) || !DOCUMENT.test(value)) continue;
    if (/^https?:\/\//i.test(value)) return value;
    // Only a viewer that runs in the browser takes a relative value for an address, and resolves it against its own.
    if (!/(?:\.html?|\/)$/.test(path)) continue;
    if (value[0] === "/") return (/^(?:https?:)?\/\/[^/]+/i.exec(path)?.[0] ?? "") + value;
    return path.slice(0, path.lastIndexOf("/") + 1) + value;
  }
  return undefined;
}
