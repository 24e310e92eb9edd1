export interface SearchHit {
  title: string;
  url: string;
  snippet: string;
}

export interface SearchRequest {
  query: string;
  /** How many hits are wanted, from 1 to 20. Any beyond that are dropped. */
  maxResults: number;
  freshness?: "day" | "week" | "month" | "year";
  safeSearch: "off" | "moderate" | "strict";
  /** As configured: a code such as `DE`. */
  country?: string;
  /** As configured: a code such as `ja` or `pt-BR`. */
  language?: string;
}

/**
 * A source of search hits. It is called only after policy has allowed the query, and its hits are cleaned of HTML
 * and filtered by the domain lists. If it throws, the call fails with `search_failed` and the error's message.
 */
export interface SearchProvider {
  search(request: SearchRequest, options: { signal: AbortSignal }): Promise<SearchHit[]> | SearchHit[];
}

export interface ProviderSettings {
  readonly provider: "brave" | "searxng" | "cloud";
  readonly apiKey?: string;
  readonly endpoint?: string;
  readonly perSecond?: number;
}
