import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { type ExtractOptions, extract } from "../runtime/exports.js";
import { EXIT, note, print, printJson, UsageError } from "./output.js";

/** What a server would say of such a file. Anything else is sniffed. */
const MEDIA_TYPES: Record<string, string> = {
  ".htm": "text/html",
  ".html": "text/html",
  ".xhtml": "application/xhtml+xml",
  ".md": "text/markdown",
  ".txt": "text/plain",
};

async function readInput(file: string): Promise<Buffer> {
  if (file === "-") return buffer(process.stdin);
  if (/^https?:\/\//i.test(file)) throw new UsageError("extract reads a file. To read a URL, use fetch.");
  return readFile(file).catch((error: unknown) => {
    throw new UsageError(
      `${file} ${codeOf(error) === "ENOENT" ? "does not exist." : `cannot be read: ${messageOf(error)}`}`,
    );
  });
}

export async function extractFile(file: string, options: ExtractOptions & { json?: boolean }): Promise<number> {
  const { url, format, contentType = MEDIA_TYPES[extname(file).toLowerCase()] } = options;
  const document = await extract(await readInput(file), { url, contentType, format });
  if (options.json) {
    await printJson(document);
    return EXIT.done;
  }
  for (const [label, value] of Object.entries({
    Title: document.title,
    Author: document.author,
    Date: document.date,
  })) {
    if (value) note(`${label}: ${oneLine(value, 200)}`);
  }
  for (const { message } of document.warnings) note(`Warning: ${message}`, "yellow");
  for (const { kind, chars } of document.leftOut ?? []) note(`Left out: ${kind} (${chars} characters)`, "yellow");
  if (document.nextPage) note(`Next page: ${oneLine(document.nextPage)}`, "yellow");
  await print(document.content);
  return EXIT.done;
}
