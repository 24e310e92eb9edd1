import type { Profile } from "../config/profile.js";
import type { Services } from "../gate/call.js";
import { HttpClient } from "../net/client.js";
import { type Network, systemNetwork } from "../net/network.js";
import { HostPacer } from "../net/pacer.js";
import { chooseProvider } from "../search/choose.js";
import type { SearchProvider } from "../search/provider.js";
import { openStore } from "../store/open.js";
import { closeFetchResources, openFetchResources } from "../tools/fetch/resources.js";
import type { ToolResources } from "../tools/table.js";

/** What the calls of one process share, apart from the profile by which they are judged. */
export interface Resources {
  readonly forGate: Services;
  readonly forTools: ToolResources;
}

/** Only `searchProvider` is public. Tests also replace the network, and watch the store. */
export interface Replacements {
  readonly searchProvider?: SearchProvider;
  readonly network?: Network;
  readonly openStore?: typeof openStore;
}

export async function openResources(
  { store: location, fetch, search }: Profile,
  given: Replacements,
): Promise<Resources> {
  const store = await (given.openStore ?? openStore)(location);
  const network = given.network ?? systemNetwork(fetch.dnsServers);
  const client = new HttpClient(fetch, network);
  return {
    forGate: { store, network, client, hostPacer: fetch.perSecond ? new HostPacer(fetch.perSecond) : undefined },
    forTools: { ...openFetchResources(), provider: given.searchProvider ?? chooseProvider(search, client) },
  };
}

export async function closeResources({ forGate, forTools }: Resources): Promise<void> {
  await Promise.all([forGate.client.close(), forGate.store.close(), closeFetchResources(forTools)]);
}
