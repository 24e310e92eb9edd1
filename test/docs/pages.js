import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A block must not escape its check by another name for its language. */
const LANGUAGES = { typescript: "ts", javascript: "js", mjs: "js", yml: "yaml", bash: "sh", shell: "sh" };

export const descendants = (node) => [node, ...(node.children ?? []).flatMap(descendants)];

/** A page as a flat list of its Markdown nodes, each with `place`, such as `docs/mcp.md:12`. */
export function parsePage(path, source) {
  const tree = fromMarkdown(source, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });
  const nodes = descendants(tree).map((node) => {
    const line = node.position?.start.line;
    return { ...node, line, place: `${path}:${line}`, lang: LANGUAGES[node.lang] ?? node.lang };
  });
  const blocks = (...languages) => nodes.filter(({ type, lang }) => type === "code" && languages.includes(lang));
  return { path, nodes, blocks };
}

const inDocs = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

export const PAGES = ["README.md", ...inDocs].map((path) => parsePage(path, readFileSync(join(ROOT, path), "utf8")));

export const pageAt = (path) => PAGES.find((page) => page.path === path);

/** A page that is one block of code, for showing that a check can fail. */
export const pageWith = (language, code) => parsePage("docs/sample.md", `\`\`\`${language}\n${code}\n\`\`\`\n`);
