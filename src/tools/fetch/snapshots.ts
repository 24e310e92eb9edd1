import type { Labelled } from "../../core/labels.js";
import { destination } from "../../extract/markdown/escape.js";
import type { Gate } from "../../gate/gate.js";
import type { Answer } from "../../gate/tool.js";
import { withoutFragment } from "../../policy/urls.js";
import { digest, knownMarks, marksOf, readMark, versionMark } from "../marks.js";
import { ENTRY_BYTES } from "./resources.js";
import { routeOf } from "./route.js";
import type { Download, FetchData, FetchMode, FetchParameters, FetchResources, Snapshot } from "./types.js";

export function snapshotOf(download: Labelled<Download>): Snapshot {
  // A string cut from the HTML keeps all of the HTML in memory. A copy does not.
  const page = structuredClone(download.page);
  return { ...download, page, version: digest(page.content) };
}

/** Two bytes a character, for the text and a redacted copy. */
function bytesOf({ page: { content, anchors, links }, chain, parts = [] }: Snapshot): number {
  const urlChars = [...chain, ...parts].reduce((sum, { href }) => sum + href.length, 0);
  return ENTRY_BYTES + 4 * content.length + 100 * anchors.size + 200 * links.length + 2 * urlChars;
}

/** What one session has of the pages that it read in one mode: snapshots in this process, and marks in the store. */
export class SessionPages {
  readonly #gate: Gate;
  readonly #cache: FetchResources["snapshots"];
  readonly #mode: FetchMode;

  constructor(gate: Gate, cache: FetchResources["snapshots"], mode: FetchMode) {
    this.#gate = gate;
    this.#cache = cache;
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
    if (!held || held.version !== lastVersion) return { lastVersion };
    const from = held.chain.findIndex((hop) => withoutFragment(hop) === withoutFragment(url));
    for (const hop of [...held.chain.slice(Math.max(from, 0)), ...(held.parts ?? [])])
      await this.#gate.admitHop({ url: hop, cached: true });
    return { held, lastVersion };
  }

  /** Caches it under the requested and the final URL, which share its size. An oversized one evicts all others. */
  keep(asked: URL, snapshot: Snapshot): void {
    const keys = new Set([asked, snapshot.chain.at(-1) as URL].map((url) => this.#keyOf(url)));
    const size = Math.floor(Math.min(bytesOf(snapshot), this.#cache.maxSize) / keys.size);
    for (const key of keys) this.#cache.set(key, snapshot, { size });
  }

  /** What the store is to remember once the session has been shown `data`. */
  memoryOf(
    asked: URL,
    { chain, page, version }: Snapshot,
    data: FetchData,
  ): Pick<Answer<FetchData>, "marks" | "source"> {
    const addresses = chain.map(({ href }) => href);
    // Markdown must encode some characters of a link, and the model knows only that spelling.
    const links = page.links.flatMap((link) => [link, destination(link).replaceAll("\\&", "&")]);
    const marks = marksOf(this.#gate.profile.policy.knownUrlsOnly ? knownMarks([...addresses, ...links]) : []);
    for (const url of [asked, chain.at(-1) as URL]) marks.set(this.#markOf(url), version);

    // A login, consent or bot check is no source to cite. Nor is a page that is empty without JavaScript, unless it
    // was read raw, since its scripts may hold the data.
    const isShell = this.#mode !== "raw" && page.warnings.some(({ code }) => code === "needs_javascript");
    if (isShell || page.warnings.some(({ code }) => code.endsWith("_wall"))) return { marks };
    const { url, title, classification } = data;
    for (const address of [url, ...addresses]) marks.set(readMark(address), "");
    return { marks, source: { url, title, time: new Date().toISOString(), classification } };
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
