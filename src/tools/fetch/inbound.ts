import type { Inbound } from "../../gate/release.js";
import type { FetchWarning, Page, Snapshot } from "./types.js";

const OTHER_TEXTS = ["title", "author", "date", "site", "language", "nextPage"] as const;

const NEXT_PAGE_WITHHELD: FetchWarning = {
  code: "next_page_withheld",
  message: "The document goes on at an address that policy has redacted, so the next page cannot be given.",
};

/** A redacted address leads somewhere else, so it is not offered. */
function withoutNextPage({ nextPage: _, ...page }: Page): Page {
  return { ...page, warnings: [...page.warnings, NEXT_PAGE_WITHHELD] };
}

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
      texts: [
        page.content,
        page.listedFrom?.content ?? "",
        url,
        retryAfter,
        ...OTHER_TEXTS.map((name) => page[name] ?? ""),
        finalUrl.href,
      ],
      offsets: page.anchors.offsets,
    }),
    withTexts(
      body,
      { texts: [content = "", source = "", url = "", retryAfter, ...others], offsets = new Int32Array() },
    ) {
      const page = { ...body.page, content, anchors: { ...body.page.anchors, offsets } };
      if (page.listedFrom) page.listedFrom = { ...page.listedFrom, content: source };
      for (const [index, name] of OTHER_TEXTS.entries()) if (page[name]) page[name] = others[index] as string;
      return { ...body, page: page.nextPage === body.page.nextPage ? page : withoutNextPage(page), url, retryAfter };
    },
    summary: ({ page: { title, content, listedFrom, nextPage, leftOut, image } }) => ({
      title,
      content: listedFrom ? `${content}\n\n${listedFrom.content}` : content,
      ...(nextPage && { nextPage }),
      ...(leftOut && { leftOut: structuredClone(leftOut) }),
      ...(image && { image: { ...image } }),
    }),
  };
}
