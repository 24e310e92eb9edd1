import { ToolError } from "../../core/errors.js";
import { decodeText } from "../decode.js";
import type { Reading, ReadOptions } from "../document.js";
import { oneLine } from "../html/invisible.js";
import { loadPage } from "../html/load.js";
import { codeBlock, defuseTex } from "../markdown/escape.js";
import { structureOf } from "../structure.js";
import { readingOf } from "../tree-reading.js";
import { linksIn } from "../urls.js";
import { joined, PICTURE, printed, prose, withoutBase64 } from "./text.js";

type Json = Record<string, unknown>;

const MAX_TITLE_LENGTH = 300;
/** What Python prints for an object that has a richer form, such as `<Figure size 640x480>`. */
const PLACEHOLDER = /^(?:<[^\n]*>)?$/;

const objectOf = (value: unknown): Json => (typeof value === "object" && value !== null ? (value as Json) : {});
const objectsOf = (value: unknown): Json[] => (Array.isArray(value) ? value.map(objectOf) : []);

/** A Jupyter notebook's cells and results. Undefined for other JSON, which is then shown as it is. */
export function readNotebook(bytes: Uint8Array, options: ReadOptions): Reading | undefined {
  const notebook = parse(decodeText(bytes, { contentType: options.contentType, kind: "text" }));
  // Before version 4, cells lay in worksheets.
  const cells = [notebook, ...objectsOf(notebook.worksheets)].flatMap((holder) => objectsOf(holder.cells));
  if (!cells.some((cell) => typeof cell.cell_type === "string")) return undefined;
  const metadata = objectOf(notebook.metadata);
  const named = objectOf(metadata.language_info).name ?? objectOf(metadata.kernelspec).language;
  const language = /^[\w+#-]{1,30}$/.exec(joined(named))?.[0].toLowerCase() ?? "";
  const writer = new CellWriter(language, options);
  const content = cells
    .flatMap((cell) => writer.blocksOf(cell))
    .filter(Boolean)
    .join("\n\n");
  const authors = Array.isArray(metadata.authors) ? metadata.authors : [metadata.author];
  const names = authors.map((author) => joined(objectOf(author).name ?? author)).filter(Boolean);
  return {
    title: oneLine(joined(metadata.title) || openingHeading(cells), MAX_TITLE_LENGTH),
    author: oneLine(names.join(", "), MAX_TITLE_LENGTH) || undefined,
    content,
    warnings: [],
    syntax: options.format === "text" ? "verbatim" : "markdown",
    anchors: new Map(),
    links: options.skipLinks ? [] : linksIn(content, true, options.url),
  };
}

function parse(json: string): Json {
  try {
    return objectOf(JSON.parse(json));
  } catch (cause) {
    if (!json.includes('"cell_type"')) return {};
    const message =
      'This notebook is damaged or incomplete: it is not valid JSON. Mode "raw" of a fetch gives it as it is.';
    throw new ToolError("unsupported_content", message, { cause });
  }
}

/** The first cell may be a badge or a licence. */
function openingHeading(cells: Json[]): string {
  const opening = cells.slice(0, 5).map((cell) => prose(markdownOf(cell) ?? "", true));
  const [first] = structureOf({ content: opening.join("\n\n"), syntax: "markdown" }).headings;
  return first?.level === 1 ? first.title : "";
}

function markdownOf({ cell_type: type, source, level }: Json): string | undefined {
  if (type === "heading") return `${"#".repeat(Math.min(6, Math.max(1, Number(level) || 1)))} ${joined(source)}`;
  return type === "markdown" ? joined(source) : undefined;
}

class CellWriter {
  readonly #language: string;
  readonly #options: ReadOptions;
  readonly #isMarkdown: boolean;

  constructor(language: string, options: ReadOptions) {
    this.#language = language;
    this.#options = options;
    this.#isMarkdown = options.format !== "text";
  }

  blocksOf(cell: Json): string[] {
    const markdown = markdownOf(cell);
    if (markdown !== undefined) return [prose(markdown, this.#isMarkdown)];
    const source = printed(joined(cell.source ?? cell.input).replace(/\r\n?/g, "\n"));
    const results = mergeStreams(objectsOf(cell.outputs)).map((output) => this.#resultOf(output));
    return [this.#fenced(source, cell.cell_type === "code" ? this.#language : ""), ...results];
  }

  #resultOf(output: Json): string {
    const { output_type: type, text, traceback, ename, evalue } = output;
    if (type === "stream") return this.#fenced(printed(joined(text)), "output");
    if (type === "error" || type === "pyerr") {
      const [trace, name] = [printed(joined(traceback, "\n")), printed(`${joined(ename)}: ${joined(evalue)}`)];
      return this.#fenced(
        trace.includes(name.split("\n", 1)[0] as string) ? trace : `${trace}\n${name}`.trim(),
        "error",
      );
    }
    // Before version 4, the forms of a result lay in the output itself, under short names.
    const older = {
      "text/plain": text,
      "text/html": output.html,
      "image/png": output.png ?? output.jpeg ?? output.svg,
    };
    return this.#richResult(objectOf(output.data ?? older));
  }

  /** A result comes in several forms, of which one is written. */
  #richResult(forms: Json): string {
    const plain = printed(joined(forms["text/plain"]));
    const isPicture = Object.keys(forms).some((type) => /^image\/|plotly|vega/.test(type) && forms[type]);
    const mark = isPicture && this.#isMarkdown ? PICTURE : "";
    if (forms["text/markdown"]) return prose(joined(forms["text/markdown"]), this.#isMarkdown);
    if (!PLACEHOLDER.test(plain)) return [this.#fenced(plain, "output"), mark].filter(Boolean).join("\n\n");
    if (isPicture) return mark;
    if (forms["text/html"]) return this.#htmlResult(joined(forms["text/html"]));
    if (forms["text/latex"]) return defuseTex(printed(joined(forms["text/latex"])));
    const json = forms["application/json"];
    return this.#fenced(json === undefined ? plain : printed(JSON.stringify(json)), "output");
  }

  #htmlResult(html: string): string {
    const { body, footnotes } = loadPage(
      Buffer.from(html),
      { contentType: "text/html; charset=utf-8" },
      { isPart: true },
    );
    const { content } = readingOf(body, { format: this.#options.format, skipLinks: true }, footnotes);
    return withoutBase64(content) || (this.#isMarkdown && /<(?:img|svg)\b/i.test(html) ? PICTURE : "");
  }

  #fenced(text: string, language: string): string {
    return text !== "" && this.#isMarkdown ? codeBlock(text, language) : text;
  }
}

/** A kernel sends what a cell prints in pieces, which may end in the middle of a line. */
function mergeStreams(outputs: Json[]): Json[] {
  const merged: Json[] = [];
  for (const output of outputs) {
    const last = merged.at(-1);
    if (output.output_type === "stream" && last?.output_type === "stream" && last.name === output.name) {
      last.text = joined(last.text) + joined(output.text);
    } else merged.push(output);
  }
  return merged;
}
