import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";
import { serve } from "./world.js";

/** Each client of the provider, with the groups that its tokens name. */
const CLIENTS = { ann: ["engineering", "all-staff"], bob: ["support"], guest: [] };
const SECRET = "a-client-secret";

async function newKey() {
  const { privateKey } = await generateKeyPair("ES256", { extractable: true });
  return { privateKey, jwk: { ...(await exportJWK(privateKey)), kid: randomUUID(), alg: "ES256", use: "sig" } };
}

function providerWith(issuer, keys) {
  const client = { client_secret: SECRET, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  const resourceServer = { scope: "", accessTokenFormat: "jwt", jwt: { sign: { alg: "ES256" } } };
  return new Provider(issuer, {
    jwks: { keys: keys.map(({ jwk }) => jwk) },
    clients: Object.keys(CLIENTS).map((id) => ({ ...client, client_id: id, id_token_signed_response_alg: "ES256" })),
    cookies: { keys: [SECRET] },
    ttl: { ClientCredentials: 7200 },
    // Access tokens in JWT form are not stored, and the default store prints a warning.
    adapter: class {
      async find() {}
    },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ ...resourceServer, audience }),
      },
    },
    extraTokenClaims: (_context, { clientId }) => ({ groups: CLIENTS[clientId] }),
  }).callback();
}

/** A real OpenID provider on loopback, which issues access tokens for whatever resource is asked. */
export async function startProvider() {
  const provider = { isDown: false, keyRequests: 0, secret: SECRET };
  let [keys, handle] = [[await newKey()]];
  const { origin: issuer } = await serve((request, response) => {
    if (request.url === "/jwks") provider.keyRequests++;
    return provider.isDown ? response.writeHead(502).end() : handle(request, response);
  });
  handle = providerWith(issuer, keys);
  return Object.assign(provider, {
    issuer,
    async tokenFor(client, resource) {
      const headers = { authorization: `Basic ${btoa(`${client}:${SECRET}`)}` };
      const body = new URLSearchParams({ grant_type: "client_credentials", resource });
      return (await (await fetch(`${issuer}/token`, { method: "POST", headers, body })).json()).access_token;
    },
    /** Signs with a new key from now on, and goes on publishing the old ones only if `keepsOld`. */
    async rotate({ keepsOld }) {
      keys = [await newKey(), ...(keepsOld ? keys : [])];
      handle = providerWith(issuer, keys);
    },
    /** A token with claims that the provider would not issue, under its own key unless another is given. */
    sign: (claims, { alg = "ES256", key = keys[0].privateKey } = {}) =>
      new SignJWT({ iss: issuer, sub: "ann", exp: Math.floor(Date.now() / 1000) + 600, ...claims })
        .setProtectedHeader({ alg, kid: keys[0].jwk.kid })
        .sign(key),
  });
}
