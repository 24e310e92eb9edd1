import type { Profile } from "../../config/profile.js";
import type { Inbound } from "../../gate/release.js";
import { type Redaction, redact } from "../../policy/redact.js";
import { withoutFragment } from "../../policy/urls.js";
import { routeOf } from "./route.js";
import type { FetchMode, Page, Snapshot } from "./types.js";

const METADATA = ["title", "author", "date", "site", "language"] as const;

/** All of a download that the model may be shown. */
export interface Shown {
  readonly page: Page;
  readonly url: string;
  readonly retryAfter?: string;
}

/** A snapshot in the form in which the gate judges and redacts it. */
export function inboundPage(snapshot: Snapshot, mode: FetchMode, { policy }: Profile): Inbound<Shown> {
  const { page, chain, parts, status, retryAfter, label } = snapshot;
  const url = chain.at(-1) as URL;
  return {
    body: { page, url: withoutFragment(url) + routeOf(url, mode, policy), retryAfter },
    label,
    reason: `read ${url.origin}${url.pathname}`,
    url,
    parts,
    status,
    texts: () =>
      [page.content, ...METADATA.map((name) => page[name]), url.href, retryAfter].filter((text) => text !== undefined),
    summary: (shown) => ({ title: shown.page.title, content: shown.page.content }),
    redact: redactShown,
  };
}

/** Reading on repeats the same redactions. Giving back the same object also keeps the page's cached structure. */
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

function redactShown({ page, url, retryAfter }: Shown, redactions: readonly Redaction[]): Shown {
  return {
    page: redactPage(page, redactions),
    url: redact(url, redactions).text,
    retryAfter: retryAfter && redact(retryAfter, redactions).text,
  };
}
