import type { Inbound } from "../../gate/release.js";
import type { Snapshot } from "./types.js";

const METADATA = ["title", "author", "date", "site", "language"] as const;

/** A snapshot in the form in which the gate judges and redacts it. */
export function inboundPage(snapshot: Snapshot): Inbound<Snapshot> {
  const { chain, parts, status, label } = snapshot;
  const finalUrl = chain.at(-1) as URL;
  return {
    body: snapshot,
    label,
    reason: `read ${finalUrl.origin}${finalUrl.pathname}`,
    url: finalUrl,
    parts,
    status,
    // The last is for rules alone. It has the fragment, which the model is not shown.
    textsOf: ({ page, url, retryAfter = "" }) => ({
      texts: [page.content, url, retryAfter, ...METADATA.map((name) => page[name] ?? ""), finalUrl.href],
      offsets: page.anchors.offsets,
    }),
    withTexts(body, { texts: [content = "", url = "", retryAfter, ...metadata], offsets = new Int32Array() }) {
      const page = { ...body.page, content, anchors: { ...body.page.anchors, offsets } };
      for (const [index, name] of METADATA.entries()) if (page[name]) page[name] = metadata[index] as string;
      return { ...body, page, url, retryAfter };
    },
    summary: ({ page: { title, content } }) => ({ title, content }),
  };
}
