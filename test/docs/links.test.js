import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { descendants, PAGES, pageAt, parsePage, ROOT } from "./pages.js";

/** As GitHub makes them: without punctuation, and with a number after a repeat. */
function anchorsOf({ nodes }) {
  const slugs = nodes
    .filter(({ type }) => type === "heading")
    .map((heading) => descendants(heading).map(({ value = "" }) => value))
    .map((texts) => texts.join("").toLowerCase())
    .map((text) => text.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats ? `${slug}-${repeats}` : slug;
  });
}

const relativeLinks = ({ path, nodes }) =>
  nodes
    .filter(({ url }) => url !== undefined && !URL.canParse(url))
    .map(({ url, place }) => {
      const [file, anchor] = decodeURI(url).split("#");
      return { url, place, anchor, target: file ? posix.join(posix.dirname(path), file) : path };
    });

function brokenLinks(page) {
  const leadsSomewhere = ({ target, anchor }) => {
    const targetPage = target === page.path ? page : pageAt(target);
    if (!targetPage) return existsSync(join(ROOT, target));
    return anchor === undefined || anchorsOf(targetPage).includes(anchor);
  };
  return relativeLinks(page)
    .filter((link) => !leadsSomewhere(link))
    .map(({ place, url }) => `${place}: ${url}`);
}

test("each relative link leads to a file, and to a heading if it names one", () => {
  expect(PAGES.flatMap(brokenLinks)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = ["README.md", ...relativeLinks(pageAt("README.md")).map(({ target }) => target)];
  expect(PAGES.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});

test("the check finds a missing file, picture or heading", () => {
  const good = ["#the-users-words", "#the-users-words-1", "../README.md#limits", "../LICENSE", "https://a.test/b#c"];
  const bad = ["#the-users-words-2", "../README.md#nowhere", "nowhere.md", "README.md"];
  const links = [...good, ...bad].map((url) => `[a](${url})`).join(" ");
  const page = parsePage("docs/a.md", `# The user's words\n## The user's \`words\`\n${links} ![a](nowhere.svg)`);
  expect(brokenLinks(page)).toEqual([...bad, "nowhere.svg"].map((url) => `docs/a.md:3: ${url}`));
});
