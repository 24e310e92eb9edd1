import type { AuditRow, Head, Sealer, StoredHead } from "./seal.js";

export interface StoredRow extends AuditRow {
  readonly seal: string | null;
  /** The size of the page text that is kept with it. */
  readonly kept_bytes: number | null;
}

/** One step of pruning a sealed log. */
export interface Cut {
  readonly positions: readonly number[];
  /** New seals, by position, for the records that follow the gaps. */
  readonly seals: ReadonlyMap<number, string>;
  /** Gives the new head from the one that stands when the step is taken. If it throws, nothing changes. */
  headAfter(head: Head): Head;
}

/** The audit log's rows as they are stored, for the code that checks and prunes them in both kinds of store. */
export interface Ledger {
  head(): Promise<StoredHead>;
  /** The head, and the last position in use at the same moment. */
  end(): Promise<StoredHead & { last: number }>;
  rows(after: number, limit: number): Promise<StoredRow[]>;
  /** The page text kept with those of these records that have any. */
  kept(positions: readonly number[]): Promise<Map<number, string>>;
  countBefore(time: string): Promise<number>;
  /** Adds a sealed record of something done to the log itself, and returns its position. */
  note(event: string, details: object): Promise<number>;
  /** Returns the number of records removed. */
  cut(cut: Cut): Promise<number>;
  /** Begins a new chain after the last record, whatever the head was. */
  restart(sealer: Sealer): Promise<void>;
}
