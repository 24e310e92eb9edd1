import { clip, oneLine } from "../core/text.js";
import type { AuditRecord } from "../runtime/exports.js";
import { type Colour, paint, shortTime } from "./output.js";

/** The widths of the two columns that grow with their names. With none for the caller, that column is left out. */
interface Layout {
  readonly session: number;
  readonly caller: number;
}

const NARROWEST: Layout = { session: 12, caller: 0 };
/** On a terminal, longer names are cut. A UUID just fits. */
const MAX_NAME_CHARS = 36;
const TOOL_CHARS = 13;
const OUR_RECORDS = /^(?:web_search|web_fetch|session_(?:raise|vouch)|approval_request)$/;
const VERDICT_COLOURS: Record<string, Colour> = { allowed: "green", blocked: "red", failed: "yellow", pending: "dim" };

export const verdictColour = (verdict: string): Colour | undefined => VERDICT_COLOURS[verdict];

function row(cells: string[], { session, caller }: Layout, colourAt: (column: number) => Colour | undefined): string {
  const widths = [20, session, caller, TOOL_CHARS, 7, 21, 0];
  return cells
    .map((cell, column) => paint(cell.padEnd(widths[column] ?? 0), colourAt(column)))
    .filter((_, column) => column !== 2 || caller > 0)
    .join("  ");
}

/** The arguments of a guarded call, each cut short, so that a file's content does not hide its path. */
export function briefly(args: unknown): string {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return clip(JSON.stringify(args) ?? "", 100);
  const pairs = Object.entries(args).map(([name, value]) => `${name}=${clip(JSON.stringify(value) ?? "", 60)}`);
  return clip(pairs.join(" "), 200);
}

function subjectOf({ tool, arguments: args, hops }: AuditRecord): string {
  const { query, reason, characters } = Object(args) as Record<string, unknown>;
  if (tool === "session_said" && typeof characters === "number") return `the user's words, ${characters} characters`;
  // A name that is too long for its column is given in full here.
  if (!OUR_RECORDS.test(tool)) return `${tool.length > TOOL_CHARS ? `${tool} ` : ""}${briefly(args)}`;
  if (typeof query === "string") return clip(JSON.stringify(query), 100);
  // The hop that was refused says more than the one that was asked for.
  const [first, last] = [hops[0], hops.find(({ refusedBy }) => refusedBy)];
  if (first) return [first, ...(last && last !== first ? [last] : [])].map(({ url }) => clip(url, 100)).join(" -> ");
  return clip(JSON.stringify(reason ?? args) ?? "", 100);
}

const nameOf = (name = ""): string => oneLine(name, process.stdout.isTTY ? MAX_NAME_CHARS : name.length) || "-";

const headOf = (layout: Layout): string =>
  row(["TIME", "SESSION", "CALLER", "TOOL", "VERDICT", "TAINT", "WHAT"], layout, () => "bold");

export const TABLE_HEAD = headOf(NARROWEST);

export function tableRow(record: AuditRecord, layout = NARROWEST): string {
  const { time, session, caller, tool, verdict, taintBefore = "", taintAfter = taintBefore } = record;
  const { rule, code, decisions } = record;
  const reported = decisions
    .filter(({ enforced }) => !enforced)
    .map((decision) => `${decision.rule} would ${decision.action}`);
  const approved = decisions.filter((decision) => decision.approved).map(({ rule }) => `${rule} approved`);
  const why = [rule ?? code, ...reported, ...(OUR_RECORDS.test(tool) ? [] : approved)].filter(Boolean).join("; ");
  const taint = taintAfter === taintBefore ? taintBefore : `${taintBefore}>${taintAfter}`;
  const cells = [shortTime(time), nameOf(session), nameOf(caller), clip(tool, TOOL_CHARS), verdict, taint];
  return row([...cells, oneLine(`${subjectOf(record)}${why && ` (${why})`}`)], layout, (column) =>
    column === 4 ? verdictColour(verdict) : undefined,
  );
}

/** A table that is printed a batch at a time. Its columns only widen, and the head is repeated when callers appear. */
export class Table {
  #layout: Layout | undefined;

  linesOf(records: readonly AuditRecord[]): string[] {
    if (records.length === 0) return [];
    const { session, caller } = this.#layout ?? NARROWEST;
    // One very long name may overflow its own line, but should not push every other line's columns aside.
    const widthOf = (name: string): number => Math.min(nameOf(name).length, 2 * MAX_NAME_CHARS);
    const callers = records.flatMap((record) => (record.caller ? Math.max(widthOf(record.caller), 6) : []));
    const layout = {
      session: Math.max(session, ...records.map((record) => widthOf(record.session))),
      caller: Math.max(caller, ...callers),
    };
    const head = !this.#layout || (caller === 0 && layout.caller > 0) ? [headOf(layout)] : [];
    this.#layout = layout;
    return [...head, ...records.map((record) => tableRow(record, layout))];
  }
}
