import { getDocumentProxy } from "unpdf";
import { ToolError } from "../core/errors.js";
import type { Metadata, Reading, ReadOptions, Warning } from "./document.js";
import { dropInvisible } from "./html/invisible.js";
import { type Block, layOut } from "./pdf/blocks.js";
import { type Line, linesOf } from "./pdf/lines.js";
import { renderPages } from "./pdf/render.js";
import { findUrls, webLinks } from "./urls.js";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** Compressed pages can share their content, so a small file can hold any amount of text. */
const MAX_TEXT_CHARS = 20_000_000;
const MAX_LISTED_PAGES = 10;
/** What programs put in the title field when the author left it empty. */
const PLACEHOLDER_TITLE =
  /^(?:untitled|no title|microsoft (?:word|powerpoint) - .*|.*\.(?:docx?|dvi|pdf|tex|indd|qxd))$/i;

const UNDECODED_FONT: Warning = {
  code: "truncated",
  message:
    "Text in this PDF's Chinese, Japanese or Korean fonts could not be decoded and may be missing. Look for an HTML version.",
};

export async function readPdf(bytes: Uint8Array, options: ReadOptions): Promise<Reading> {
  let lacksCharacterMap = false;
  const pdf = await open(bytes, () => {
    lacksCharacterMap = true;
  });
  try {
    const { lines, links, damaged } = await readPages(pdf, options);
    if (damaged.length === lines.length) throw damagedError();
    const pages = layOut(lines);
    const markdown = options.format !== "text";
    const content = pages.some((blocks) => blocks.length > 0) ? renderPages(pages, markdown) : "";
    return {
      ...(await metadataOf(pdf, pages[0] ?? [])),
      content,
      warnings: [...(lacksCharacterMap ? [UNDECODED_FONT] : []), ...warningsFor(pages, damaged, pdf.numPages)],
      syntax: markdown ? "markdown" : "verbatim",
      anchors: new Map(),
      links: options.skipLinks ? [] : webLinks([...links, ...findUrls(content).map(({ url }) => url)]),
    };
  } finally {
    await pdf.destroy();
  }
}

async function open(bytes: Uint8Array, onMissingCharacterMap: () => void): Promise<Pdf> {
  /** PDF.js asks this for every font and character map that a file does not embed, so it loads nothing by itself. */
  class NoExternalData {
    async fetch({ kind }: { kind: string }): Promise<never> {
      if (kind === "cMapUrl") onMissingCharacterMap();
      throw new Error("External data is not loaded");
    }
  }
  try {
    // PDF.js takes over the buffer it is given, hence the copy.
    return await getDocumentProxy(new Uint8Array(bytes), {
      BinaryDataFactory: NoExternalData,
      isEvalSupported: false,
      useWorkerFetch: false,
      useWasm: false,
      verbosity: 0,
    });
  } catch (cause) {
    if ((cause as Error | undefined)?.name !== "PasswordException") throw damagedError(cause);
    const message = "This PDF is encrypted and needs a password. Look for an unprotected copy.";
    throw new ToolError("unsupported_content", message, { cause });
  }
}

function damagedError(cause?: unknown): ToolError {
  const message = "This PDF is damaged or incomplete and cannot be read. Look for another copy.";
  return new ToolError("unsupported_content", message, { cause });
}

async function readPages(
  pdf: Pdf,
  { skipLinks }: ReadOptions,
): Promise<{ lines: Line[][]; links: string[]; damaged: number[] }> {
  const lines: Line[][] = [];
  const links: string[] = [];
  const damaged: number[] = [];
  let chars = 0;
  for (let number = 1; number <= pdf.numPages && chars < MAX_TEXT_CHARS; number++) {
    try {
      const page = await pdf.getPage(number);
      const pageLines = linesOf(await page.getTextContent());
      const annotations = skipLinks ? [] : await page.getAnnotations().catch(() => []);
      for (const { url } of annotations) if (url) links.push(url);
      page.cleanup();
      for (const { text } of pageLines) chars += text.length;
      lines.push(pageLines);
    } catch {
      damaged.push(number);
      lines.push([]);
    }
  }
  return { lines, links, damaged };
}

function warningsFor(pages: Block[][], damaged: number[], pageCount: number): Warning[] {
  const warnings: Warning[] = [];
  const empty = pages.filter((blocks) => blocks.length === 0).length - damaged.length;
  // Books have blank pages; when most are without text, they are pictures.
  if (empty > pages.length / 2) {
    const which = empty === pages.length ? "This PDF has" : `${empty} of this PDF's ${pages.length} pages have`;
    const message = `${which} no text layer: it is probably a scan or images only, and no OCR is done. Look for a text version.`;
    warnings.push({ code: "no_text", message });
  }
  if (damaged.length > 0) {
    const listed = damaged.slice(0, MAX_LISTED_PAGES).join(", ") + (damaged.length > MAX_LISTED_PAGES ? ", …" : "");
    warnings.push({ code: "truncated", message: `Some pages of this PDF are damaged and were left out: ${listed}.` });
  }
  if (pages.length < pageCount) {
    const message = `This PDF holds too much text: only ${pages.length} of its ${pageCount} pages were read.`;
    warnings.push({ code: "truncated", message });
  }
  return warnings;
}

async function metadataOf(pdf: Pdf, firstPage: Block[]): Promise<Metadata> {
  const found = await pdf.getMetadata().catch(() => undefined);
  const info = (found?.info ?? {}) as Record<string, unknown>;
  const clean = (value: unknown): string | undefined => {
    const text = Array.isArray(value) ? value.join(", ") : value;
    return (
      (typeof text === "string" &&
        dropInvisible(text)
          .replace(/[\s\p{Cc}]+/gu, " ")
          .trim()) ||
      undefined
    );
  };
  const declared = clean(info.Title) ?? clean(found?.metadata?.get("dc:title"));
  const [first, second] = firstPage.filter(({ kind }) => kind === "heading").sort((a, b) => b.size - a.size);
  const largest = first?.size === second?.size ? undefined : first;
  const day = /^(?:D:)?(\d{4})(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])/.exec(clean(info.CreationDate) ?? "");
  return {
    title: declared && !PLACEHOLDER_TITLE.test(declared) ? declared : (largest?.text ?? ""),
    author: clean(info.Author) ?? clean(found?.metadata?.get("dc:creator")),
    date: day?.slice(1).join("-"),
    language: clean(info.Language),
  };
}
