// Which of the configured providers is asked, and when the next one takes over.
import { untilAborted, withinTime } from "../../core/abort.js";
import { codeOf, messageOf, ToolError } from "../../core/errors.js";
import { oneLine } from "../../core/text.js";
import { endingSpan } from "../../core/tracing.js";
import type { Gate } from "../../gate/gate.js";
import { mostCleared } from "../../policy/policy.js";
import { QueryRejected } from "../../search/endpoint.js";
import { cleanHits } from "../../search/hits.js";
import type { Candidate, Searcher, SearchHit, SearchRequest } from "../../search/provider.js";

/** The longest that a provider may take while another stands behind it. */
const MAX_SHARE_MS = 10_000;

export interface Found {
  /** As it was sent, which may be redacted. */
  readonly query: string;
  readonly hits: SearchHit[];
  readonly provider: string;
  /** Each provider before it, with the reason. These are our words, since a provider's own have passed no policy. */
  readonly passedOver: string[];
}

interface Failure {
  readonly name: string;
  readonly error: ToolError;
}

/** Throws unless policy lets the query go to some provider. It is the call's one approval, count and hook. */
async function admit(query: string, providers: readonly Candidate[], gate: Gate): Promise<string> {
  const usable = providers.filter(({ searcher }) => typeof searcher !== "string");
  if (usable.length > 0) return gate.admitQuery({ query, provider: mostCleared(usable) });
  await gate.refuseIfForbidden({ query, provider: mostCleared(providers) });
  const why = providers.map(({ searcher }) => searcher).join("; ");
  const message = `Search is unavailable: ${why}. web_fetch still works, so fetch a URL that you know.`;
  throw new ToolError("search_unavailable", message);
}

/** Admission shows only that one provider is cleared for the session, so each is then judged by itself. */
async function clearedAmong(providers: readonly Candidate[], query: string, gate: Gate): Promise<Candidate[]> {
  const cleared = [];
  for (const provider of providers.filter(({ searcher }) => typeof searcher !== "string")) {
    try {
      await gate.refuseIfForbidden({ query, provider });
      cleared.push(provider);
    } catch (error) {
      if (codeOf(error) !== "write_down_blocked") throw error;
    }
  }
  return cleared;
}

/** `behind` is how many providers could still take over. Each is left an equal share of the call's time. */
async function ask(searcher: Searcher, request: SearchRequest, gate: Gate, behind: number): Promise<SearchHit[]> {
  const { signal, leftMs } = gate.deadline;
  signal.throwIfAborted();
  const overrun = (): Error => new ToolError("timeout", "It did not answer in time.", { retryable: true });
  const hits = await (behind === 0
    ? untilAborted(searcher(request, { signal, waitsOutRateLimit: true }), signal)
    : withinTime(Math.min(leftMs / (behind + 1), MAX_SHARE_MS), signal, overrun, (share) =>
        searcher(request, { signal: share, waitsOutRateLimit: false }),
      ));
  if (!Array.isArray(hits)) throw new Error("it did not return a list of hits");
  return cleanHits(hits);
}

function asSearchError(cause: unknown): ToolError {
  if (cause instanceof ToolError) return cause;
  const message = `The search provider failed: ${oneLine(messageOf(cause))}`;
  return new ToolError("search_failed", message, { retryable: true, cause });
}

function blamesQuery(error: ToolError): boolean {
  return error.code === "invalid_arguments" || error instanceof QueryRejected;
}

function reasonFor(error: ToolError): string {
  if (blamesQuery(error)) return "it does not take this query";
  if (error.code === "timeout") return "no answer in time";
  if (error.code === "rate_limited") return error.retryable ? "rate limit reached" : "quota used up";
  return error.retryable ? "outage" : "the operator should check its key, account or endpoint";
}

function failureOfAll(failures: readonly Failure[]): ToolError {
  const [first] = failures;
  if (first && failures.length === 1) return first.error;
  const code = failures.every(({ error }) => error.code === "rate_limited") ? "rate_limited" : "search_failed";
  const lines = failures.map(({ name, error }) => `${name}: ${error.message}`);
  const retryable = failures.some(({ error }) => error.retryable);
  return new ToolError(code, ["No search provider answered.", ...lines].join("\n"), { retryable });
}

/** The hits of the first provider that is set up, is cleared for the session, and answers. */
export async function askProviders(providers: readonly Candidate[], wanted: SearchRequest, gate: Gate): Promise<Found> {
  const query = await admit(wanted.query, providers, gate);
  const hasFallback = providers.length > 1;
  const waiting = hasFallback ? await clearedAmong(providers, wanted.query, gate) : [...providers];
  const passedOver: string[] = [];
  const failures: Failure[] = [];
  for (const provider of providers) {
    const { name, searcher } = provider;
    const record = (outcome: { status?: number; refusedBy?: string }): void => {
      if (hasFallback) gate.noteHop({ url: `search:${name}`, ...outcome });
    };
    if (typeof searcher === "string") {
      passedOver.push(`${name} (not set up)`);
    } else if (!waiting.includes(provider)) {
      record({ refusedBy: "no-write-down" });
      passedOver.push(`${name} (not cleared for this session)`);
    } else {
      try {
        const span = gate.span?.child("search", { "triggerfish.provider": name });
        const hits = await endingSpan(
          span,
          ask(searcher, { ...wanted, query }, gate, waiting.length - failures.length - 1),
        );
        record({ status: 200 });
        return { query, hits, provider: name, passedOver };
      } catch (cause) {
        record({});
        gate.deadline.signal.throwIfAborted();
        const error = asSearchError(cause);
        // Otherwise a model could choose its provider by writing a query that the first one rejects.
        if (failures.length === 0 && blamesQuery(error)) throw error;
        failures.push({ name, error });
        passedOver.push(`${name} (${reasonFor(error)})`);
      }
    }
  }
  throw failureOfAll(failures);
}
