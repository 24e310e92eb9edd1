import type { LRUCache } from "lru-cache";
import type { Labelled, Level } from "../../core/labels.js";
import type { Limiter } from "../../core/limiter.js";
import type { Pool } from "../../core/pool.js";
import type { Metadata, Omissions, Reading, Warning } from "../../extract/document.js";
import type { TextDocument } from "../../extract/structure.js";
import type { FetchedImage } from "../../gate/callbacks.js";
import type { Gate } from "../../gate/gate.js";
import type { ToolFailure } from "../../gate/tool.js";
import type { Trail } from "../../gate/trail.js";
import type { HttpResponse } from "../../net/exchange.js";
import type { Passage } from "../../paging/find.js";
import type { OutlineEntry } from "../../paging/outline.js";
import type { RobotsRules } from "./robots-rules.js";
import type { BodyRoom, LargeBodies } from "./room.js";

export const MODES = ["readability", "raw", "rendered", "full", "links"] as const;
export type FetchMode = (typeof MODES)[number];

export interface FetchArguments {
  url: string;
  mode?: FetchMode | null;
  /** An offset into the content, such as an earlier answer's `nextStart`. */
  start?: number | null;
  max_chars?: number | null;
  find?: string | null;
  /** Up to 7 more pages. With `find`, passages are ranked across them all; without, they share the answer. */
  more_urls?: readonly string[] | null;
  /** With `find`: also read this many pages of the same site, up to 8, best link first. */
  follow?: number | null;
}

export type FetchParameters = {
  url: string;
  mode: FetchMode;
  start?: number;
  max_chars?: number;
  find?: string;
  more_urls?: readonly string[];
  follow?: number;
};

export interface FetchWarning {
  /** Later releases may add codes. */
  code:
    | Warning["code"]
    | "page_changed"
    | "fragment_not_found"
    | "requests_refused"
    | "found_in_full"
    | "more_in_full"
    | "full_withheld"
    | "next_page_withheld";
  message: string;
}

export interface FetchData extends Metadata, Omissions {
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
  /** With `find`, the best first. In mode "links", the matching lines in the page's order. */
  passages?: Passage[];
  /** For a fetched image, whose `content` is empty. */
  image?: FetchedImage;
  /** With `more_urls` or `follow`. The other fields then describe the first page that was read. */
  pages?: PageData[];
}

/** One page of a call that read several. */
export interface PageData extends Omissions {
  /** After redirects, if it was read. */
  url: string;
  title: string;
  classification: Level;
  warnings?: FetchWarning[];
  /** With a query: this page's share of the best passages, in the page's order. */
  passages?: Passage[];
  /** Without one: this page's share of the answer. */
  content?: string;
  nextStart?: number;
  /** Why the page was not read. */
  error?: ToolFailure;
}

/** Where each fragment identifier starts. A Map of a large page's would take long to cross between threads. */
export interface Anchors {
  /** A list, in JSON. */
  readonly names: string;
  readonly offsets: Int32Array;
}

/** A page's source, from which its other views are made without a second request. */
export interface HeldHtml {
  /** Compressed with Brotli. */
  readonly packed: Uint8Array;
  /** Before compression. */
  readonly size: number;
  readonly contentType: string | undefined;
}

/** A document as a fetch keeps it, with the warnings of its download too. */
export interface Page extends Omit<Reading, "warnings" | "anchors" | "links"> {
  readonly warnings: FetchWarning[];
  readonly anchors: Anchors;
  /** A digest of the content before redaction. */
  readonly version: string;
  /** SHA-256 of the same, in hex, for the audit log. */
  readonly contentHash: string;
  /** Under `known_urls_only`, the marks of its links, or of the first of very many. */
  readonly linkMarks: readonly string[];
  readonly hasMoreLinks: boolean;
  readonly html?: HeldHtml;
  /** With a list of links, the full view. Policy judges both, so that a page which it blocks gives no links. */
  listedFrom?: TextDocument;
  readonly image?: FetchedImage;
}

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
  /** The server has a page here, and sent its own Markdown in place of it because we asked for that. */
  readonly isSelectedByServer?: boolean;
}

/** A download kept for reading on. It is unredacted, so that policy judges each use afresh. */
export interface Snapshot extends Labelled<Download> {
  /** How it was downloaded. Mode "links" downloads as "full" does. */
  readonly mode: Exclude<FetchMode, "links">;
  /** A later download has a higher number. */
  readonly serial: number;
  /** The final URL, as the model is shown it. */
  readonly url: string;
}

/** What the fetches of one process share. Both caches are keyed by session, so none sees another's entries. */
export interface FetchResources {
  readonly pool: Pool;
  readonly browsers: Limiter;
  readonly largeBodies: LargeBodies;
  readonly snapshots: LRUCache<string, Snapshot>;
  readonly robotsFiles: LRUCache<string, RobotsRules>;
}

/** What a call that reads several pages adds to the download of each. */
export interface AmongSeveral {
  /** The call met the URL itself, in a hit or a link. */
  readonly isKnown?: boolean;
  /** Waits for a turn at the URL's host, and resolves to the function that ends it. */
  turnAt?(url: URL): Promise<() => void>;
}

/** All that one download works with. */
export interface DownloadContext extends FetchResources, AmongSeveral {
  readonly gate: Gate;
  readonly trail: Trail;
  readonly room: BodyRoom;
}
