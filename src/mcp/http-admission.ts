// Who may call the HTTP server: holders of a static token, those who have signed on, or with neither set up, this machine.
import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from "node:http";
import type { Access } from "../runtime/callers.js";
import { ConfigError, type Profile } from "../runtime/exports.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import { isLoopback } from "./http-access.js";
import { clientOf } from "./http-client.js";
import { Refusal } from "./http-exchange.js";
import { unauthorized } from "./http-oauth.js";

type Token = Profile["callers"]["tokens"][number];

interface Identity {
  /** It has no slash, so no two callers share a session. */
  readonly sessionId: string;
  /** Undefined if this profile no longer admits them. */
  accessUnder(profile: Profile): Access | undefined;
}

const NO_TOKEN = "Send the header Authorization: Bearer TOKEN.";

const hashOf = (token: string): Buffer => createHash("sha256").update(token).digest();
const asksForToken = ({ callers }: Profile): boolean => callers.tokens.length > 0 || callers.oidc !== undefined;

/** An empty header is refused: a host that failed to fill it in would otherwise merge its conversations. */
function conversationOf(headers: IncomingHttpHeaders): string {
  const name = headers["triggerfish-session"];
  if (name === undefined) return "";
  if (typeof name === "string" && /^[!-~]{1,128}$/.test(name)) return `/${name}`;
  throw new Refusal("bad_request", "Triggerfish-Session must be 1 to 128 ASCII characters, with no spaces.");
}

/** Throws if a token would stand for two entries. */
export function checkTokens({ callers: { tokens } }: Profile): void {
  const owners = new Map<string, string>();
  for (const { name, token } of tokens) {
    if (owners.has(token))
      throw new ConfigError(`web.server.tokens: ${owners.get(token)} and ${name} have the same token.`);
    owners.set(token, name);
  }
}

export class Admission {
  readonly #runtime: Runtime;
  readonly #hashes = new WeakMap<Token, Buffer>();
  readonly #streams = new Map<ServerResponse, Visitor>();
  #isOpen = true;

  /** Throws if the runtime's profile cannot be served on this host. */
  constructor(runtime: Runtime, host: string) {
    this.#runtime = runtime;
    checkTokens(runtime.profile);
    this.note(runtime.profile);
    if (this.#isOpen && !isLoopback(host))
      throw new ConfigError(
        `Listening on ${host} needs web.server.tokens or web.server.oidc, since other machines could call.`,
      );
  }

  /** Is told of each new profile. Once one has asked for a token, taking the last token away refuses everyone. */
  note(profile: Profile): void {
    this.#isOpen &&= !asksForToken(profile);
    for (const [stream, visitor] of this.#streams) {
      try {
        visitor.accessUnder(profile);
      } catch {
        stream.destroy();
      }
    }
  }

  /** Cuts a stream off when a reload revokes its visitor, who would otherwise keep one of a limited number for ever. */
  watch(visitor: Visitor, stream: ServerResponse): void {
    visitor.accessUnder(this.#runtime.profile);
    if (stream.closed) return;
    this.#streams.set(stream, visitor);
    stream.once("close", () => this.#streams.delete(stream));
  }

  refusesEveryone(profile: Profile): boolean {
    return !this.#isOpen && !asksForToken(profile);
  }

  /** Rejects with a Refusal. So does the visitor, later, if a reload has revoked their token while their call waited. */
  async visitorOf(request: IncomingMessage): Promise<Visitor> {
    const { headers } = request;
    const client = clientOf(request);
    const identity = await this.#identify(headers);
    return {
      sessionId: identity.sessionId + conversationOf(headers),
      client,
      accessUnder(profile) {
        const access = identity.accessUnder(profile);
        if (access) return access;
        throw unauthorized("The server's config has changed, and no longer admits you.", profile.callers.oidc, headers);
      },
    };
  }

  async #identify(headers: IncomingHttpHeaders): Promise<Identity> {
    if (this.#isOpen)
      return { sessionId: "local", accessUnder: () => (this.#isOpen ? { level: "PUBLIC" } : undefined) };
    const { profile } = this.#runtime;
    const { oidc } = profile.callers;
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
    if (!given) throw unauthorized(NO_TOKEN, oidc, headers);
    const holder = this.#holderOf(hashOf(given), profile);
    if (holder) return holder;
    if (!oidc) throw unauthorized("The token is not one of web.server.tokens.", oidc, headers);
    const signOn = await this.#runtime.signOn();
    const verdict = await signOn.verify(given, oidc);
    if ("invalid" in verdict) throw unauthorized(`The token ${verdict.invalid}.`, oidc, headers);
    if ("unavailable" in verdict)
      throw new Refusal("issuer_unavailable", "The identity provider cannot be reached.", {}, verdict.unavailable);
    return {
      sessionId: verdict.name,
      accessUnder({ callers }) {
        const caller = signOn.callerOf(verdict.claims, callers.oidc);
        return caller && { caller, level: "PUBLIC" };
      },
    };
  }

  #holderOf(hash: Buffer, profile: Profile): Identity | undefined {
    const name = this.#tokenWith(hash, profile)?.name;
    if (name === undefined) return undefined;
    return {
      sessionId: `token:${name}`,
      accessUnder: (inForce) => {
        const token = this.#tokenWith(hash, inForce);
        if (token?.name !== name) return undefined;
        return { caller: { name, groups: token.groups, maxLevel: token.maxLevel }, level: token.level };
      },
    };
  }

  /** Every token is compared, so that the time taken tells nothing. */
  #tokenWith(hash: Buffer, { callers }: Profile): Token | undefined {
    return callers.tokens.filter((entry) => {
      const own = this.#hashes.get(entry) ?? hashOf(entry.token);
      this.#hashes.set(entry, own);
      return timingSafeEqual(own, hash);
    })[0];
  }
}
