// Takes hints away from a page, so that the model also learns from pages like those of other years and languages.
import { draw } from "../bench/corpus.js";
import { TEXT } from "../dist/extract/html/tree.js";
import { outlineOf, textOfBlock } from "../dist/extract/select/outline.js";
import { labelBlocks } from "./labels.js";

const STORY_SIZES = [150, 1200];
const NEWER_TAGS = new Set("main article section nav aside header footer figure figcaption".split(" "));
const NEWER_ATTRIBUTES = new Set(["role", "itemprop", "data-testid", "aria-label"]);

/** Each changes a loaded page in place, on the given share of pages. */
const DISGUISES = {
  length: { share: 0.6, apply: shorten },
  headline: { share: 0.2, apply: withholdHeadline },
  address: { share: 0.85, apply: withholdAddress },
  markup: { share: 0.75, apply: withholdNewerMarkup },
  names: { share: 0.35, apply: withholdNames },
  language: { share: 0.7, apply: encipher },
};

/** Gives the corpus row that describes the page as it now is. The same `seed` always gives the same disguise. */
export function disguise(page, row, seed = "") {
  const changed = { ...row };
  for (const [name, { share, apply }] of Object.entries(DISGUISES)) {
    if (draw(`${seed} ${name} ${row.id}`) / 2 ** 32 < share) Object.assign(changed, apply(page, changed));
  }
  return changed;
}

function forEachNode(node, visit) {
  visit(node);
  for (const child of node.children) forEachNode(child, visit);
}

/** Most of the corpus's articles are long, and outweigh all around them. Much news is three paragraphs amid teasers. */
function shorten(page, row) {
  if (row.type !== "article") return;
  const { blocks } = outlineOf(page.body);
  const { labels } = labelBlocks(row, blocks);
  const [shortest, longest] = STORY_SIZES;
  let room = shortest + (draw(`size ${row.id}`) % (longest - shortest));
  const texts = [];
  for (const block of blocks.filter((_, i) => labels[i] > 0.5)) {
    if (room > 0) texts.push(textOfBlock(block));
    else for (const child of block.box.node.children.slice(block.from, block.to)) forEachNode(child, erase);
    room -= block.proseSize;
  }
  return { text: texts.join("\n") };
}

function erase(node) {
  node.text = "";
  if (node.tag === "img") node.tag = "span";
}

function withholdHeadline(page) {
  forEachNode(page.body, (node) => {
    if (node.tag === "h1") node.tag = "div";
  });
}

function withholdAddress(page) {
  const url = URL.parse(page.url ?? "");
  // A host such as `forum.acme.com` is a hint too, but links to the site must still look local.
  page.url = url ? `https://${url.host.replace(/^[^.]+\.(?=[^.]{4,}\.)/, "")}/a` : undefined;
}

/** Leaves what a page of 2010 had. */
function withholdNewerMarkup(page) {
  page.jsonLd = [];
  page.resources = page.resources.filter(
    ({ attributes }) => !attributes.some((value) => /^(?:og:|generator$)/.test(value)),
  );
  page.body.className = page.body.id = "";
  forEachNode(page.body, (node) => {
    if (NEWER_TAGS.has(node.tag)) node.tag = "div";
    node.attributes = node.attributes.filter((_, i, all) => !NEWER_ATTRIBUTES.has(all[i - (i % 2)]));
  });
}

/** Elements of one template still have one name, but it means nothing. */
function withholdNames(page) {
  forEachNode(page.body, (node) => {
    node.className = rotate(node.className);
    node.id = rotate(node.id);
  });
}

/** Makes a language that no word list knows, with the same lengths, capitals and punctuation. */
function encipher(page, row) {
  forEachNode(page.body, (node) => {
    if (node.tag === TEXT) node.text = rotate(node.text);
  });
  const { title, author } = page.metadata;
  page.metadata = { ...page.metadata, title: rotate(title), author: author && rotate(author) };
  for (const node of page.resources) {
    if (node.attributes.some((value) => /^(?:og:)?description$/.test(value)))
      node.attributes = node.attributes.map((value, i, all) => (all[i - 1] === "content" ? rotate(value) : value));
  }
  return { text: row.text && rotate(row.text), with: row.with?.map(rotate), without: row.without?.map(rotate) };
}

const rotate = (text) =>
  text.replace(/[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + (/[a-m]/i.test(letter) ? 13 : -13)));
