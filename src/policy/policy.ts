import { exceeds, type Level } from "../core/labels.js";
import { type Classification, type Classified, classifyUrl } from "./classification.js";
import type { DomainPattern } from "./domains.js";
import type { ToolLabels } from "./guarded.js";
import type { Facts, Rule } from "./rules.js";
import type { Secrets } from "./secrets.js";

export interface Policy {
  readonly fetchEnabled: boolean;
  readonly allowlist: readonly DomainPattern[];
  /** Those of the config, and then one for each of its files. */
  readonly denylist: readonly DomainPattern[];
  readonly classifications: readonly Classification[];
  readonly searchClearance: Level;
  readonly knownUrlsOnly: boolean;
  /** Unset, it depends on the rules and hooks. */
  readonly images: boolean | undefined;
  readonly secrets: Secrets;
  /** In the order in which they are tried. A default action other than ALLOW is the last of them. */
  readonly rules: readonly Rule[];
  /** The same for a guarded tool. Rejects with the tool's refusal if one that covers it cannot be honoured. */
  rulesFor(tool: string): Promise<readonly Rule[]>;
  /** `policy.mode` is report. Each rule says for itself whether it is enforced. */
  readonly reportOnly: boolean;
  /** Names this policy in the audit log. */
  readonly hash: string;
}

/** What a call wants to send, and where. */
export type Outbound = OutboundQuery | OutboundUrl;

/** A guarded tool's call. The arguments themselves are the call's parameters. */
export interface OutboundArguments {
  readonly kind: "arguments";
  readonly tool: string;
  readonly labels: ToolLabels;
  readonly payload: Payload;
}

interface Recipient {
  readonly clearance: Level;
}

export interface OutboundQuery {
  readonly kind: "query";
  readonly query: string;
  /** The search provider that is to get it. Left out, it is the one of `web.search`. */
  readonly provider?: Recipient;
}

/** What was found in the headers and body of a request that a rendered page makes, or in a guarded tool's arguments. */
export interface Payload extends Pick<Facts, "contains"> {
  readonly holdsSecret: boolean;
}

export interface OutboundUrl {
  readonly kind: "url";
  readonly url: URL;
  /** Under `known_urls_only`, whether the session has met the URL. Left out where the model did not choose it. */
  readonly known?: boolean;
  /** The page will be served from a snapshot, so nothing is sent. */
  readonly cached?: boolean;
  readonly payload?: Payload;
  /** The level of the page that asks. The request could carry that page's text, so it is judged at no less. */
  readonly level?: Level;
}

export function classify(policy: Policy, to: Outbound | OutboundArguments): Classified {
  if (to.kind === "arguments") return to.labels;
  if (to.kind === "url") return classifyUrl(policy, to.url);
  return { classification: "PUBLIC", clearance: to.provider?.clearance ?? policy.searchClearance, trusted: false };
}

/** A search can go ahead if it may go to this one. */
export function mostCleared(providers: readonly Recipient[]): Recipient | undefined {
  return providers.find(({ clearance }) => !providers.some((other) => exceeds(other.clearance, clearance)));
}
