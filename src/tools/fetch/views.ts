// Modes "full" and "links" are other views of a download whose main content has been read.
import type { Pool } from "../../core/pool.js";
import type { TextDocument } from "../../extract/structure.js";
import type { Gate } from "../../gate/gate.js";
import { LIST_LINKS, READ_FULL } from "./jobs.js";
import type { FetchMode, HeldHtml, Page, Snapshot } from "./types.js";

export type View = "full" | "links";

export const isView = (mode: FetchMode): mode is View => mode === "full" || mode === "links";

const addressOf = ({ chain }: Snapshot): string => (chain.at(-1) as URL).href;

/** The snapshot's page with the text of another view in place of its own. */
function withText({ page: { html: _html, leftOut: _leftOut, ...own } }: Snapshot, view: Page): Page {
  const { content, syntax, anchors, version, contentHash } = view;
  const news = view.warnings.filter(
    ({ code, message }) => code === "truncated" && !own.warnings.some((known) => known.message === message),
  );
  return { ...own, content, syntax, anchors, version, contentHash, warnings: [...own.warnings, ...news] };
}

/** Of anything but HTML, the full view is the snapshot itself. */
export async function fullViewOf(snapshot: Snapshot, gate: Gate, pool: Pool): Promise<Snapshot> {
  const { html } = snapshot.page;
  if (!html) return snapshot;
  const full = await pool.run(READ_FULL, { html, url: addressOf(snapshot) }, { size: html.size }, gate.deadline.signal);
  return { ...snapshot, page: withText(snapshot, full) };
}

function listLinks(from: HeldHtml | TextDocument, url: string, gate: Gate, pool: Pool): Promise<Page> {
  const input = { from, url, skipMarks: !gate.profile.policy.knownUrlsOnly };
  const size = "packed" in from ? from.size : from.content.length;
  return pool.run(LIST_LINKS, input, { size }, gate.deadline.signal);
}

export async function linksViewOf(snapshot: Snapshot, full: Snapshot, gate: Gate, pool: Pool): Promise<Snapshot> {
  if (snapshot.status >= 300 || snapshot.page.image) return snapshot;
  const { content, syntax } = full.page;
  const list = await listLinks(snapshot.page.html ?? { content, syntax }, addressOf(snapshot), gate, pool);
  const { linkMarks, hasMoreLinks } = list;
  const listedFrom = { content, syntax };
  return { ...snapshot, page: { ...withText(snapshot, list), linkMarks, hasMoreLinks, listedFrom } };
}

/** Reading on in a list releases the same redacted view again. */
const relistings = new WeakMap<Snapshot, Snapshot>();

/**
 * A list takes words out of their sentences and shortens them, so a pattern that matches in the page may miss in the
 * list. Where redaction has changed the page's text, this lists the links of what is left of it.
 */
export async function relisted(view: Snapshot, shown: Snapshot, gate: Gate, pool: Pool): Promise<Snapshot | undefined> {
  const { listedFrom } = shown.page;
  if (!listedFrom || listedFrom.content === view.page.listedFrom?.content) return undefined;
  if (!relistings.has(shown)) {
    const { content } = await listLinks(listedFrom, addressOf(shown), gate, pool);
    relistings.set(shown, { ...shown, page: { ...shown.page, content } });
  }
  return relistings.get(shown);
}
