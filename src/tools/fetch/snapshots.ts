import type { Labelled } from "../../core/labels.js";
import type { Gate } from "../../gate/gate.js";
import type { Answer } from "../../gate/tool.js";
import { withoutFragment } from "../../policy/urls.js";
import { knownMarks, marksOf, readMark, versionMark } from "../marks.js";
import { LINKS } from "./jobs.js";
import { shownWords } from "./links.js";
import { ENTRY_BYTES } from "./resources.js";
import { routeOf } from "./route.js";
import type { Download, FetchData, FetchMode, FetchParameters, FetchResources, Page, Snapshot } from "./types.js";

/** Two bytes a character, for the text and a redacted copy. */
function bytesOf({ page: { content, anchors, linkMarks }, chain, parts = [] }: Snapshot): number {
  const urlChars = [...chain, ...parts].reduce((sum, { href }) => sum + href.length, 0);
  return (
    ENTRY_BYTES +
    4 * content.length +
    2 * anchors.names.length +
    8 * anchors.offsets.length +
    50 * linkMarks.length +
    2 * urlChars
  );
}

/** What one session has of the pages that it read in one mode: snapshots in this process, and marks in the store. */
export class SessionPages {
  readonly #gate: Gate;
  readonly #cache: FetchResources["snapshots"];
  readonly #pool: FetchResources["pool"];
  readonly #mode: FetchMode;

  constructor(gate: Gate, { snapshots, pool }: FetchResources, mode: FetchMode) {
    this.#gate = gate;
    this.#cache = snapshots;
    this.#pool = pool;
    this.#mode = mode;
  }

  /**
   * A plain fetch always downloads. Only `start`, `find` or a fragment uses a snapshot, and only if it is the version
   * that the session saw last, since another replica may have shown it a newer one. Its hops are admitted again.
   */
  async lookUp(url: URL, { start, find }: FetchParameters): Promise<{ held?: Snapshot; lastVersion?: string }> {
    if (start === undefined && find === undefined && url.hash === this.#routeOf(url)) return {};
    const lastVersion = await this.#gate.recall(this.#markOf(url));
    const held = this.#cache.get(this.#keyOf(url));
    if (!held || held.page.version !== lastVersion) return { lastVersion };
    const from = held.chain.findIndex((hop) => withoutFragment(hop) === withoutFragment(url));
    for (const hop of [...held.chain.slice(Math.max(from, 0)), ...(held.parts ?? [])])
      await this.#gate.admitHop({ url: hop, cached: true });
    return { held, lastVersion };
  }

  snapshotOf(download: Labelled<Download>): Snapshot {
    const finalUrl = download.chain.at(-1) as URL;
    return { ...download, url: withoutFragment(finalUrl) + this.#routeOf(finalUrl) };
  }

  /** Caches it under the requested and the final URL, which share its size. An oversized one evicts all others. */
  keep(asked: URL, snapshot: Snapshot): void {
    const keys = new Set([asked, snapshot.chain.at(-1) as URL].map((url) => this.#keyOf(url)));
    const size = Math.floor(Math.min(bytesOf(snapshot), this.#cache.maxSize) / keys.size);
    for (const key of keys) this.#cache.set(key, snapshot, { size });
  }

  /** What the store is to remember once the session has been shown `data`. */
  async memoryOf(
    asked: URL,
    { chain, page }: Snapshot,
    data: FetchData,
    isNew: boolean,
  ): Promise<Pick<Answer<FetchData>, "marks" | "source">> {
    const addresses = chain.map(({ href }) => href);
    // The page's first links were marked by the call that downloaded it.
    const links = [...(isNew ? page.linkMarks : []), ...(page.hasMoreLinks ? await this.#shownLinks(page, data) : [])];
    const marks = marksOf(this.#gate.profile.policy.knownUrlsOnly ? [...knownMarks(addresses), ...links] : []);
    for (const url of [asked, chain.at(-1) as URL]) marks.set(this.#markOf(url), page.version);

    // A login, consent or bot check is no source to cite. Nor is a page that is empty without JavaScript, unless it
    // was read raw, since its scripts may hold the data.
    const isShell = this.#mode !== "raw" && page.warnings.some(({ code }) => code === "needs_javascript");
    if (isShell || page.warnings.some(({ code }) => code.endsWith("_wall"))) return { marks };
    const { url, title, classification } = data;
    for (const address of [url, ...addresses]) marks.set(readMark(address), "");
    return { marks, source: { url, title, time: new Date().toISOString(), classification } };
  }

  /** Of a page with too many links to mark them all, the marks of those that this answer shows. */
  #shownLinks(page: Page, data: FetchData): Promise<readonly string[]> {
    const input = { content: shownWords(page, data), url: data.url };
    return this.#pool.run(LINKS, input, { size: input.content.length }, this.#gate.deadline.signal);
  }

  #routeOf(url: URL): string {
    return routeOf(url, this.#mode, this.#gate.profile.policy);
  }

  #markOf(url: URL): string {
    return versionMark(url, this.#mode + this.#routeOf(url));
  }

  #keyOf(url: URL): string {
    return `${this.#gate.sessionId}\n${this.#markOf(url)}`;
  }
}
