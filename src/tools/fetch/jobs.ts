// The work of reading a download that grows with the document.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { digest } from "../../core/digest.js";
import type { Job } from "../../core/job.js";
import { sha256 } from "../../core/sha256.js";
import type { Reading } from "../../extract/document.js";
import { type BodyToRead, INLINE_BYTES } from "../../extract/effort.js";
import { readDocument } from "../../extract/read.js";
import type { TextDocument } from "../../extract/structure.js";
import { linksIn } from "../../extract/urls.js";
import { faultOf } from "../web-url.js";
import { linkMarksOf } from "./links.js";
import type { HeldHtml, Page } from "./types.js";

/** A page shrinks to about a fifth, in less than a tenth of the time that reading it takes. */
const FASTEST = { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } };

function pageOf({ anchors, links, nextPage, ...rest }: Reading): Page {
  const packed = { names: JSON.stringify([...anchors.keys()]), offsets: Int32Array.from(anchors.values()) };
  // It is shown outside the boundary. Once parsed, an address has no spaces, line breaks or angle brackets.
  const next = URL.parse(nextPage ?? "");
  const onward = next && !faultOf(next) && { nextPage: next.href };
  const hashes = { version: digest(rest.content), contentHash: sha256(rest.content) };
  return { ...rest, ...onward, ...linkMarksOf(links), anchors: packed, ...hashes };
}

export const READ: Job<BodyToRead & { holdsHtml?: boolean }, Page> = {
  name: "read",
  inlineSize: INLINE_BYTES,
  load:
    async () =>
    async ({ bytes, options, holdsHtml }) => {
      // A copy, since zlib may return a view of a larger buffer.
      const packed = holdsHtml && new Uint8Array(brotliCompressSync(bytes, FASTEST));
      const html = packed && { packed, size: bytes.length, contentType: options.contentType };
      return { ...pageOf(await readDocument(bytes, options)), ...(html && { html }) };
    },
};

export const READ_FULL: Job<{ html: HeldHtml; url: string }, Page> = {
  name: "read full",
  inlineSize: INLINE_BYTES,
  load:
    async () =>
    async ({ html: { packed, contentType }, url }) =>
      pageOf(await readDocument(brotliDecompressSync(packed), { url, contentType, full: true, skipLinks: true })),
};

export const LIST_LINKS: Job<{ from: HeldHtml | TextDocument; url: string; skipMarks: boolean }, Page> = {
  name: "list links",
  inlineSize: INLINE_BYTES / 4,
  load:
    async () =>
    async ({ from, url, skipMarks }) => {
      const { listLinks } = await import("../../extract/links/list.js");
      const found =
        "packed" in from
          ? (await import("../../extract/links/html.js")).linksOfHtml(brotliDecompressSync(from.packed), {
              url,
              contentType: from.contentType,
            })
          : (await import("../../extract/links/text.js")).linksOfText(from, url);
      const { content, urls, isCut } = listLinks(found, url);
      const message = "There are too many links to list them all, and the last are missing.";
      const warnings = isCut ? [{ code: "truncated" as const, message }] : [];
      const links = skipMarks ? [] : urls;
      return pageOf({ title: "", content, warnings, syntax: "markdown", anchors: new Map(), links });
    },
};

/** Never inline: each of thousands of relative links grows by the length of the page's URL. */
export const LINKS: Job<{ content: string; url: string }, readonly string[]> = {
  name: "links",
  inlineSize: 0,
  load:
    async () =>
    ({ content, url }) =>
      linkMarksOf(linksIn(content, true, url)).linkMarks,
};
