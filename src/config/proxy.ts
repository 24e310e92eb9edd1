import type { ProxySettings } from "../net/proxy.js";
import type { Credentials } from "./credentials.js";
import type { Notice } from "./problems.js";

/** With no scheme it is an HTTP proxy, as it is to curl. */
function isHttpProxy(address: string): boolean {
  return /^https?:$/.test(URL.parse(address.includes("://") ? address : `http://${address}`)?.protocol ?? "");
}

/** For each scheme: the configured proxy, else the scheme's own variable, else ALL_PROXY. */
export async function chooseProxy(
  configured: string | undefined,
  credentials: Credentials,
): Promise<{ settings: ProxySettings; warnings: Notice[] }> {
  const chosen: { http?: string; https?: string } = {};
  const direct: string[] = [];
  for (const scheme of ["http", "https"] as const) {
    const own = configured ?? credentials.variable(`${scheme.toUpperCase()}_PROXY`);
    const address = own ?? credentials.variable("ALL_PROXY");
    if (!address) continue;
    // Many shells name a SOCKS proxy in ALL_PROXY for other programs, so that must not fail every call.
    if (own || isHttpProxy(address)) chosen[scheme] = await credentials.url(["web", "fetch", "proxy"], address);
    else direct.push(scheme);
  }
  const exempt = chosen.http || chosen.https ? credentials.variable("NO_PROXY") : undefined;
  const message = `ALL_PROXY is ignored, since it is not an http:// or https:// URL (SOCKS is not supported), so ${direct.join(" and ")} requests go out directly. Name an HTTP proxy in web.fetch.proxy, or unset ALL_PROXY.`;
  return {
    settings: { ...chosen, bypass: exempt?.split(/[\s,]+/).filter(Boolean) ?? [] },
    warnings: direct.length > 0 ? [{ message }] : [],
  };
}
