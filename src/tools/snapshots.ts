import type { Level } from "../policy/levels.js";
import { type Redaction, redact } from "../policy/redact.js";
import type { Download } from "./download.js";
import type { Page } from "./receive.js";

/** A download as the session's cache holds it: unredacted, so that each use is judged by the policy afresh. */
export interface Snapshot extends Download {
  /** The highest of all that was loaded for it. */
  readonly classification: Level;
  /** A digest of the content. */
  readonly version: string;
}

const METADATA = ["title", "author", "date", "site", "language"] as const;

/** The page's text with everything else that the model may be shown of the response. */
export function textsOf({ page, chain, retryAfter }: Download): string[] {
  return [page.content, ...METADATA.map((name) => page[name]), chain.at(-1)?.href, retryAfter].filter(
    (text) => text !== undefined,
  );
}

/** A snapshot on its way to the model. */
export interface Shown {
  readonly page: Page;
  readonly url: string;
  readonly retryAfter?: string;
}

/** Paging a long document asks for the same redactions each time, and its structure is cached by the page object. */
const lastRedacted = new WeakMap<Page, { redactions: readonly Redaction[]; page: Page }>();

function redactPage(page: Page, redactions: readonly Redaction[]): Page {
  const last = lastRedacted.get(page);
  if (
    last?.redactions.length === redactions.length &&
    last.redactions.every((item, index) => item === redactions[index])
  )
    return last.page;
  const { text: content, moved } = redact(page.content, redactions);
  const anchors =
    content === page.content ? page.anchors : new Map([...page.anchors].map(([name, offset]) => [name, moved(offset)]));
  const redacted = { ...page, content, anchors };
  for (const name of METADATA) {
    const value = page[name];
    if (value !== undefined) redacted[name] = redact(value, redactions).text;
  }
  lastRedacted.set(page, { redactions, page: redacted });
  return redacted;
}

export function redactShown({ page, url, retryAfter }: Shown, redactions: readonly Redaction[]): Shown {
  return {
    page: redactPage(page, redactions),
    url: redact(url, redactions).text,
    retryAfter: retryAfter && redact(retryAfter, redactions).text,
  };
}

/** Two bytes a character, for the text and a redacted copy. */
export function bytesOf({ page: { content, anchors, links }, chain, parts = [] }: Download): number {
  const urlChars = [...chain, ...parts].reduce((sum, { href }) => sum + href.length, 0);
  return 4 * content.length + 100 * anchors.size + 200 * links.length + 2 * urlChars;
}
