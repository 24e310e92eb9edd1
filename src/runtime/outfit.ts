import { isDeepStrictEqual } from "node:util";
import type { Profile } from "../config/profile.js";
import { approverAt } from "../gate/approver.js";
import type { Approver } from "../gate/callbacks.js";
import { HttpClient } from "../net/client.js";
import { type Network, systemNetwork } from "../net/network.js";
import { HostPacer } from "../net/pacer.js";
import { chooseProviders } from "../search/choose.js";
import type { Candidate, SearchProvider } from "../search/provider.js";

/** A profile with all that is made from its settings. A call takes it once, and a reload replaces it whole. */
export interface Outfit {
  readonly profile: Profile;
  readonly network: Network;
  readonly client: HttpClient;
  readonly hostPacer: HostPacer | undefined;
  readonly providers: Candidate[];
  readonly approver: Approver | undefined;
}

function networkSettings({ fetch: { userAgent, timeoutMs, proxy, dnsServers } }: Profile): unknown {
  return { userAgent, timeoutMs, proxy, dnsServers };
}

/** Takes over from `before` whatever has the same settings, so that connections stay open and paces are kept. */
export function outfitFor(
  profile: Profile,
  options: { readonly network?: Network; readonly searchProvider?: SearchProvider },
  before?: Outfit,
): Outfit {
  const { fetch, search, approver } = profile;
  const keptIfSame = (settingsOf: (of: Profile) => unknown): Outfit | undefined =>
    before && isDeepStrictEqual(settingsOf(profile), settingsOf(before.profile)) ? before : undefined;
  const network = keptIfSame(networkSettings)?.network ?? options.network ?? systemNetwork(fetch.dnsServers);
  const client = keptIfSame(networkSettings)?.client ?? new HttpClient(fetch, network);
  return {
    profile,
    network,
    client,
    hostPacer:
      keptIfSame((of) => of.fetch.perSecond)?.hostPacer ??
      (fetch.perSecond ? new HostPacer(fetch.perSecond) : undefined),
    providers:
      keptIfSame((of) => [networkSettings(of), of.search.providers])?.providers ??
      chooseProviders(search.providers, client, options.searchProvider),
    approver: approver && approverAt(approver, client),
  };
}
