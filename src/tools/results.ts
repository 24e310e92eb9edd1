import type { ErrorCode } from "../errors.js";
import type { Metadata, Warning } from "../extract/document.js";
import type { Level } from "../policy/levels.js";
import type { Passage } from "../reading/find.js";
import type { OutlineEntry } from "../reading/outline.js";
import type { SearchHit } from "../search/provider.js";

export interface SearchData {
  query: string;
  results: SearchHit[];
  classification: Level;
}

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

export interface ToolFailure {
  code: ErrorCode;
  message: string;
  /** Whether the same call may succeed later. */
  retryable: boolean;
  /** The guard, rule or hook that refused the call. Only refusals have one. */
  rule?: string;
}

export type ToolResult<Data> = {
  /** What the model reads. */
  text: string;
  /** Finds the call in the audit log. */
  callId: string;
  /** The session's taint after this call. */
  taint: Level;
} & ({ ok: true; data: Data; error?: undefined } | { ok: false; error: ToolFailure; data?: undefined });

/** What a tool hands back to the pipeline. */
export interface Answer<Data> {
  data: Data;
  text: string;
}
