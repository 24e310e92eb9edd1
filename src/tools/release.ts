import { readingsOf } from "../policy/decide.js";
import { highest, type Level } from "../policy/levels.js";
import type { Redaction } from "../policy/redact.js";
import type { Facts } from "../policy/rules.js";
import type { Call } from "./call.js";
import { enforceRules } from "./enforce.js";
import { runHook } from "./hooks.js";

/** Something that came back, in whatever shape its tool keeps it. */
export interface Received<Body> {
  readonly body: Body;
  readonly classification: Level;
  readonly url?: URL;
  /** What a rendered page loaded. Rules judge each too, so that one on a domain is not got round by framing it. */
  readonly parts?: readonly URL[];
  readonly status?: number;
  /** All of its text, metadata included. */
  texts(body: Body): string[];
  summary(body: Body): { title: string; content: string };
  redact(body: Body, redactions: readonly Redaction[]): Body;
}

/** Everything that stands between a response and the model: the operator's rules, secrets, the host's hook. */
export async function release<Body>(
  call: Call,
  received: Received<Body>,
): Promise<{ body: Body; classification: Level }> {
  const { url, status, classification } = received;
  const { tool, parameters, taint } = call;
  const facts: Facts = {
    tool,
    parameters,
    url,
    classification,
    taint,
    texts: readingsOf(() => received.texts(received.body)),
  };
  const apply = (body: Body, redactions: readonly Redaction[]): Body =>
    redactions.length > 0 ? received.redact(body, redactions) : body;

  // A refusal here quotes nothing of the response, so it gives nothing away.
  const disclosure = call.disclosure;
  call.disclosure = { level: "PUBLIC", reason: "" };
  const byRules = new Set<Redaction>();
  for (const source of [url, ...(received.parts ?? [])]) {
    for (const redaction of await enforceRules(call, "POST_TOOL_RESPONSE", { ...facts, url: source }))
      byRules.add(redaction);
  }
  const body = apply(received.body, [...call.gateway.settings.policy.secrets.redactions, ...byRules]);
  const byHook = await runHook(call, "POST_TOOL_RESPONSE", () => ({
    ...call.describe(facts),
    ...received.summary(body),
    status,
  }));

  call.disclosure = disclosure;
  const level = highest(classification, byHook.classification);
  call.discloses(level, url ? `read ${url.origin}${url.pathname}` : "read search results");
  return { body: apply(body, byHook.redactions), classification: level };
}
