// Checks the access tokens of the identity provider at web.server.oidc.
import { errors, type JWTPayload, jwtVerify } from "jose";
import type { Profile } from "../config/profile.js";
import { digest } from "../core/digest.js";
import type { Caller } from "../policy/caller.js";
import { SIGNED_ON } from "./callers.js";
import { IssuerKeys, IssuerUnavailable } from "./issuer-keys.js";
import type { Outfit } from "./outfit.js";

type Settings = NonNullable<Profile["callers"]["oidc"]>;

/** A provider whose clock is ahead of ours issues tokens that are not valid yet. Expiry gets no such grace. */
const CLOCK_AHEAD_SECONDS = 60;
/** Leaves room in a session's id for the longest name of a conversation. */
const MAX_SUBJECT_CHARS = 120;

type Verdict = { claims: JWTPayload; name: string } | { invalid: string } | { unavailable: string };

/** Our own words, since jose's may quote the token. */
function whyInvalid(error: unknown): string {
  if (error instanceof errors.JWTExpired) return "has expired";
  if (!(error instanceof errors.JWTClaimValidationFailed)) return "is not one that the identity provider has signed";
  if (error.claim === "aud") return "is for another audience";
  if (error.claim === "iss") return "is from another issuer";
  return `has no valid ${error.claim} claim`;
}

/** As a name that holds no slash, which would reach into another subject's conversations. */
function nameOf(subject: string): string {
  const spelt = subject.replace(/[^!-~]|[%/#*]/gu, (sign) => (sign === "*" ? "%2A" : encodeURIComponent(sign)));
  return SIGNED_ON + (spelt.length > MAX_SUBJECT_CHARS ? `#${digest(subject)}` : spelt);
}

/** A claim's own name may hold dots, as a URL does. Otherwise they reach into objects, as in `realm_access.roles`. */
function groupsIn(claims: JWTPayload, claim: string): string[] {
  const value = claims[claim] ?? claim.split(".").reduce<unknown>((inner, key) => Object(inner)[key], claims);
  const isScopes = typeof value === "string" && /^(?:scope|scp)$/.test(claim);
  return (isScopes ? value.split(" ") : [value].flat()).filter((group) => typeof group === "string");
}

export class SignOn {
  readonly #outfit: () => Outfit;
  #keys: IssuerKeys | undefined;

  constructor(outfit: () => Outfit) {
    this.#outfit = outfit;
  }

  async verify(token: string, { issuer, audience }: Settings): Promise<Verdict> {
    if (this.#keys?.issuer !== issuer) this.#keys = new IssuerKeys(issuer, this.#outfit);
    try {
      const expected = { issuer, audience, requiredClaims: ["exp", "sub"], clockTolerance: CLOCK_AHEAD_SECONDS };
      const { payload: claims } = await jwtVerify(token, this.#keys.find, expected);
      if (Number(claims.exp) * 1000 <= Date.now()) return { invalid: "has expired" };
      if (typeof claims.sub !== "string" || claims.sub === "" || !claims.sub.isWellFormed())
        return { invalid: "has no valid sub claim" };
      // RFC 9449: such a token is good only with a proof of its holder's key, which we do not check.
      if (claims.cnf) return { invalid: "is bound to a key, and so is no bearer token" };
      return { claims, name: nameOf(claims.sub) };
    } catch (error) {
      return error instanceof IssuerUnavailable ? { unavailable: error.message } : { invalid: whyInvalid(error) };
    }
  }

  /** Whom verified claims stand for under these settings, which a reload may have changed since. */
  callerOf(claims: JWTPayload, settings: Settings | undefined): Caller | undefined {
    if (!settings || claims.iss !== settings.issuer || ![claims.aud].flat().includes(settings.audience))
      return undefined;
    const { groupsClaim, maxLevel } = settings;
    return { name: nameOf(claims.sub as string), groups: groupsIn(claims, groupsClaim), maxLevel };
  }
}
