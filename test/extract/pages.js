import { loadPage } from "../../src/extract/html/load.ts";
import { readHtml } from "../../src/extract/html/read.ts";
import { LinkResolver } from "../../src/extract/html/urls.ts";
import { render } from "../../src/extract/markdown/render.ts";

export const PAGE_URL = "https://example.org/docs/page";

/** Renders all that a page shows. Leaving out the choice of main content keeps these tests apart from the model. */
export function renderAll(html, format = "markdown") {
  const { body, base, footnotes } = loadPage(Buffer.from(html), { url: PAGE_URL, contentType: "text/html" });
  const links = new LinkResolver(base);
  return render(body, { format, pageUrl: PAGE_URL, resolve: (href) => links.resolve(href), footnotes, maxLength: 1e7 });
}

export const markdownOf = (html) => renderAll(html).content;

export const read = (html, options) => readHtml(Buffer.from(html), { url: PAGE_URL, ...options });
