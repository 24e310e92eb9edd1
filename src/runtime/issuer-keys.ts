// The signing keys of an identity provider, found through its discovery document.
import { setTimeout as sleep } from "node:timers/promises";
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from "jose";
import { messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { readBody } from "../net/body.js";
import { resolve } from "../net/resolve.js";
import type { Outfit } from "./outfit.js";

const MAX_DOCUMENT_BYTES = 1024 * 1024;
const TIMEOUT_MS = 5_000;
/** A key that the provider has withdrawn stops working after this long. */
const FRESH_MS = 5 * 60_000;
/** While the provider cannot be reached, its last keys serve until they are this old. */
const USABLE_MS = 60 * 60_000;
/** Anyone can send a token that names an unknown key, and must not make us flood the provider. */
const BETWEEN_FETCHES_MS = 1_000;

/** The fault is the provider's or the config's, and says nothing of the token. */
export class IssuerUnavailable extends Error {}

type Way = Pick<Outfit, "client" | "network">;

/** Only the issuer's own origin is the operator's word. Any other passes the address check, like a page. */
async function getJson(url: URL, issuer: URL, { client, network }: Way): Promise<Record<string, unknown>> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const request = { url, headers: { accept: "application/json" } };
  const response = await (url.origin === issuer.origin
    ? client.sendToConfigured(request, signal)
    : client.send(request, await resolve(network, url.hostname, signal, () => {}), signal));
  const { bytes } = await readBody(response, { maxBytes: MAX_DOCUMENT_BYTES }, signal);
  if (response.status !== 200) throw new Error(`${url.href} answered HTTP ${response.status}`);
  return Object(JSON.parse(new TextDecoder().decode(bytes)));
}

/** Rejects, with the reason, unless the provider gives a set of keys. */
export async function fetchKeys(issuer: string, way: Way): Promise<JSONWebKeySet> {
  const own = new URL(issuer);
  const discovery = await getJson(new URL(`${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`), own, way);
  if (discovery.issuer !== issuer)
    throw new Error(
      `it calls itself ${JSON.stringify(discovery.issuer)}, and web.server.oidc.issuer must be just that`,
    );
  const address = URL.parse(String(discovery.jwks_uri));
  if (!address || (address.origin !== own.origin && address.protocol !== "https:"))
    throw new Error("its jwks_uri is neither at its own origin nor https");
  const { keys } = await getJson(address, own, way);
  if (!Array.isArray(keys) || keys.length === 0) throw new Error(`${address.href} lists no keys`);
  return { keys };
}

interface Known {
  readonly find: JWTVerifyGetKey;
  readonly fetchedAt: number;
}

export class IssuerKeys {
  readonly issuer: string;
  readonly #way: () => Way;
  #known: Known | undefined;
  #fetching: Promise<Known> | undefined;
  #nextFetchAt = 0;
  #isFailing = false;

  constructor(issuer: string, way: () => Way) {
    this.issuer = issuer;
    this.#way = way;
  }

  /** A key that is not known may be the provider's next one, so it is asked before the token is refused. */
  readonly find: JWTVerifyGetKey = async (header, token) => {
    try {
      return await (await this.#usable()).find(header, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      return (await this.#refreshed()).find(header, token);
    }
  };

  async #usable(): Promise<Known> {
    const known = this.#known;
    if (!known || Date.now() - known.fetchedAt >= USABLE_MS) return this.#refreshed();
    if (Date.now() - known.fetchedAt < FRESH_MS) return known;
    const refreshed = this.#refreshed().catch(() => known);
    // A provider that hangs must not hold up every request.
    return this.#isFailing ? known : refreshed;
  }

  #refreshed(): Promise<Known> {
    this.#fetching ??= this.#fetch().finally(() => {
      this.#fetching = undefined;
    });
    return this.#fetching;
  }

  async #fetch(): Promise<Known> {
    const waitMs = this.#nextFetchAt - performance.now();
    if (waitMs > 0) await sleep(waitMs);
    this.#nextFetchAt = performance.now() + BETWEEN_FETCHES_MS;
    try {
      this.#known = { find: createLocalJWKSet(await fetchKeys(this.issuer, this.#way())), fetchedAt: Date.now() };
      this.#isFailing = false;
      return this.#known;
    } catch (cause) {
      this.#isFailing = true;
      const why = oneLine(messageOf(cause), 300);
      throw new IssuerUnavailable(`The keys of ${this.issuer} cannot be read: ${why}`, { cause });
    }
  }
}
