import { oneLine } from "../html/invisible.js";
import { attribute, type Node } from "../html/tree.js";

const MAX_LABEL_LENGTH = 1000;
const FILE_NAME =
  /^(?:data:|https?:\/\/)|^\S+\.(?:png|jpe?g|gif|webp|svg|avif)$|^[a-z\d]+(?:[-_][a-z\d]+){2,}$|^(?:image|img|photo|picture|icon)$/i;
const ICON = /icon|(?<![a-z])(?:fa|bi|lucide|mdi|ti|ri)(?![a-z])/i;
const TICK = /(?<![a-z])(?:check(?:mark)?|tick|yes|ok|done)(?![a-z])/i;
const CROSS = /(?<![a-z])(?:times|xmark|cross|close|cancel)(?![a-z])|[a-z]-(?:x|no)(?:$|\s|-(?:lg|circle|mark|icon))/i;
const DASH = /(?<![a-z])(?:minus|dash)(?![a-z])/i;
const ICON_NAMES = ["data-icon", "data-feather", "data-lucide", "data-testid", "name"];

export function altText(image: Node): string {
  const alt = oneLine(attribute(image, "alt") ?? "", MAX_LABEL_LENGTH);
  return FILE_NAME.test(alt) ? "" : alt;
}

/** An emoji drawn as a picture is part of its sentence. */
export const isEmoji = (alt: string): boolean => alt.length <= 16 && /^\p{Extended_Pictographic}[^\p{L}]*$/u.test(alt);

/** What a cell without text shows: the accessible name of the icon in it, or a tick or a cross. */
export function iconLabel(node: Node): string {
  const name = nameWithin(node);
  // An icon font draws these words as signs.
  if (/^(?:check|done|check_circle)$/.test(name)) return "✓";
  return /^(?:close|clear|cancel)$/.test(name) ? "✗" : name || symbolWithin(node);
}

export function nameWithin(node: Node): string {
  const name =
    (node.tag === "img" && altText(node)) ||
    oneLine(attribute(node, "aria-label") || attribute(node, "title") || attribute(node, "data-tooltip") || "", 200);
  return name || firstOf(node, nameWithin);
}

function symbolWithin(node: Node): string {
  if (attribute(node, "type") === "checkbox") return attribute(node, "checked") === undefined ? "☐" : "☑";
  if (/(?:^|\s)(?:yes|check|tick|included)(?:\s|$)/.test(node.className)) return "✓";
  if (/(?:^|\s)(?:no|cross|excluded)(?:\s|$)/.test(node.className)) return "✗";
  const file = /[\w-]*(?=\.\w+$)/.exec(attribute(node, "src")?.split("?")[0]?.slice(-60) ?? "")?.[0] ?? "";
  const names = [node.className, ...ICON_NAMES.map((name) => `i-${attribute(node, name) ?? ""}`), file]
    .join(" ")
    .replace(/([a-zX])(?=[A-Z])/g, "$1-");
  const isIcon = /^(?:svg|i|img)$|icon$/.test(node.tag) || ICON.test(names);
  if (isIcon && TICK.test(names)) return "✓";
  if (isIcon && DASH.test(names)) return "–";
  return isIcon && CROSS.test(names) ? "✗" : firstOf(node, symbolWithin);
}

function firstOf(parent: Node, read: (node: Node) => string): string {
  for (const child of parent.children) {
    const text = read(child);
    if (text) return text;
  }
  return "";
}
