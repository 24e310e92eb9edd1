// Modes "full" and "links" are other views of a download whose main content has been read.
import type { Pool } from "../../core/pool.js";
import type { Gate } from "../../gate/gate.js";
import { LIST_LINKS, READ_FULL } from "./jobs.js";
import type { FetchMode, Page, Snapshot } from "./types.js";

export type View = "full" | "links";

export const isView = (mode: FetchMode): mode is View => mode === "full" || mode === "links";

/** The snapshot with another view in place of its main content. Of anything but HTML, the full view is the same. */
export async function viewOf(snapshot: Snapshot, view: View, gate: Gate, pool: Pool): Promise<Snapshot> {
  const { html, leftOut: _, ...main } = snapshot.page;
  if (snapshot.status >= 300 || main.image || (view === "full" && !html)) return snapshot;

  const url = (snapshot.chain.at(-1) as URL).href;
  const effort = { size: html?.size ?? main.content.length };
  const from = html ?? { content: main.content, syntax: main.syntax };
  const skipMarks = !gate.profile.policy.knownUrlsOnly;
  const { content, syntax, anchors, version, linkMarks, hasMoreLinks, warnings } = await (html && view === "full"
    ? pool.run(READ_FULL, { html, url }, effort, gate.deadline.signal)
    : pool.run(LIST_LINKS, { from, url, skipMarks }, effort, gate.deadline.signal));

  const isNews = ({ code, message }: Page["warnings"][number]): boolean =>
    code === "truncated" && !main.warnings.some((known) => known.message === message);
  const page = { ...main, content, syntax, anchors, version, warnings: [...main.warnings, ...warnings.filter(isNews)] };
  return {
    ...snapshot,
    page: view === "links" ? { ...page, linkMarks, hasMoreLinks, listedFrom: main.content } : page,
  };
}
