import type { HttpClient } from "../net/client.js";
import { braveProvider } from "./brave.js";
import type { ProviderSettings, SearchProvider } from "./provider.js";
import { searxngProvider } from "./searxng.js";

/** The configured provider, or the reason why there is none. */
export function chooseProvider(settings: ProviderSettings, client: HttpClient): SearchProvider | string {
  switch (settings.provider) {
    case "brave":
      return settings.apiKey
        ? braveProvider(settings, settings.apiKey, client)
        : "no provider is configured (the operator can set web.search.api_key or BRAVE_API_KEY for Brave, or web.search.provider to searxng)";
    case "searxng":
      return settings.endpoint
        ? searxngProvider(settings, settings.endpoint, client)
        : "SearXNG has no address (the operator can set web.search.endpoint)";
    case "cloud":
      return 'Triggerfish\'s provider "cloud" is unsupported (the operator can set web.search.provider to brave or searxng)';
  }
}
