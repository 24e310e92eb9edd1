import { expect, test } from "vitest";
import { FRAMES, PROSE, paragraphs, read } from "../select/pages.js";

const NAME = "Brass lantern";
const jsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`;
const declared = (offers, rest) => jsonLd({ "@type": "Product", name: NAME, offers, ...rest });
const price = (html) => `<div class="price">${html}</div>`;

function product(offer, { head, format, after = "" } = {}) {
  const page = `<div class="product"><h1>${NAME}</h1>${offer}<button>Add to basket</button>
    <div class="description">${paragraphs(0, 4)}</div></div>${after}`;
  return read(NAME, FRAMES.landmarks(page), { url: "https://example.org/products/lantern", head, format });
}
const opening = async (...args) => (await product(...args)).content.split("\n")[0];

test.each([
  ["£48.00", "£48.00"],
  ["1.299,50 €", "1.299,50 €"],
  ["$48<sup>99</sup>", "$48.99"],
  ["12 990 руб.", "12 990 руб."],
  ["<span>48</span> <!-- tax --> <span> zł</span>", "48 zł"],
  ["<div>£</div><div>4</div><div>80</div><div>per kg</div>", "4.80 £ per kg"],
  ["From £48", "from £48"],
  ["£48 – £60", "£48 to £60"],
  ["£4.80 / kg", "£4.80 / kg"],
  ["<del>£60</del> <ins>£48</ins>", "£48 · was ~~£60~~"],
  ['<span class="old-price">£60</span> <span>£48</span>', "£48 · was ~~£60~~"],
  ["<span>RRP: £60</span> <span>£48</span> <span>Save £12</span>", "£48 · was ~~£60~~"],
])("a product that shows %s opens with its price", async (html, said) => {
  expect(await opening(price(html))).toBe(`Price: ${said}`);
});

test.each(["Free delivery over £50", "4 payments of £12", "Shipping: £3.50", "£10 off"])(
  "“%s” is not taken for the price",
  async (other) => {
    expect(await opening(price(other) + price("£48.00"))).toBe("Price: £48.00");
  },
);

test("a price that a style rule strikes is the old one", async () => {
  const head = "<style>.a .b{text-decoration:line-through}</style>";
  expect(await opening('<p class="a"><span class="b">£60</span><span>£48</span></p>', { head })).toBe(
    "Price: £48 · was ~~£60~~",
  );
});

test("microdata gives the price, the stock and the rating", async () => {
  const offer = `<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" content="${NAME}">
    <div itemprop="offers" itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="48.5">
    <meta itemprop="priceCurrency" content="EUR"><link itemprop="availability" href="https://schema.org/InStock"></div>
    <div itemscope itemtype="https://schema.org/AggregateRating"><meta itemprop="ratingValue" content="4.5">
    <meta itemprop="reviewCount" content="12"></div></div>`;
  expect(await opening(offer)).toBe("Price: 48.50 EUR · in stock · rated 4.5 of 5 (12 reviews)");
});

test("variants give a range, and say that only some are in stock", async () => {
  const head = declared([
    { price: 48, priceCurrency: "GBP", availability: "https://schema.org/InStock" },
    { price: 60, priceCurrency: "GBP", availability: "https://schema.org/OutOfStock" },
  ]);
  expect(await opening("", { head })).toBe("Price: 48 to 60 GBP · some variants in stock");
});

test("the price under the name wins over a declared one that is before tax", async () => {
  const head = declared({ price: 40, priceCurrency: "GBP" });
  expect(await opening(price("£48.00"), { head })).toBe("Price: £48.00");
});

test("the price of a related product is not borrowed", async () => {
  const card = (name) =>
    `<div class="card"><img src="/a.jpg"><a href="/products/${name}">${name}</a>${price("£9")}</div>`;
  const head = jsonLd(["Fender", "Paddle"].map((name) => ({ "@type": "Product", name, offers: { price: 9 } })));
  const { content } = await product("", { head, after: `<div>${card("Fender")}${card("Paddle")}</div>` });
  expect(content).not.toContain("Price:");
});

test("the price in an advertisement is not borrowed", async () => {
  const advert = `<div class="item-sponsored"><a href="/products/fender">Harbour fender</a>${price("£9")}</div>`;
  expect(await opening(advert + price("£48.00"))).toBe("Price: £48.00");
});

test("a listing that claims to be a product is given no line", async () => {
  const card = (i) => `<div class="tile"><div>Harbour fender ${i}</div>${price(`£1${i}.50`)}</div>`;
  expect(await opening(`<div>${[...Array(9).keys()].map(card).join("")}</div>`)).not.toContain("Price:");
});

test("a page that claims nothing is a product's if a price stands under its name", async () => {
  const page = `<h1>${NAME}</h1>${price("270,00 Kn")}${paragraphs(0, 4)}`;
  expect((await read(NAME, FRAMES.landmarks(page))).content).toMatch(/^Price: 270,00 Kn\n/);
});

test.each([null, "", "free", -3, {}, [[]], "1e999"])("a declared price of %j gives no line", async (value) => {
  const { content } = await product("", { head: declared({ price: value }) });
  expect(content).toContain(PROSE[0]);
  expect(content).not.toContain("Price:");
});

test("an article that mentions a price is given no line", async () => {
  const page = `<article><h1>Quay to close</h1><p>Repairs cost £480,000</p>${paragraphs(0, 6)}</article>`;
  expect((await read("Quay to close", FRAMES.landmarks(page))).content).not.toContain("Price:");
});

test("plain text has the page's own price, and no line of ours", async () => {
  const { content } = await product(price("£48.00"), { format: "text" });
  expect(content).toContain("£48.00");
  expect(content).not.toContain("Price:");
});

test("a recipe keeps each group of ingredients from a side column", async () => {
  const group = (name, ...items) => `<h3>${name}</h3><ul>${items.map((item) => `<li>${item}</li>`).join("")}</ul>`;
  const page = `<h1>Chowder</h1><aside class="sidebar"><h2>Zutaten</h2>${group("Suppe", "400 g Fisch", "1 l Milch")}
    ${group("Dazu", "2 Zwiebeln", "Salz")}</aside><article>${paragraphs(0, 6)}</article>`;
  expect((await read("Chowder", FRAMES.landmarks(page))).content).toMatch(/400 g Fisch[\s\S]*Dazu[\s\S]*Salz/);
});

test("ingredients that only JSON-LD has are listed", async () => {
  const head = jsonLd({ "@type": "Recipe", recipeIngredient: ["400 g <b>haddock</b>", "Salt &amp; pepper"] });
  const { content } = await read("Chowder", FRAMES.landmarks(`<h1>Chowder</h1>${paragraphs(0, 6)}`), { head });
  expect(content).toMatch(/^## Ingredients\n\n- 400 g haddock\n- Salt & pepper\n/);
});

test.each([
  ["", true],
  ["<button>Add to basket</button>", false],
])("a label in place of the price, beside “%s”, says that it is out of stock: %s", async (button, isSaid) => {
  const page = `<div class="buy"><div>Sold out</div>${button}</div><h1>${NAME}</h1>${paragraphs(0, 4)}`;
  const { content } = await read(NAME, FRAMES.landmarks(page), { url: "https://example.org/products/lantern" });
  expect(content.startsWith("Out of stock\n")).toBe(isSaid);
});

test.each([
  '<div class="review"><span class="author">Ada Byrne</span><p>It lights the whole cabin.</p></div>',
  '<div itemprop="review" itemscope><meta itemprop="author" content="Ada Byrne"><p>It lights the cabin.</p></div>',
])("a reviewer is not the page's author: %s", async (after) => {
  expect((await product(price("£48.00"), { after })).author).toBeUndefined();
});
