// A book's chapters are XHTML, so they are read as pages are, with the same rules for hidden text.
import { ToolError } from "../../core/errors.js";
import { Archive } from "../archive/archive.js";
import { damagedError } from "../archive/errors.js";
import { MAX_TITLE_LENGTH, metadataIn } from "../archive/properties.js";
import { attributeOf, childOf, childrenOf, descendantsOf, textIn, type XmlElement } from "../archive/xml.js";
import type { Reading, ReadOptions } from "../document.js";
import { oneLine } from "../html/invisible.js";
import { createElement } from "../html/tree.js";
import { readingOf } from "../tree-reading.js";
import { Book } from "./book.js";
import { loadChapter } from "./chapter.js";

const CONTAINER = "META-INF/container.xml";

interface Item {
  name: string;
  type: string;
  properties: string;
}

/** Undefined for a zip file that is no EPUB. */
export function readEpub(bytes: Uint8Array, options: ReadOptions): Reading | undefined {
  const archive = new Archive(bytes);
  if (!archive.has(CONTAINER)) {
    if (archive.has("mimetype") && archive.read("mimetype").includes("epub")) throw damagedError("book");
    return undefined;
  }
  const rootFile = descendantsOf(archive.xml(CONTAINER), "rootfile")[0]?.attributes["full-path"] ?? "";
  const packageName = archive.locate(rootFile, "");
  const description = archive.xml(packageName);
  const metadata = metadataIn(childOf(description, "metadata"));
  const items = itemsOf(description, packageName, archive);
  const listed = childrenOf(childOf(description, "spine"), "itemref").map(({ attributes }) =>
    items.get(attributes.idref),
  );
  const names = [...new Set(listed.flatMap((item) => (item && !item.type.startsWith("image/") ? item.name : [])))];
  refuseDrm(archive, names);
  const present = names.filter((name) => archive.has(name));
  if (present.length === 0) throw damagedError("book");

  const contents = contentsOf([...items.values()], archive);
  const book = new Book(metadata.title);
  for (const name of present) book.add(loadChapter(archive, name), contents.get(name), contents.size > 0);
  const reading = readingOf(createElement("div", true, book.blocks), options, book.footnotes);
  if (present.length < names.length || listed.includes(undefined)) {
    reading.warnings.push({ code: "truncated", message: "This book is damaged: some of its chapters are missing." });
  }
  if (book.blocks.length === 0) {
    reading.warnings.push({ code: "no_text", message: "This book has no text. Its pages may be pictures." });
  }
  return { ...reading, ...metadata };
}

function itemsOf(description: XmlElement, packageName: string, archive: Archive): Map<string | undefined, Item> {
  return new Map(
    childrenOf(childOf(description, "manifest"), "item").map(({ attributes }) => {
      const { id, href = "", "media-type": type = "", properties = "" } = attributes;
      return [id, { name: archive.locate(href, packageName), type, properties }];
    }),
  );
}

/** Books without DRM list their fonts here too, so only a chapter counts. */
function refuseDrm(archive: Archive, chapters: string[]): void {
  const references = descendantsOf(archive.xmlIfSound("META-INF/encryption.xml"), "CipherReference");
  const encrypted = new Set(references.map(({ attributes }) => archive.locate(attributes.URI ?? "", "")));
  if (!chapters.some((name) => encrypted.has(name))) return;
  throw new ToolError(
    "unsupported_content",
    "This book is encrypted (DRM) and cannot be read. Look for an unprotected copy.",
  );
}

/** What the table of contents first calls each file: EPUB 3's, or else EPUB 2's. */
function contentsOf(items: Item[], archive: Archive): Map<string, string> {
  const titles = new Map<string, string>();
  const add = (from: Item, href: string | undefined, label: XmlElement | undefined): void => {
    const name = archive.locate(href ?? "", from.name);
    if (!titles.has(name)) titles.set(name, oneLine(textIn(label), MAX_TITLE_LENGTH));
  };
  const page = items.find(({ properties }) => /\bnav\b/.test(properties));
  const list = descendantsOf(archive.xmlIfSound(page?.name), "nav").find((nav) =>
    /\btoc\b/.test(attributeOf(nav, "type") ?? "toc"),
  );
  if (page) for (const link of descendantsOf(list, "a")) add(page, link.attributes.href, link);
  const map = titles.size > 0 ? undefined : items.find(({ type }) => type.includes("dtbncx"));
  for (const point of descendantsOf(archive.xmlIfSound(map?.name), "navPoint")) {
    add(map as Item, childOf(point, "content")?.attributes.src, childOf(point, "navLabel"));
  }
  return titles;
}
