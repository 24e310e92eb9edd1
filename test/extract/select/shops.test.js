import { describe, expect, test } from "vitest";
import { loadPage } from "../../../src/extract/html/load.ts";
import { decide } from "../../../src/extract/select/decide.ts";
import { surveyOf } from "../../../src/extract/select/survey.ts";
import { expectContent, FRAMES, PROSE, paragraphs, read } from "./pages.js";

const OFFERS = ["anchor", "fender", "compass", "lantern", "paddle", "bucket", "whistle"].map((item, i) => [
  `Harbour ${item}`,
  `£${12 + i}.50`,
]);

describe.each(["landmarks", "classes"])("a shop framed by %s", (frame) => {
  test("keeps a product's price with its description", async () => {
    const page = `<h1>Brass lantern</h1><div class="buy"><div class="price">£48.00</div><button>Add to basket</button></div>
      <div class="description">${paragraphs(0, 6)}</div>`;
    const reading = await read("Brass lantern", FRAMES[frame](page), { url: "https://example.org/products/lantern" });
    expectContent(reading, ["£48.00", ...PROSE]);
  });

  test("keeps each offer's name once, and its price, beside a long text", async () => {
    const card = ([name, price], i) => `<div class="card"><div class="narrow"><a href="/products/${i}">${name}</a></div>
      <h3><a href="/products/${i}">${name}</a></h3><div class="price">${price}</div></div>`;
    const page = `<h1>Deck gear</h1><div class="grid">${OFFERS.map(card).join("")}</div>
      <div class="rte">${paragraphs(0, 6)}</div>`;
    const options = { url: "https://example.org/collections/deck", format: "text" };
    const { content } = await read("Deck gear", FRAMES[frame](page), options);
    expect(content.match(/Harbour \w+|£[\d.]+/g)).toEqual(OFFERS.flat());
  });
});

test("a field that most cards keep is kept in all", () => {
  const card = ([name, price]) => `<div class="card"><h3>${name}</h3><div class="stock">${price} each</div></div>`;
  const survey = surveyOf(
    loadPage(Buffer.from(OFFERS.map(card).join("")), { contentType: "text/html; charset=utf-8" }),
  );
  const scores = Float32Array.from(survey.blocks, (_, i) => (i === survey.blocks.length - 1 ? 0.01 : 0.9));
  expect([...decide(survey, scores).kept]).toEqual(Array(2 * OFFERS.length).fill(1));
});
