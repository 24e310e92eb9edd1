// The texts that a session was shown, after redaction, kept so that its quotations can be checked. The snapshot cache
// holds the texts, and marks in the store list them, so a process can tell when it lacks one.
import { digest } from "../../core/digest.js";
import { shownMark } from "../marks.js";
import { ENTRY_BYTES } from "./resources.js";
import { type FetchResources, MODES, type Page, type Snapshot } from "./types.js";

type Cache = FetchResources["snapshots"];

const MAX_LISTED = 16;
/** Stands in a list for the texts that no longer fit in it. No text has this id, so the page counts as partly lost. */
const EARLIER = "earlier";
const NO_ANCHORS = { names: "[]", offsets: new Int32Array() };

/** Reading on in a long document shows the same page again, and should not hash it again. */
const digests = new WeakMap<Page, string>();

const keyOf = (sessionId: string, id: string): string => `${sessionId}\nshown ${id}`;

export const bytesOfShown = ({ title, content }: Page): number => ENTRY_BYTES + 2 * (title.length + content.length);

/** Equal for the same text at the same address, so a page that is read twice is held once. */
export function shownIdOf({ page: shown, url }: Snapshot, downloaded: Page): string {
  const ofContent =
    shown.content === downloaded.content ? downloaded.version : (digests.get(shown) ?? digest(shown.content));
  digests.set(shown, ofContent);
  return digest(`${ofContent} ${url} ${shown.title}`);
}

/** Keeps the title and the text alone, and nothing that redaction has not seen. */
export function holdShown(cache: Cache, sessionId: string, id: string, shown: Snapshot): void {
  const { label, status, mode, serial } = shown;
  const { title, content, syntax, contentHash } = shown.page;
  const page = {
    title,
    content,
    syntax,
    version: id,
    contentHash,
    anchors: NO_ANCHORS,
    warnings: [],
    linkMarks: [],
    hasMoreLinks: false,
  };
  const size = Math.min(bytesOfShown(page), cache.maxSize / 2);
  cache.set(keyOf(sessionId, id), { label, status, mode, serial, url: "", chain: [], page }, { size });
}

export function heldShown(cache: Cache, sessionId: string, id: string): Pick<Page, "title" | "content"> | undefined {
  return cache.peek(keyOf(sessionId, id))?.page;
}

/** The ids in the value of a `shownMark`. */
export const idsIn = (list: string | undefined): string[] => (list ? list.split(" ") : []);

export function listWith(list: string | undefined, id: string): string {
  const ids = [...new Set([...idsIn(list), id])];
  return (ids.length > MAX_LISTED ? [EARLIER, ...ids.slice(1 - MAX_LISTED)] : ids).join(" ");
}

/** The marks of every view of a page. In a rendered application, the fragment may be what chooses the page. */
export function shownMarksOf(url: string): string[] {
  const routes = [...new Set(["", URL.parse(url)?.hash ?? ""])];
  return routes.flatMap((route) => MODES.map((mode) => shownMark(url, mode + route)));
}
