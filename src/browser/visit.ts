import type { Deadline } from "../core/deadline.js";
import type { Limiter } from "../core/limiter.js";
import type { Answerer } from "./intercept.js";

/** The settings and limits for showing one page. */
export interface Visit {
  /** A path, a program's name or "auto". */
  readonly browser?: string;
  readonly browsers: Limiter;
  readonly userAgent: string;
  readonly maxBytes: number;
  readonly timeoutMs: number;
  readonly deadline: Deadline;
}

/** The browser has no network. Whoever shows a page answers its requests, and says how they stand. */
export interface PageTraffic {
  /** The URL at which the browser is to start. */
  readonly entry: string;
  readonly answer: Answerer;
  /** The top document. It is replaced when the page moves to another. */
  readonly document: { readonly url: URL };
  readonly inFlight: number;
  readonly requestCount: number;
  /** Aborts when the call ends, or `end` is called. */
  readonly signal: AbortSignal;
  end(reason?: unknown): void;
}
