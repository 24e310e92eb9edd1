import type { Profile } from "../config/profile.js";
import { withinTime } from "../core/abort.js";
import { codeOf, messageOf } from "../core/errors.js";
import type { Vetted } from "../net/addresses.js";
import { connectRoute } from "../net/connect.js";
import { isCertificateFault } from "../net/failures.js";
import { type Network, systemNetwork } from "../net/network.js";
import { proxyFor } from "../net/proxy.js";
import { resolve } from "../net/resolve.js";
import { checkDomainLists } from "../policy/checks.js";
import { hostOf } from "../policy/domains.js";

export interface Finding {
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
  /** How to mend it. */
  remedy?: string;
}

const PROBE_HOST = "www.example.org";
const MAX_WAIT_MS = 10_000;

export function soon<T>({ fetch }: Profile, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
  const limitMs = Math.min(fetch.timeoutMs, MAX_WAIT_MS);
  return withinTime(limitMs, new AbortController().signal, () => new Error(`No answer came in ${limitMs} ms.`), work);
}

/** What happened, without the advice that a call's error goes on to give a model. */
export function causeOf(error: unknown): string {
  const sentences = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
  return sentences.filter((text) => !/^(?:Try|Use|Check|Do not|If|The operator)\b/.test(text)).join(" ");
}

/** A host that the domain lists let through, so that doctor goes nowhere that a fetch could not. */
function probeHost({ policy }: Profile): string | undefined {
  const listed = policy.allowlist.map(({ source }) => source.trim().replace(/^\*\./, ""));
  return [PROBE_HOST, ...listed]
    .filter((host) => !host.includes("*"))
    .flatMap((host) => URL.parse(`https://${host}`) ?? [])
    .find((url) => !checkDomainLists(policy, hostOf(url)).some(({ refusal }) => refusal))?.hostname;
}

function dnsFailure(error: unknown, { fetch }: Profile): Finding {
  const setting =
    fetch.dnsServers.length > 0
      ? "Check the servers in web.fetch.dns_servers."
      : "Set web.fetch.dns_servers to a resolver that gives public names their real addresses.";
  const why =
    codeOf(error) === "address_blocked"
      ? "A VPN, proxy or filter may be handing out stand-in addresses."
      : "Names are resolved on this machine, even behind a proxy, so that their addresses can be checked.";
  return { status: "failed", detail: causeOf(error), remedy: `${why} ${setting}` };
}

function remedyFor(error: unknown, proxy: URL | undefined): string {
  if (isCertificateFault(error)) {
    return "If this network inspects TLS, set NODE_EXTRA_CA_CERTS to its authority's PEM file. Check the clock too.";
  }
  return proxy
    ? "Check the address and login in web.fetch.proxy, HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, and that the proxy allows CONNECT to IP addresses on ports 443 and 80."
    : "Check the connection. If this network needs a proxy, set web.fetch.proxy or HTTPS_PROXY.";
}

/** Opens a connection as a fetch would, and sends no request over it. */
async function checkRoute(origin: URL, to: readonly Vetted[], network: Network, profile: Profile): Promise<Finding> {
  let proxy: URL | undefined;
  try {
    proxy = proxyFor(origin, profile.fetch.proxy);
  } catch (error) {
    return { status: "failed", detail: causeOf(error), remedy: "Correct web.fetch.proxy, HTTPS_PROXY or HTTP_PROXY." };
  }
  const way = `${origin.origin} ${proxy ? `through ${proxy.origin}` : "with no proxy"}`;
  try {
    (await soon(profile, (signal) => connectRoute({ origin, to, proxy }, network, signal))).destroy();
    return { status: "ok", detail: `Connected to ${way}.` };
  } catch (error) {
    return { status: "failed", detail: `Cannot connect to ${way}: ${causeOf(error)}`, remedy: remedyFor(error, proxy) };
  }
}

async function checkProxy(host: string, to: readonly Vetted[], network: Network, profile: Profile): Promise<Finding> {
  const secure = await checkRoute(new URL(`https://${host}`), to, network, profile);
  if (secure.status !== "ok" || !profile.fetch.proxy.http) return secure;
  // Many proxies allow tunnels to port 443 alone, which loses only the plain HTTP pages.
  const plain = await checkRoute(new URL(`http://${host}`), to, network, profile);
  return plain.status === "ok" ? secure : { ...plain, status: "warning", detail: `${secure.detail}\n${plain.detail}` };
}

export async function checkNetwork(profile: Profile): Promise<{ dns: Finding; proxy: Finding }> {
  const [enabled, { dnsServers }] = [profile.policy.fetchEnabled, profile.fetch];
  const host = probeHost(profile);
  if (!enabled || !host) {
    const detail = enabled ? "The domain lists leave no host to try." : "web.fetch.enabled is false.";
    return { dns: { status: "skipped", detail }, proxy: { status: "skipped", detail } };
  }
  const network = systemNetwork(dnsServers);
  let addresses: readonly Vetted[];
  try {
    addresses = await soon(profile, (signal) => resolve(network, host, signal));
  } catch (error) {
    return { dns: dnsFailure(error, profile), proxy: { status: "skipped", detail: "Needs a name that resolves." } };
  }
  const resolver = dnsServers.join(", ") || "the system's resolver";
  return {
    dns: { status: "ok", detail: `${host} has a public address, by ${resolver}.` },
    proxy: await checkProxy(host, addresses, network, profile),
  };
}
