import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { throwStoreFailure } from "../core/errors.js";
import { accessByName, callerNameOf } from "../runtime/callers.js";
import { commandProfileOf, loadConfig, warningsOf } from "../runtime/config.js";
import { CONFIG_NAME, type Config, describeNotice, findConfig, type Notice, type Profile } from "../runtime/exports.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import type { Session } from "../runtime/session.js";
import { unexpandedWarning } from "../runtime/session-id.js";
import { note } from "./output.js";

export interface CommonOptions {
  config?: string;
  session?: string;
  json?: boolean;
}

export function warn(warning: Notice): void {
  note(`Warning: ${describeNotice(warning)}`, "yellow");
}

export function sessionWarnings(id: string | undefined): Notice[] {
  const message = id && unexpandedWarning(id);
  return message ? [{ message }] : [];
}

function overlookedFile({ config }: CommonOptions): Notice[] {
  if (findConfig(config) !== undefined || !existsSync(CONFIG_NAME)) return [];
  return [{ message: `${CONFIG_NAME} in this folder is not loaded unasked. To use it, pass --config ${CONFIG_NAME}.` }];
}

export function readConfig(options: CommonOptions): Promise<Config> {
  for (const warning of overlookedFile(options)) warn(warning);
  return loadConfig(options.config);
}

/** What is amiss in the config and the session's name. */
export function startWarnings(profile: Profile, options: CommonOptions): Notice[] {
  return [...overlookedFile(options), ...warningsOf(profile), ...sessionWarnings(options.session)];
}

/** For a command that makes calls. */
export async function readProfile(options: CommonOptions): Promise<Profile> {
  const profile = await commandProfileOf(await loadConfig(options.config));
  for (const warning of startWarnings(profile, options)) warn(warning);
  return profile;
}

/** The session named by `--session`, or a new one. It has the caller that it has over HTTP or in the library. */
export async function visitorOf(runtime: Runtime, { session: sessionId }: CommonOptions): Promise<Visitor> {
  if (sessionId === undefined) return { sessionId: randomUUID(), accessUnder: () => ({ level: "PUBLIC" }) };
  const caller = await runtime.callerOf(sessionId).catch(throwStoreFailure);
  const name = callerNameOf(sessionId);
  const hasToken = ({ callers }: Profile): boolean => callers.tokens.some((token) => token.name === name);
  const hadToken = hasToken(runtime.profile);
  return {
    sessionId,
    accessUnder(profile) {
      // A name that no token has is under no ceiling, so revoking the token would otherwise lift it.
      if (hadToken && !hasToken(profile)) throw new Error(`The config has changed, and has no token named "${name}".`);
      return { caller, ...accessByName(name, profile) };
    },
  };
}

export async function sessionFor(runtime: Runtime, options: CommonOptions): Promise<Session> {
  try {
    return await runtime.asVisitor(await visitorOf(runtime, options), (session) => session);
  } catch (error) {
    await runtime.close();
    throw error;
  }
}
