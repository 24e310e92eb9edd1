import { messageOf, storeFailure, ToolError } from "../core/errors.js";
import { exceeds, parseLevel } from "../core/labels.js";
import { parseUrl, type Taint } from "../runtime/exports.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import { checkWords } from "../runtime/said.js";
import type { Session } from "../runtime/session.js";
import { Refusal } from "./http-exchange.js";

type Change = (session: Session) => Promise<unknown>;

function fieldsOf(body: unknown, names: string[]): Record<string, unknown> {
  if (typeof body !== "object" || body === null || Array.isArray(body))
    throw new Error(`Send an object with ${names.join(" and ")}.`);
  const stray = Object.keys(body).find((name) => !names.includes(name));
  if (stray) throw new Error(`There is no field ${JSON.stringify(stray)}. Send ${names.join(" and ")}.`);
  return body as Record<string, unknown>;
}

/** What a host may tell its own session, by route. Each reads a request's body, and throws if it is wrong. */
export const SESSION_ROUTES: Record<string, (body: unknown) => Change> = {
  "/session/raise"(body) {
    const { level, reason = "" } = fieldsOf(body, ["level", "reason"]);
    if (typeof level !== "string") throw new Error('level is required, such as "CONFIDENTIAL".');
    if (typeof reason !== "string") throw new Error("reason must be a string.");
    const parsed = parseLevel(level);
    return (session) => session.raiseTaint(parsed, reason);
  },
  "/session/vouch"(body) {
    const { urls } = fieldsOf(body, ["urls"]);
    if (!Array.isArray(urls) || urls.some((url) => typeof url !== "string"))
      throw new Error("urls must be a list of strings.");
    const parsed = urls.map((url) => parseUrl(url).href);
    return (session) => session.vouch(parsed);
  },
  "/session/said"(body) {
    const { text } = fieldsOf(body, ["text"]);
    if (text === undefined) throw new Error("text is required: the user's own words.");
    const words = checkWords(text);
    return (session) => session.userSaid(words);
  },
};

const storeRefusal = (error: unknown): Refusal =>
  error instanceof Refusal
    ? error
    : new Refusal("store_failed", (error instanceof ToolError ? error : storeFailure(error)).message);

/** Changes nothing: a session that is not in the store yet is described as its first call would find it. */
export async function describeSession(runtime: Runtime, { sessionId, accessUnder }: Visitor) {
  const { level } = accessUnder(runtime.profile);
  try {
    const session = runtime.session(sessionId);
    const [taint, { exposed, reason: exposure }] = await Promise.all([session.taint(), session.exposure()]);
    const least = { level, reason: "the session was opened at this level" };
    return { session: sessionId, ...(exceeds(level, taint.level) ? least : taint), exposed, exposure };
  } catch (error) {
    throw storeRefusal(error);
  }
}

/** Answers only once the store has the change. */
export async function changeSession(
  runtime: Runtime,
  visitor: Visitor,
  readChange: () => Change,
): Promise<Taint & { session: string }> {
  let change: Change;
  try {
    change = readChange();
  } catch (error) {
    throw new Refusal("bad_request", messageOf(error));
  }
  try {
    return await runtime.asVisitor(visitor, async (session) => {
      await change(session);
      return { session: session.id, ...(await session.taint()) };
    });
  } catch (error) {
    throw storeRefusal(error);
  }
}
