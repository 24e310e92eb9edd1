import type { Archive } from "../archive/archive.js";
import { decodeText } from "../decode.js";
import { loadPage } from "../html/load.js";
import type { HtmlPage } from "../html/page.js";
import { addDeclarations, parseDeclarations } from "../html/style.js";
import { Stylesheet } from "../html/stylesheet.js";
import { attribute, findAll, removeAll, TEXT, textOf } from "../html/tree.js";

const HIDES = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const MAX_IMPORT_DEPTH = 2;

/** Unlike a page's, a chapter's style sheets are at hand, so they are put into it to show what they hide. */
export function loadChapter(archive: Archive, name: string): HtmlPage {
  const html = decodeText(archive.read(name), { kind: "html" }).replace(/<link\s[^<>]*>/gi, (link) => {
    const href = /\shref\s*=\s*["']([^"']*)/i.exec(link)?.[1];
    if (href === undefined || !/\srel\s*=\s*["']stylesheet/i.test(link)) return link;
    const media = /\smedia\s*=\s*(?:"[^"]*"|'[^']*')/i.exec(link)?.[0] ?? "";
    const css = styleSheet(archive, archive.locate(href, name), MAX_IMPORT_DEPTH);
    return `<style${media}>${css.replaceAll("<", " ")}</style>`;
  });
  const page = loadPage(Buffer.from(html), { contentType: "application/xhtml+xml; charset=utf-8" }, { isPart: true });
  removeHidden(page);
  return page;
}

/** A page keeps what a script might show. In a book, a rule that hides is the last word. */
function removeHidden({ body, resources }: HtmlPage): void {
  if (!resources.some((node) => node.tag === "style" && HIDES.test(textOf(node)))) return;
  const sheet = new Stylesheet(resources);
  removeAll(
    findAll(body, (node) => {
      if (node.tag === TEXT) return false;
      const style = addDeclarations(sheet.styleOf(node), parseDeclarations(attribute(node, "style") ?? ""));
      return style.get("display") === "none" || style.get("visibility") === "hidden";
    }),
  );
}

function styleSheet(archive: Archive, name: string, importDepth: number): string {
  if (!archive.has(name)) return "";
  return decodeText(archive.read(name), { kind: "text" }).replace(
    /@import\s*(?:url\(\s*)?["']?([^"'()\s;@]+)["']?\s*\)?;/gi,
    (_, href: string) => (importDepth > 0 ? styleSheet(archive, archive.locate(href, name), importDepth - 1) : ""),
  );
}
