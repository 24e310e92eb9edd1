// From a token, a sign-on or a host's word to the caller that policy judges.
import type { Profile } from "../config/profile.js";
import { highest, type Level, parseLevel } from "../core/labels.js";
import { oneLine } from "../core/text.js";
import { type Caller, isInAny, isMeantFor } from "../policy/caller.js";
import type { Store } from "../store/store.js";

/** A token's name has no colon, so no subject can take one. */
export const SIGNED_ON = "oidc:";
const MAX_NAME_CHARS = 256;

/** A caller, and the least taint of its sessions. */
export interface Access {
  readonly caller?: Caller;
  readonly level: Level;
}

/** What a library host says of a session's caller. */
export interface CallerOptions {
  name: string;
  groups?: readonly string[];
  /** The highest level that the caller may read. If one of its groups has a higher `max_level`, that counts. */
  maxLevel?: Level;
}

/** Of the caller's own ceiling and its groups', the highest counts. With none of them, it has none. */
export function withGroupCeilings(caller: Caller, { callers }: Profile): Caller {
  const ofGroups = callers.groups.filter(({ name }) => isInAny(caller, [name]));
  const ceilings = [caller, ...ofGroups].flatMap(({ maxLevel }) => maxLevel ?? []);
  const { name, groups } = caller;
  return ceilings.length > 0 ? { name, groups, maxLevel: ceilings.reduce(highest) } : { name, groups };
}

/** Those of the caller's groups that `web.server` names, as it spells them. A provider may list thousands of others. */
export function knownGroupsOf(caller: Caller | undefined, { callers }: Profile): string[] {
  if (!caller?.groups.length) return [];
  const named = [...callers.groups.map(({ name }) => name), ...callers.tokens.flatMap(({ groups }) => groups)];
  const own = new Set(caller.groups.map((group) => group.toLowerCase()));
  return named.filter((name) => own.delete(name.toLowerCase()));
}

/** Whose session this is, if it has a name like the HTTP server's: `token:NAME` or `oidc:SUBJECT`, then any conversation. */
export function callerNameOf(sessionId = ""): string | undefined {
  return sessionId.startsWith(SIGNED_ON) ? sessionId.split("/", 1)[0] : /^token:([^/]+)/.exec(sessionId)?.[1];
}

/**
 * What the config says of a caller who has shown no token, as on the command line. The groups of a signed-on caller are
 * not known then. Two tokens may have one name, as while one replaces the other: the higher level counts, and the rest
 * is the first one's.
 */
export function accessByName(name: string | undefined, { callers: { tokens, oidc } }: Profile): Access {
  if (name === undefined) return { level: "PUBLIC" };
  if (name.startsWith(SIGNED_ON))
    return { caller: { name, groups: [], maxLevel: oidc?.maxLevel ?? "PUBLIC" }, level: "PUBLIC" };
  const own = tokens.filter((token) => token.name === name);
  const { groups = [], maxLevel } = own[0] ?? {};
  return { caller: { name, groups, maxLevel }, level: own.map(({ level }) => level).reduce(highest, "PUBLIC") };
}

/** The profile without the credentials that are for other groups, so that no part of a call can come by them. */
export function profileFor(caller: Caller | undefined, profile: Profile): Profile {
  const { fetch } = profile;
  const domainHeaders = fetch.domainHeaders.filter((entry) => isMeantFor(caller, entry));
  return domainHeaders.length < fetch.domainHeaders.length
    ? { ...profile, fetch: { ...fetch, domainHeaders } }
    : profile;
}

/** The caller that a library host gave the session, if it gave one. `named` becomes that unless it has another. */
export async function storedCaller(store: Store, id: string, named?: Caller): Promise<Caller | undefined> {
  const given = named && JSON.stringify(named);
  const stored = await store.bindCaller(id, given);
  const first = stored === undefined ? undefined : (JSON.parse(stored) as Caller);
  if (named && first?.name !== named.name) throw new Error(`The session ${JSON.stringify(id)} is another caller's.`);
  // Rights that were taken away must not come back when the session is next opened without naming its caller.
  if (named && stored !== given) await store.bindCaller(id, given, stored);
  return named ?? first;
}

const isName = (value: unknown): value is string =>
  typeof value === "string" && value !== "" && value.isWellFormed() && oneLine(value, MAX_NAME_CHARS) === value;

/** Throws on a property that is misspelt or of the wrong type, since leaving it out could lift a ceiling. */
export function checkCaller(written: CallerOptions): Caller {
  const { name, groups = [], maxLevel, ...others } = Object(written) as CallerOptions;
  if (typeof written !== "object" || !written || Object.keys(others).length > 0)
    throw new TypeError("caller is an object with a name, and may have groups and maxLevel.");
  if (!isName(name)) throw new TypeError(`A caller's name must be one line of 1 to ${MAX_NAME_CHARS} characters.`);
  if (!Array.isArray(groups) || !groups.every(isName))
    throw new TypeError("A caller's groups must be a list of names.");
  return { name, groups: [...groups], ...(maxLevel !== undefined && { maxLevel: parseLevel(maxLevel) }) };
}
