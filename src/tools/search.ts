import { untilAborted } from "../abort.js";
import { messageOf, ToolError } from "../errors.js";
import { checkDomainLists } from "../policy/decide.js";
import { hostOf } from "../policy/domains.js";
import { type Redaction, redact } from "../policy/redact.js";
import { cleanHits, shortenHit } from "../search/hits.js";
import type { SearchHit, SearchProvider, SearchRequest } from "../search/provider.js";
import { oneLine } from "../text.js";
import { admitQuery } from "./admit.js";
import type { SearchParameters } from "./arguments.js";
import type { Call } from "./call.js";
import { MAX_RESULTS } from "./definitions.js";
import { searchedMark } from "./marks.js";
import { release } from "./release.js";
import type { Answer, SearchData } from "./results.js";

async function ask(provider: SearchProvider, request: SearchRequest, signal: AbortSignal): Promise<SearchHit[]> {
  signal.throwIfAborted();
  try {
    const hits = await untilAborted(Promise.resolve(provider.search(request, { signal })), signal);
    if (!Array.isArray(hits)) throw new Error("it did not return a list of hits");
    return cleanHits(hits);
  } catch (cause) {
    if (cause instanceof ToolError) throw cause;
    throw new ToolError("search_failed", `The search provider failed: ${oneLine(messageOf(cause))}`, {
      retryable: true,
      cause,
    });
  }
}

function redactHits(hits: SearchHit[], redactions: readonly Redaction[]): SearchHit[] {
  const clean = (text: string): string => redact(text, redactions).text;
  return hits.map(({ title, url, snippet }) => ({ title: clean(title), url: clean(url), snippet: clean(snippet) }));
}

function listHits(hits: SearchHit[]): string {
  return hits
    .map(({ title, url, snippet }, index) => `${index + 1}. ${[title, url, snippet].filter(Boolean).join("\n   ")}`)
    .join("\n\n");
}

export async function search(call: Call, parameters: SearchParameters): Promise<Answer<SearchData>> {
  const { provider, settings } = call.gateway;
  const { policy } = settings;
  const query = await admitQuery(call, parameters.query);
  if (typeof provider === "string") {
    throw new ToolError(
      "search_unavailable",
      `Search is unavailable: ${provider}. web_fetch still works, so fetch a URL that you know.`,
    );
  }

  // Ask for more when the domain lists may drop some.
  const maxResults = policy.allowlist.length + policy.denylist.length > 0 ? MAX_RESULTS : parameters.max_results;
  const { safeSearch, country, language } = settings.search;
  const found = await ask(
    provider,
    { query, maxResults, freshness: parameters.freshness, safeSearch, country, language },
    call.signal,
  );
  const allowed = found.filter(({ url }) =>
    checkDomainLists(policy, hostOf(new URL(url))).every((step) => !step.refusal),
  );

  const { body, classification } = await release(call, {
    body: allowed.slice(0, parameters.max_results),
    classification: "PUBLIC",
    texts: (hits) => hits.flatMap(({ title, url, snippet }) => [title, url, snippet]),
    summary: (hits) => ({ title: "", content: listHits(hits) }),
    redact: redactHits,
  });
  const results = body.map(shortenHit);
  for (const { url } of results) call.marks.set(searchedMark(url), "");
  if (policy.knownUrlsOnly) call.meets(results.map(({ url }) => url));

  const why =
    found.length > 0
      ? "The domain lists allow none of the hits. Try other words, or site: with an allowed domain."
      : "Try fewer or different words.";
  const text =
    results.length > 0 ? `Search results for "${query}":\n\n${listHits(results)}` : `No results for "${query}". ${why}`;
  return { data: { query, results, classification }, text };
}
