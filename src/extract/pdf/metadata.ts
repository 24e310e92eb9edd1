import { decodeXML } from "entities/decode";
import type { Metadata } from "../document.js";
import { oneLine } from "../html/invisible.js";
import type { Block } from "./blocks.js";
import type { PdfFile } from "./file.js";

/** What programs put in the title field when the author left it empty. */
const PLACEHOLDER_TITLE =
  /^(?:untitled|no title|microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|dvi|pdf|tex|indd|qxd))$/i;
const MAX_XMP_BYTES = 64 * 1024;

export function metadataOf(file: PdfFile, bytes: Uint8Array, firstPage: Block[]): Metadata {
  const declared = oneLine(file.info("Title")) || fromXmp(bytes, "dc:title");
  const [first, second] = firstPage.filter((block) => block.kind === "heading").sort((a, b) => b.size - a.size);
  const largest = first?.size === second?.size ? undefined : first;
  const day = /^(?:D:)?(\d{4})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])/.exec(file.info("CreationDate").trim());
  return {
    title: declared && !PLACEHOLDER_TITLE.test(declared) ? declared : (largest?.text ?? ""),
    author: oneLine(file.info("Author")) || fromXmp(bytes, "dc:creator") || undefined,
    date: day?.slice(1).join("-"),
    language: oneLine(file.language) || undefined,
  };
}

/** PDFium does not read XMP, which is stored as plain text. Pictures have their own, so the catalog must name it. */
function fromXmp(bytes: Uint8Array, field: "dc:title" | "dc:creator"): string {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const textAt = (start: number, length: number): string => file.toString("utf8", Math.max(0, start), start + length);
  const catalog = file.lastIndexOf("/Catalog");
  const [before, after] = [
    textAt(catalog - 1000, 1000)
      .split("endobj")
      .at(-1),
    textAt(catalog, 1000).split("endobj")[0],
  ];
  const number = catalog < 0 ? undefined : /\/Metadata (\d+) 0 R/.exec(`${before}${after}`)?.[1];
  const only = file.indexOf("<x:xmpmeta");
  const start = number
    ? Math.max(file.lastIndexOf(`\n${number} 0 obj`), file.lastIndexOf(`\r${number} 0 obj`))
    : catalog < 0 && only === file.lastIndexOf("<x:xmpmeta")
      ? only
      : -1;
  const packet = start < 0 ? "" : (textAt(start, MAX_XMP_BYTES).split("endstream")[0] ?? "");
  const element = packet.split(`<${field}>`)[1]?.split(`</${field}>`)[0] ?? "";
  const values = Array.from(element.matchAll(/<rdf:li[^<>]*>([^<]*)/g), ([, value = ""]) => oneLine(decodeXML(value)));
  return (field === "dc:title" ? values.slice(0, 1) : values).join(", ");
}
