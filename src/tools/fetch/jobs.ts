// The work of reading a download that grows with the document.
import type { Job } from "../../core/job.js";
import { type BodyToRead, INLINE_BYTES } from "../../extract/effort.js";
import { readDocument } from "../../extract/read.js";
import { linksIn } from "../../extract/urls.js";
import { digest } from "../marks.js";
import { linkMarksOf } from "./links.js";
import type { Page } from "./types.js";

export const READ: Job<BodyToRead, Page> = {
  name: "read",
  inlineSize: INLINE_BYTES,
  load:
    async () =>
    async ({ bytes, options }) => {
      const { anchors, links, ...rest } = await readDocument(bytes, options);
      const packed = { names: JSON.stringify([...anchors.keys()]), offsets: Int32Array.from(anchors.values()) };
      return { ...rest, ...linkMarksOf(links), anchors: packed, version: digest(rest.content) };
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
