// Measures what share of the Markdown's tokens goes to addresses: those of links, and those of pictures.
//   npm install --no-save js-tiktoken && npm run build && node bench/tokens.js CORPUS_DIR
import { readDocument } from "../dist/extract/read.js";
import { readBytes, readCorpus, sample } from "./corpus.js";

const PAGES = 400;
const PICTURE = /(!\[(?:\\.|[^[\]\\])*\])\((?:\\.|[^\s()]|\([^\s()]*\))+\)/g;
const TARGET = /\]\((?:https?|mailto|tel):(?:\\.|[^\s()]|\([^\s()]*\))+\)/g;

const [directory] = process.argv.slice(2);
if (!directory) {
  console.error("Usage: node bench/tokens.js CORPUS_DIR");
  process.exit(2);
}

const { getEncoding } = await import("js-tiktoken");
const encoding = getEncoding("o200k_base");
const tokensOf = (text) => encoding.encode(text, "all").length;
const totals = { all: 0, pictures: 0, links: 0 };
const pages = sample(
  readCorpus(directory).filter(({ url }) => url?.startsWith("http")),
  PAGES,
);
for (const page of pages) {
  const { content } = await readDocument(readBytes(page), { url: page.url, contentType: "text/html" });
  const withLinks = content.replace(PICTURE, "$1");
  const [all, linked, bare] = [content, withLinks, withLinks.replace(TARGET, "]")].map(tokensOf);
  totals.all += all;
  totals.pictures += all - linked;
  totals.links += linked - bare;
}
const share = (tokens) => `${((100 * tokens) / totals.all).toFixed(1)}%`;
console.log(`${pages.length} pages, ${Math.round(totals.all / pages.length)} tokens a page (o200k_base)`);
console.log(`Link targets: ${share(totals.links)}. Addresses of pictures: ${share(totals.pictures)}.`);
