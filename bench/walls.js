// Counts the warnings that call a page with real content a wall, a shell or nearly empty.
//   npm run build && node bench/walls.js CORPUS_DIR
import { loadPage } from "../dist/extract/html/load.js";
import { wallWarnings } from "../dist/extract/html/walls.js";
import { readBytes, readCorpus } from "./corpus.js";

if (process.argv.length !== 3) {
  console.error("Usage: node bench/walls.js CORPUS_DIR");
  process.exit(2);
}

const pages = readCorpus(process.argv[2]).map((page) => ({
  ...page,
  hasContent: (page.text ?? page.with.join("")).trim() !== "",
  code: wallWarnings(loadPage(readBytes(page), { url: page.url }))[0]?.code,
}));
const real = pages.filter((page) => page.hasContent);
const alarms = real.filter((page) => page.code);
const empty = pages.filter((page) => !page.hasContent);

for (const { set, id, code, url } of alarms) console.log(code, set, id, url);
console.log(
  `False alarms: ${alarms.length} of ${real.length} pages with content (${((100 * alarms.length) / real.length).toFixed(2)}%)`,
);
console.log(
  `Warned: ${empty.filter((page) => page.code).length} of ${empty.length} pages that are labelled as having none`,
);
