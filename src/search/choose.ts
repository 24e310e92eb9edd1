import type { SearchSettings } from "../config/settings.js";
import type { HttpClient } from "../net/client.js";
import { braveProvider } from "./brave.js";
import type { SearchProvider } from "./provider.js";

/** The configured provider, or the reason why there is none. */
export function chooseProvider(settings: SearchSettings, client: HttpClient): SearchProvider | string {
  if (settings.provider !== "brave")
    return `the provider "${settings.provider}" is unsupported (the operator can set web.search.provider to brave)`;
  if (!settings.apiKey) return "no provider is configured (the operator can set web.search.api_key or BRAVE_API_KEY)";
  return braveProvider(settings, settings.apiKey, client);
}
