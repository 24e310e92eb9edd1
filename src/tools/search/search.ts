import { type Labelled, PUBLIC_LABEL } from "../../core/labels.js";
import type { Gate } from "../../gate/gate.js";
import type { Inbound } from "../../gate/release.js";
import type { Answer } from "../../gate/tool.js";
import { isAboveCeiling } from "../../policy/caller.js";
import { checkDomainLists } from "../../policy/checks.js";
import { classifyUrl } from "../../policy/classification.js";
import { hostOf } from "../../policy/domains.js";
import { shortenHit } from "../../search/hits.js";
import { sitesOf } from "../../search/operators.js";
import type { SearchHit } from "../../search/provider.js";
import { fitsSites } from "../../search/sites.js";
import { knownMarks, marksOf, searchedMark } from "../marks.js";
import { askProviders, type Found } from "./providers.js";
import { MAX_RESULTS, type SearchData, type SearchParameters, type SearchResources } from "./types.js";

function listHits(hits: SearchHit[]): string {
  const linesOf = ({ title, url, date, snippet }: SearchHit) => [title, url, date && `Date: ${date}`, snippet];
  return hits.map((hit, index) => `${index + 1}. ${linesOf(hit).filter(Boolean).join("\n   ")}`).join("\n\n");
}

function inboundHits(hits: SearchHit[]): Inbound<SearchHit[]> {
  return {
    body: hits,
    label: hits.length > 0 ? { ...PUBLIC_LABEL, exposure: "read search results" } : PUBLIC_LABEL,
    reason: "read search results",
    textsOf: (all) => ({
      texts: all.flatMap(({ title, url, snippet, date }) => [title, url, snippet, ...(date ? [date] : [])]),
    }),
    withTexts(all, { texts }) {
      const left = [...texts];
      return all.map((hit) => {
        const [title = "", url = "", snippet = "", date] = left.splice(0, hit.date ? 4 : 3);
        // What redaction leaves of a date is not a date.
        return { title, url, snippet, ...(date && date === hit.date && { date }) };
      });
    },
    summary: (all) => ({ title: "", content: listHits(all) }),
  };
}

function whyNone(found: readonly SearchHit[], onSites: readonly SearchHit[]): string {
  if (found.length === 0) return "Try fewer or different words.";
  return onSites.length === 0
    ? "None of the hits fits the query's site: and -site: terms. Try other words, or loosen those terms."
    : "The domain lists allow none of the hits. Try other words, or site: with an allowed domain.";
}

function whoAnswered({ provider, passedOver }: Found): string {
  return `Answered by ${provider}.${passedOver.length > 0 ? ` Passed over: ${passedOver.join(", ")}.` : ""}`;
}

export interface Searched extends Answer<SearchData> {
  /** With a fallback, the line that says which provider answered. */
  readonly credit?: string;
}

export async function search(
  parameters: SearchParameters,
  gate: Gate,
  { providers }: SearchResources,
): Promise<Labelled<Searched>> {
  const { policy } = gate.profile;
  const { safeSearch, country, language } = gate.profile.search;
  // From the query as written, so that a site still holds when a rule redacts it from what is sent.
  const sites = sitesOf(parameters.query);
  const unreadable = policy.classifications.filter(({ classification }) => isAboveCeiling(gate.caller, classification));
  // Ask for more when the sites, the domain lists or the caller's ceiling may drop some.
  const mayDrop = sites.length + policy.allowlist.length + policy.denylist.length + unreadable.length > 0;
  const maxResults = mayDrop ? MAX_RESULTS : parameters.max_results;
  const wanted = {
    query: parameters.query,
    maxResults,
    freshness: parameters.freshness,
    safeSearch,
    country,
    language,
  };
  const found = await askProviders(providers, wanted, gate);
  // A title and a snippet quote their page. That such a hit was found is not told either.
  const readable = found.hits.filter(
    ({ url }) => !isAboveCeiling(gate.caller, classifyUrl(policy, new URL(url)).classification),
  );
  const onSites = readable.filter(({ url }) => fitsSites(sites, new URL(url)));
  const allowed = onSites.filter(({ url }) =>
    checkDomainLists(policy, hostOf(new URL(url))).every((check) => !check.refusal),
  );

  return gate.release(inboundHits(allowed.slice(0, parameters.max_results)), (hits, classification) => {
    const { query, provider } = found;
    const results = hits.map(shortenHit);
    const urls = results.map(({ url }) => url);
    const marks = marksOf([...urls.map(searchedMark), ...knownMarks(policy.knownUrlsOnly ? urls : [])]);
    const data = { query, results, classification };
    const text =
      results.length > 0
        ? `Search results for "${query}":\n\n${listHits(results)}`
        : `No results for "${query}". ${whyNone(readable, onSites)}`;
    if (providers.length === 1) return { data, text, marks };
    const credit = whoAnswered(found);
    return { data: { ...data, provider }, text: `${text}\n\n${credit}`, marks, credit };
  });
}
