// What the gate would do with a call to an MCP server's tool, worked out from the config alone.
import type { Profile } from "../config/profile.js";
import { ToolError } from "../core/errors.js";
import { type Recall, whyUnnamed } from "../gate/said.js";
import { exposureRule, targetsAtStake } from "../policy/acting.js";
import type { ToolLabels } from "../policy/guarded.js";
import { checksThenRules, type MatchedRules, searchIn } from "../policy/judge.js";
import type { Policy } from "../policy/policy.js";
import { redact } from "../policy/redact.js";
import { type Facts, redactionsBy, type ToolUse } from "../policy/rules.js";
import { hasSameForm, mapTexts, searchedIn } from "../policy/values.js";
import { invalid } from "../tools/arguments.js";
import { mayStandForAnother, prefixOf, servedName } from "../upstream/catalogue.js";
import { labelsOf } from "../upstream/settings.js";
import { type DryStep, inWords, responseSteps, ruleStep, upToBlock } from "./dry-run.js";

interface ConfiguredTool {
  /** As the gateway serves it. */
  readonly name: string;
  /** Undefined if the config disables it. */
  readonly labels: ToolLabels | undefined;
  readonly doubt?: string;
}

/** Whether the server has such a tool is not known, since it is not asked. Throws if no server could have it. */
export function configuredTool(written: string, { gateway }: Profile): ConfiguredTool {
  const { servers = [], unstarted = [] } = gateway ?? {};
  const owns = ({ id }: { id: string }): boolean => written.startsWith(prefixOf(id)) && written !== prefixOf(id);
  // Of the servers "a" and "a_b", the second has mcp_a_b_c.
  const server = servers.toSorted((a, b) => b.id.length - a.id.length).find(owns) ?? unstarted.find(owns);
  if (!server) {
    const names = ["web_search", "web_fetch", ...servers.map(({ id }) => `${prefixOf(id)}TOOL`)];
    throw invalid(`No server of the config has a tool ${JSON.stringify(written)}. Name one of: ${names.join(", ")}.`);
  }
  if ("why" in server) throw invalid(`${written} is not served. Its server is not started: ${server.why}.`);
  const ownName = written.slice(prefixOf(server.id).length);
  const doubt = `If the server's own name for this tool is not ${ownName}, its labels may differ. Write that name after ${prefixOf(server.id)}.`;
  return {
    name: servedName(server.id, ownName),
    labels: labelsOf(server, ownName),
    ...(mayStandForAnother(server, ownName) && { doubt }),
  };
}

function judged(policy: Policy, use: ToolUse, labels: ToolLabels): MatchedRules & { steps: DryStep[] } {
  const { texts, whole } = searchedIn(use.parameters);
  const contains = searchIn(texts);
  const holdsSecret = policy.secrets.occurIn(whole);
  const to = { kind: "arguments", tool: use.tool, labels, payload: { contains, holdsSecret } } as const;
  const steps = [...checksThenRules(policy, use, to)];
  const { matched, facts } = steps.find((step) => step.kind === "rules") as MatchedRules;
  return { steps: steps.flatMap(inWords), matched, facts };
}

/** The steps on the arguments, and the facts of the call as it would be sent. */
function admission(policy: Policy, use: ToolUse, labels: ToolLabels): { steps: DryStep[]; facts: Facts } {
  const first = judged(policy, use, labels);
  const { rule, redactions } = redactionsBy(first.matched);
  if (!rule) return first;
  const parameters = mapTexts(use.parameters, (text) => redact(text, redactions).text) as ToolUse["parameters"];
  const second = judged(policy, { ...use, parameters }, labels);
  const isSendable =
    hasSameForm(parameters, use.parameters) && !redactions.some(({ pattern }) => second.facts.contains(pattern));
  const verdict: Partial<DryStep> = isSendable
    ? { detail: `what is left is judged again: ${JSON.stringify(parameters)}` }
    : { outcome: "block", detail: "the arguments cannot be sent without the match" };
  return { steps: [...first.steps, { ...ruleStep(rule), ...verdict }, ...second.steps], facts: second.facts };
}

async function exposureStep(use: ToolUse, labels: ToolLabels, sessionId: string, recall: Recall): Promise<DryStep> {
  const rule = exposureRule("").name;
  const targets = targetsAtStake(use, labels);
  if (!targets)
    return { rule, outcome: "pass", detail: labels.acts ? "the session is not exposed" : "the tool does not act" };
  const why = await whyUnnamed(targets, sessionId, recall);
  return { rule, outcome: why ? "approval" : "pass", detail: why ?? "the user named every target" };
}

/** The steps of a call, up to the first that blocks it. Only the session's marks are read. */
export async function guardedSteps(
  general: Policy,
  use: ToolUse,
  labels: ToolLabels | undefined,
  session: { id: string; recall: Recall },
): Promise<DryStep[]> {
  if (!labels) return [{ rule: "enabled", outcome: "block", detail: "the tool has enabled: false, and is not served" }];
  const rules = await general.rulesFor(use.tool).catch((error: unknown) => {
    if (error instanceof ToolError && error.rule) return error;
    throw error;
  });
  if (rules instanceof ToolError) return [{ rule: rules.rule as string, outcome: "block", detail: rules.message }];
  const policy = { ...general, rules };
  const { steps, facts } = admission(policy, use, labels);
  const exposes = labels.trusted ? "is trusted" : "would expose the session";
  return upToBlock([
    ...steps,
    await exposureStep(facts, labels, session.id, session.recall),
    { rule: "classification", outcome: "pass", detail: `the result would be ${labels.classification}, and ${exposes}` },
    ...responseSteps(policy, facts),
  ]);
}
