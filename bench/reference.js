// On reference pages: how often `find`, given only the name of an option, returns the start of its description.
//   node bench/reference.js FILE.html...
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseHTML } from "linkedom";
import { Pool } from "../dist/core/pool.js";
import { profileOf } from "../dist/runtime/config.js";
import { READ } from "../dist/tools/fetch/jobs.js";
import { present } from "../dist/tools/fetch/present.js";
import { lettersOf, percent } from "./passages.js";

const DESCRIPTION_LETTERS = 60;
const ENOUGH_CHARS = 6000;
/** The name that opens a term: `--since=<date>`, `os.stat(path)`, `class Formatter`, `work_mem (integer)`. */
const NAME = /^(?:(?:class|exception) )?(-{1,2}[a-z][\w-]*|[a-z]\w*(?:[._]\w+)+)/i;

/** Terms of definition lists and headings that are code, where the page defines that name only once. */
function optionsOf(html) {
  const found = new Map();
  for (const term of parseHTML(html).document.querySelectorAll("dt, :is(h2, h3, h4, h5):has(> code)")) {
    const name = NAME.exec(term.textContent.trim().replaceAll("\n", " "))?.[1];
    let body = term.nextElementSibling;
    while (body && !body.matches("dd, p")) body = body.nextElementSibling;
    const description = lettersOf(body?.textContent ?? "").slice(0, DESCRIPTION_LETTERS);
    if (name && description) found.set(name, found.has(name) ? undefined : description);
  }
  return [...found].filter(([, description]) => description);
}

async function measure(file) {
  const bytes = readFileSync(file);
  const url = `https://docs.example.org/${basename(file)}`;
  const [pool, deadline] = [new Pool(), new AbortController()];
  const page = await pool.run(
    READ,
    { bytes, options: { url, contentType: "text/html" } },
    { size: 0 },
    deadline.signal,
  );
  const gate = { profile: await profileOf({}), deadline };
  const [options, letters] = [optionsOf(bytes.toString()), lettersOf(page.content)];
  const common = { shown: { page, url }, classification: "PUBLIC", target: new URL(url), gate, pool };
  const sizes = [];
  let [returned, first] = [0, 0];
  for (const [find, description] of options) {
    const { text, data } = await present({ ...common, parameters: { url, mode: "readability", find } });
    const position = data.passages.findIndex((passage) => lettersOf(passage.text).includes(description));
    sizes.push(text.length);
    if (position >= 0 && text.length < ENOUGH_CHARS) returned++;
    if (position === 0) first++;
  }
  return {
    characters: page.content.length,
    options: options.length,
    extracted: percent(options.filter(([, description]) => letters.includes(description)).length / options.length),
    returned: percent(returned / options.length),
    "as first passage": percent(first / options.length),
    "largest answer": Math.max(...sizes),
  };
}

const files = process.argv.slice(2);
if (files.length === 0) {
  console.error("Usage: node bench/reference.js FILE.html...");
  process.exit(2);
}
const rows = {};
for (const file of files) rows[basename(file)] = await measure(file);
console.table(rows);
