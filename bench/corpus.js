// Reads a corpus of labelled pages and scores extracted text by each set's published metric.
// A corpus is a folder of sets; a set is `index.jsonl.gz` (a row a page) and `html/<id>.html.gz`.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";

export const FOLDS = 5;

/** Where training leaves the model that has seen no site of the fold. The name ties it to the model trained with it. */
export const foldModelFile = (model, fold) =>
  new URL(`../.cache/model-${draw(model)}-fold-${fold}.bin`, import.meta.url);

/** The files of the models that were trained with the shipped one, if they are there. */
export function foldModelFiles(model) {
  const files = Array.from({ length: FOLDS }, (_, fold) => foldModelFile(model, fold));
  return files.every(existsSync) ? files : undefined;
}

/** Every page of every set, in the order of the indexes. The folder of one set will do too. */
export function readCorpus(directory) {
  const indexOf = (folder) => join(folder, "index.jsonl.gz");
  const folders = existsSync(directory) ? readdirSync(directory).map((name) => join(directory, name)) : [];
  const sets = [directory, ...folders.sort()].filter((folder) => existsSync(indexOf(folder)));
  if (sets.length === 0) throw new Error(`${directory} is not a corpus: no folder in it has an index.jsonl.gz`);
  return sets.flatMap((folder) =>
    gunzipSync(readFileSync(indexOf(folder)))
      .toString()
      .trim()
      .split("\n")
      .map((line) => {
        const row = JSON.parse(line);
        const site = siteOf(row);
        const file = join(folder, "html", `${row.id}.html.gz`);
        return { ...row, url: row.url || undefined, set: basename(folder), site, fold: draw(site) % FOLDS, file };
      }),
  );
}

/** Some pages were saved again as UTF-8, whatever they declare. */
export const sourceOf = ({ url, utf8 }) => ({ url, contentType: utf8 ? "text/html; charset=utf-8" : "text/html" });

export const readBytes = (page) => gunzipSync(readFileSync(page.file));

/** A number that depends on the text or bytes alone, for splits and samples that are the same in every run. */
export const draw = (text) => createHash("sha1").update(text).digest().readUInt32BE();

export const sample = (pages, size) => pages.toSorted((a, b) => draw(a.id) - draw(b.id)).slice(0, size);

/** The name before the public suffix, so that `shop.acme.com` and `acme.co.uk`, which share templates, are one site. */
function siteOf({ url, id }) {
  // An archived page's address ends with the original one, and a few rows have only `tag::host-page.html`.
  const host = /^.*(?:https?:\/\/|::(?:www\.)?)([\w.-]+)/.exec(url)?.[1];
  if (!host) return id;
  const name = url.includes("::") ? host.split(".")[0] : host.replace(/(\.(com?|org?|net|gov|gv|ac|edu))?\.\w+$/, "");
  return name.split(".").at(-1).toLowerCase();
}

export const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
/** For sets with Chinese or Japanese pages, where each character counts as a word. */
export const wordsOrCharactersOf = (text) =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ")
    .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
const SETS_BY_CHARACTER = new Set(["magic", "fundus", "daniel"]);
export const squeeze = (text) => text.normalize("NFC").replace(/\s+/g, " ").trim();

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const mean = (items, value) => sum(items, value) / items.length;
const f1Of = (precision, recall) => (precision + recall === 0 ? 0 : (2 * precision * recall) / (precision + recall));

/** Precision, recall and F1 of one page's bag of words. */
export function scoreWords(text, expectedText, split = wordsOf) {
  const [found, expected] = [split(text), split(expectedText)];
  if (found.length === 0 || expected.length === 0) {
    const agreement = found.length === expected.length ? 1 : 0;
    return { precision: agreement, recall: agreement, f1: agreement };
  }
  const unmatched = new Map();
  for (const word of expected) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  for (const word of found) if (unmatched.get(word)) unmatched.set(word, unmatched.get(word) - 1);
  const matched = expected.length - sum([...unmatched.values()], (count) => count);
  const [precision, recall] = [matched / found.length, matched / expected.length];
  return { precision, recall, f1: f1Of(precision, recall) };
}

const scorePage = (page, text) =>
  scoreWords(text, page.text, SETS_BY_CHARACTER.has(page.set) ? wordsOrCharactersOf : wordsOf);

/** How often `leftOut` is set on pages that lose much of their expected text, and on those that lose next to none. */
export function formatLeftOut(pages, readingOf) {
  const outcomes = pages
    .filter((page) => page.text !== undefined)
    .map((page) => ({ ...scorePage(page, readingOf(page).content), isSet: readingOf(page).leftOut !== undefined }));
  const rate = (some) => `${Math.round(100 * mean(some, ({ isSet }) => Number(isSet)))}% of ${some.length} pages`;
  const lossy = rate(outcomes.filter(({ recall }) => recall < 0.8));
  const whole = rate(outcomes.filter(({ recall }) => recall >= 0.98));
  return `leftOut is set on ${lossy} that lose over a fifth, and on ${whole} that lose at most 2%`;
}

function scoreFullTexts(pages, textOf) {
  const scores = pages.map((page) => ({ type: page.type, ...scorePage(page, textOf(page)) }));
  const byType = [...new Set(pages.map((page) => page.type))].sort().map((type) => {
    const ofType = scores.filter((score) => score.type === type);
    return [type, mean(ofType, (score) => score.f1)];
  });
  return {
    f1: mean(scores, (score) => score.f1),
    precision: mean(scores, (score) => score.precision),
    recall: mean(scores, (score) => score.recall),
    lost: mean(scores, (score) => (score.recall < 0.5 ? 1 : 0)),
    ...Object.fromEntries(byType),
  };
}

function scoreSnippets(pages, textOf) {
  const counts = pages.map((page) => {
    const text = squeeze(textOf(page));
    const present = (snippets) => snippets.filter((snippet) => text.includes(squeeze(snippet))).length;
    return { right: present(page.with), wrong: present(page.without) };
  });
  const right = sum(counts, (count) => count.right);
  const precision = right / sum(counts, (count) => count.right + count.wrong);
  const recall = right / sum(pages, (page) => page.with.length);
  return { f1: f1Of(precision, recall), precision, recall };
}

/** Scores by set: word F1 averaged over pages where the set has full texts, else F1 over its snippets. */
export function scoreSets(pages, textOf) {
  const scores = {};
  for (const set of new Set(pages.map((page) => page.set))) {
    const ofSet = pages.filter((page) => page.set === set);
    scores[set] = (ofSet[0].text === undefined ? scoreSnippets : scoreFullTexts)(ofSet, textOf);
  }
  return scores;
}

export function formatScores(scores) {
  const figures = (ofSet) => Object.entries(ofSet).map(([name, value]) => `${name}=${value.toFixed(3)}`);
  return Object.entries(scores)
    .map(([set, ofSet]) => `${set}: ${figures(ofSet).join(" ")}`)
    .join("\n");
}
