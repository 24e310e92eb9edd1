// What MCP's authorisation asks of a resource server: metadata (RFC 9728), and a challenge that points to it.
import type { IncomingHttpHeaders } from "node:http";
import type { Profile } from "../runtime/exports.js";
import { Refusal } from "./http-exchange.js";

type Oidc = Profile["callers"]["oidc"];

const METADATA_PATH = "/.well-known/oauth-protected-resource";

/** Clients look at the root, or append the path at which they reach us, which a proxy may have changed. */
export function isMetadataPath(path: string): boolean {
  return `${path}/`.startsWith(`${METADATA_PATH}/`);
}

/** Some providers need an audience that is no web address, such as `api://web`. Then the request tells where we are. */
function resourceOf(audience: string, { host, "x-forwarded-proto": scheme }: IncomingHttpHeaders): string {
  if (/^https?:$/.test(URL.parse(audience)?.protocol ?? "")) return audience;
  return `${scheme === "https" ? "https" : "http"}://${host}/mcp`;
}

export function resourceMetadata(oidc: Oidc, headers: IncomingHttpHeaders): object {
  if (!oidc) throw new Refusal("not_found", "This server has no identity provider.");
  return {
    resource: resourceOf(oidc.audience, headers),
    authorization_servers: [oidc.issuer],
    bearer_methods_supported: ["header"],
    resource_name: "triggerfish-web",
  };
}

/** RFC 6750 names an error only where a token was sent. Without a provider there is nowhere to point to. */
export function unauthorized(message: string, oidc: Oidc, headers: IncomingHttpHeaders): Refusal {
  if (!oidc) return new Refusal("unauthorized", message);
  const { origin, pathname } = new URL(resourceOf(oidc.audience, headers));
  const metadata = `${origin}${METADATA_PATH}${pathname === "/" ? "" : pathname}`;
  const error = headers.authorization ? ', error="invalid_token"' : "";
  const challenge = `Bearer realm="triggerfish-web"${error}, resource_metadata="${metadata}"`;
  return new Refusal("unauthorized", message, { "www-authenticate": challenge });
}
