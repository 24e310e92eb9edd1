import { setImmediate as nextTurn } from "node:timers/promises";
import { respell } from "./robots-spelling.js";

const RECORD = /^[ \t]*(user-agent|allow|disallow|crawl-delay)[ \t]*:[ \t]*([^#\r\n]*)/gim;
const RECORDS_PER_TURN = 2000;
/**
 * Matching can take the rules' length times the URL's, and a site chooses both. This many comparisons take about 25 ms,
 * and are enough for 2,000 wildcard rules against a URL of 2,000 characters.
 */
const MAX_STEPS = 6_000_000;
/** Cutting a piece out of a pattern takes as long as this many comparisons. */
const STEPS_PER_PIECE = 30;

interface Budget {
  steps: number;
}

interface Path {
  readonly text: string;
  readonly bytes: Buffer;
}

interface Rule {
  readonly allows: boolean;
  /** In the spelling of `respell`, in which `*` and a final `$` can only be operators. */
  readonly pattern: string;
}

/** The rules of a robots.txt that apply to one user agent. */
export type RobotsRules = readonly Rule[];

/** `Garden-Bot/2.0` goes by `garden-bot`. */
function nameOf(userAgent: string): string {
  return (userAgent.split("/", 1)[0] as string).trim().toLowerCase();
}

function patternOf(value: string): string {
  // Not trimEnd(), which would take the last byte of `à` for a no-break space.
  let end = value.length;
  while (value[end - 1] === " " || value[end - 1] === "\t") end--;
  const anchor = value[end - 1] === "$" ? "$" : "";
  return respell(value.slice(0, end - anchor.length), { keepStars: true, openQuery: true }) + anchor;
}

/** Keeps the rules of every group that names the user agent or, if none does, of every group for `*` (RFC 9309, 2.2.1). */
export async function parseRobots(file: Buffer, userAgent: string): Promise<RobotsRules> {
  const ourName = nameOf(userAgent);
  const rulesFor = new Map<string, Rule[]>();
  let group = new Set<Rule[]>();
  let isListingAgents = false;
  let records = 0;
  // Latin-1 keeps each byte, since paths are compared as octets.
  const text = file.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  for (const [, written = "", value = ""] of text.matchAll(RECORD)) {
    if (++records % RECORDS_PER_TURN === 0) await nextTurn();
    const key = written.toLowerCase();
    if (key === "user-agent") {
      if (!isListingAgents) group = new Set();
      const name = nameOf(value);
      if (name === ourName || name === "*") {
        const rules = rulesFor.get(name) ?? [];
        rulesFor.set(name, rules);
        group.add(rules);
      }
    } else if (key !== "crawl-delay" && value) {
      for (const rules of group) rules.push({ allows: key === "allow", pattern: patternOf(value) });
    }
    // Crawl-delay counts as a rule here: sites give `*` only a delay, and do not mean it to share the next agent's ban.
    isListingAgents = key === "user-agent";
  }
  return rulesFor.get(ourName) ?? rulesFor.get("*") ?? [];
}

/** The position after the first `piece` at or past `from`, or -1. Unlike `indexOf`, it counts its comparisons. */
function endOfFirst(piece: string, path: Buffer, from: number, budget: Budget): number {
  const first = piece.charCodeAt(0);
  const last = path.length - piece.length;
  let { steps } = budget;
  let end = -1;
  for (let at = from; at <= last && end < 0 && --steps >= 0; at++) {
    if (path[at] !== first) continue;
    let same = 1;
    while (same < piece.length && path[at + same] === piece.charCodeAt(same)) same++;
    steps -= same;
    if (same === piece.length) end = at + same;
  }
  budget.steps = steps;
  return end;
}

/** Whether the pattern matches the start of the path. The earliest place for each piece leaves most room for the rest. */
function matches(pattern: string, path: Path, budget: Budget): boolean {
  let star = pattern.indexOf("*");
  if (star < 0) return path.text.startsWith(pattern);
  if (!path.text.startsWith(pattern.slice(0, star))) return false;
  for (let at = star; at >= 0; ) {
    const start = star + 1;
    star = pattern.indexOf("*", start);
    const piece = pattern.slice(start, star < 0 ? undefined : star);
    budget.steps -= STEPS_PER_PIECE;
    if (piece) at = endOfFirst(piece, path.bytes, at, budget);
    if (star < 0) return at >= 0;
  }
  return false;
}

/** Ends with `$`, which no URL has unescaped, so that a rule's final `$` is matched like any other character. */
function pathOf(url: URL, openQuery: boolean): Path {
  const text = `${respell(url.pathname + url.search, { keepStars: false, openQuery })}$`;
  return { text, bytes: Buffer.from(text, "latin1") };
}

/** The longest matching rule decides, and Allow wins a tie (RFC 9309, 2.2.2). */
export function judgeByRobots(rules: RobotsRules, url: URL): "allowed" | "forbidden" | "too-costly" {
  const [forPathRules, forQueryRules] = [pathOf(url, false), pathOf(url, true)];
  const budget = { steps: MAX_STEPS };
  let best: Rule = { allows: true, pattern: "" };
  for (const rule of rules) {
    const { allows, pattern } = rule;
    if (pattern.length < best.pattern.length + (allows ? 0 : 1)) continue;
    // The slash of a rule such as `/*/login` is not to be met by `?next=%2Flogin`.
    if (matches(pattern, pattern.includes("?") ? forQueryRules : forPathRules, budget)) best = rule;
    if (budget.steps < 0) return "too-costly";
  }
  return best.allows ? "allowed" : "forbidden";
}
