import type { LRUCache } from "lru-cache";
import type { Labelled, Level } from "../../core/labels.js";
import type { Limiter } from "../../core/limiter.js";
import type { Metadata, Reading, Warning } from "../../extract/document.js";
import type { Extractor } from "../../extract/pool.js";
import type { Gate } from "../../gate/gate.js";
import type { Trail } from "../../gate/trail.js";
import type { HttpResponse } from "../../net/exchange.js";
import type { Passage } from "../../paging/find.js";
import type { OutlineEntry } from "../../paging/outline.js";

export type FetchMode = "readability" | "raw" | "rendered";

export interface FetchArguments {
  url: string;
  mode?: FetchMode | null;
  /** An offset into the content, such as an earlier answer's `nextStart`. */
  start?: number | null;
  max_chars?: number | null;
  find?: string | null;
}

export type FetchParameters = { url: string; mode: FetchMode; start?: number; max_chars?: number; find?: string };

export interface FetchWarning {
  /** Later releases may add codes. */
  code: Warning["code"] | "page_changed" | "fragment_not_found" | "requests_refused";
  message: string;
}

export interface FetchData extends Metadata {
  /** After redirects. */
  url: string;
  /** This part of the document: the parts add up to the whole. With `find`, the passages under their headings. */
  content: string;
  classification: Level;
  warnings: FetchWarning[];
  /** The length of the whole document. */
  totalChars: number;
  /** Where `content` starts in the document. Not set with `find`. */
  start?: number;
  /** Set while more remains. */
  nextStart?: number;
  /** With the first part of a long document. */
  outline?: OutlineEntry[];
  /** With `find`, the best first. */
  passages?: Passage[];
}

/** A document as it was read, with the warnings of its download too. */
export type Page = Omit<Reading, "warnings"> & { warnings: FetchWarning[] };

export interface HopResponse {
  readonly url: URL;
  readonly response: HttpResponse;
}

export interface Download {
  /** Every URL that was admitted on the way, in order. The last is where the page came from. */
  readonly chain: readonly URL[];
  /** What else a rendered page loaded that may have become its text. */
  readonly parts?: readonly URL[];
  readonly status: number;
  readonly retryAfter?: string;
  readonly page: Page;
}

/** A download kept for reading on. It is unredacted, so that policy judges each use afresh. */
export interface Snapshot extends Labelled<Download> {
  /** A digest of the content. */
  readonly version: string;
}

/** What the fetches of one process share. Both caches are keyed by session, so none sees another's entries. */
export interface FetchResources {
  readonly extractor: Extractor;
  readonly browsers: Limiter;
  readonly snapshots: LRUCache<string, Snapshot>;
  readonly robotsFiles: LRUCache<string, import("./robots-rules.js").RobotsRules>;
}

/** All that one download works with. */
export interface DownloadContext extends FetchResources {
  readonly gate: Gate;
  readonly trail: Trail;
}
