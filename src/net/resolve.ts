import { untilAborted } from "../core/abort.js";
import { codeOf, messageOf, ToolError } from "../core/errors.js";
import { literalAddress, reservedFor, type Vetted, vet } from "./addresses.js";
import type { Network } from "./network.js";

export const ADDRESS_RULE = "private-addresses";

/** VPN and proxy clients in "fake IP" mode answer every name from these blocks. */
const STAND_IN_PURPOSES = ["benchmarking", "reserved", "carrier-grade NAT"];

/** Some networks leave every lookup to their proxy, which we cannot do: the address must be checked here. */
const IF_NONE_RESOLVES = "If no name resolves, the operator can set web.fetch.dns_servers.";

async function lookUp(network: Network, hostname: string, signal: AbortSignal): Promise<string[]> {
  try {
    const addresses = await untilAborted(network.lookup(hostname, signal), signal);
    if (addresses.length > 0) return addresses;
  } catch (cause) {
    signal.throwIfAborted();
    const code = codeOf(cause);
    if (code !== "ENOTFOUND" && code !== "ENODATA") {
      const message = `${hostname} could not be looked up (${code ?? messageOf(cause)}). Try again later. ${IF_NONE_RESOLVES}`;
      throw new ToolError("dns_failed", message, { retryable: true, cause });
    }
  }
  throw new ToolError(
    "dns_failed",
    `${hostname} has no address. Check the spelling, or search for the site. ${IF_NONE_RESOLVES}`,
  );
}

/** Resolves once and checks every answer. `onAnswers` sees them first, for the audit log. */
export async function resolve(
  network: Network,
  hostname: string,
  signal: AbortSignal,
  onAnswers?: (addresses: string[]) => void,
): Promise<readonly Vetted[]> {
  signal.throwIfAborted();
  const literal = literalAddress(hostname);
  const addresses = literal ? [literal] : await lookUp(network, hostname, signal);
  onAnswers?.(addresses);
  const vetting = vet(addresses);
  if ("vetted" in vetting) return vetting.vetted;
  // The address itself stays out of the message: it would map the private network for the model.
  const hint =
    !literal && addresses.some((address) => STAND_IN_PURPOSES.includes(reservedFor(address) ?? ""))
      ? " If this is a public site, a VPN or proxy may be handing out stand-in addresses: the operator can set web.fetch.dns_servers."
      : "";
  const message = `${hostname} leads to a private or reserved address (${vetting.reservedFor}), which is never fetched. Use a public URL.${hint}`;
  throw new ToolError("address_blocked", message, { rule: ADDRESS_RULE });
}
