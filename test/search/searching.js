import { BRAVE_KEY } from "../support/providers.js";
import { setup } from "../support/world.js";

/** The library, searching at a stand-in that `handler` plays. `search` and `web` add to those parts of the config. */
export async function searchingAt(provider, handler, { search, web, policy, ...options } = {}) {
  const key = provider === "brave" && { api_key: BRAVE_KEY };
  const world = await setup({
    routes: { "*": handler },
    config: ({ origin }) => {
      const more = typeof search === "function" ? search(origin) : search;
      return { web: { ...web, search: { provider, endpoint: origin, ...key, ...more } }, policy };
    },
    ...options,
  });
  const sent = () => world.requests.map(({ url }) => Object.fromEntries(new URL(url).searchParams));
  return { ...world, sent };
}
