import { ConfigError, describeNotice, writtenAt } from "../config/problems.js";
import type { Profile } from "../config/profile.js";
import type { Config } from "../config/schema.js";
import { messageOf } from "../core/errors.js";
import { HttpClient } from "../net/client.js";
import { systemNetwork } from "../net/network.js";
import type { ToolLabels } from "../policy/guarded.js";
import type { Policy } from "../policy/policy.js";
import type { ServerStatus } from "../upstream/server.js";
import { profileOf } from "./config.js";
import type { Finding } from "./doctor-network.js";
import { Gateway, type ServedTool } from "./gateway.js";

/** Someone who asked for the gateway will wait for `npx` to download a server. Others should not have to. */
const WAIT_MS = { asked: 60_000, unasked: 15_000 };
const LAST_LINES = 5;

/** A line of the finding. A fault keeps a server or a tool from being used, and a doubt may be a slip. */
interface Line {
  readonly text: string;
  readonly kind?: "fault" | "doubt";
}

interface Examined {
  readonly finding: Finding;
  /** The names of the rules that cover one of the servers' tools. */
  readonly rulesInUse: ReadonlySet<string>;
}

function describeLabels({ classification, clearance, trusted, acts, targets, root, groups }: ToolLabels): string {
  const on = targets.length > 0 ? `on ${targets.join(" and ")}${root ? ` under ${root}` : ""}` : "with no targets";
  const cleared = clearance === classification ? [] : [`cleared for ${clearance}`];
  const only = groups ? [`only for ${groups.join(" and ") || "nobody"}`] : [];
  return [classification, ...cleared, trusted ? "trusted" : "untrusted", acts ? `acts ${on}` : "reads", ...only].join(
    ", ",
  );
}

async function toolLines(tools: readonly ServedTool[], policy: Policy, rulesInUse: Set<string>): Promise<Line[]> {
  const width = Math.max(...tools.map(({ name }) => name.length));
  const lines: Line[] = [];
  for (const { name, labels } of tools) {
    lines.push({ text: `  ${name.padEnd(width)}  ${describeLabels(labels)}` });
    try {
      for (const rule of await policy.rulesFor(name)) rulesInUse.add(rule.name);
    } catch (error) {
      lines.push({ text: `    Every call is refused. ${messageOf(error)}`, kind: "fault" });
    }
  }
  return lines;
}

function serverLines({ id, state, error, toolCount, warnings }: ServerStatus, log: readonly string[]): Line[] {
  if (state === "connected")
    return [
      { text: `${id} is connected. Tools: ${toolCount}.` },
      ...warnings.map((warning) => ({ text: `  Warning: ${warning}.`, kind: "doubt" }) as const),
    ];
  const lead = `MCP server ${id}: `;
  const said = new Set(log.filter((line) => line.startsWith(lead)).map((line) => line.slice(lead.length)));
  said.delete(error ?? "");
  return [
    { text: `${id} is not connected: it ${error ?? "has not answered yet"}.`, kind: "fault" },
    ...[...said].slice(-LAST_LINES).map((line) => ({ text: `  ${line}` })),
  ];
}

/** Starts the servers, lists their tools and stops them. No tool is called. */
async function tryServers(profile: Profile, waitMs: number, rulesInUse: Set<string>): Promise<Line[]> {
  const client = new HttpClient(profile.fetch, systemNetwork(profile.fetch.dnsServers));
  const log: string[] = [];
  const gateway = new Gateway(profile, client, (line) => log.push(line));
  await gateway.ready(waitMs);
  const [statuses, { tools }] = [gateway.status(), gateway];
  await gateway.close();
  await client.close();
  const lines: Line[] = [];
  for (const status of statuses) {
    const own = tools.filter(({ server }) => server === status.id);
    lines.push(...serverLines(status, log), ...(await toolLines(own, profile.policy, rulesInUse)));
  }
  return lines;
}

function configLines({ gateway, variables }: Profile, without: Profile): Line[] {
  const { servers = [], unstarted = [], warnings = [] } = gateway ?? {};
  const needed = variables.filter((name) => !without.variables.includes(name));
  return [
    ...unstarted.map(({ id, line, why }): Line => {
      const text = `${id}${line ? ` (line ${line})` : ""} is not started: ${why}.`;
      return why.includes("enabled: false") ? { text } : { text, kind: "doubt" };
    }),
    ...warnings.map(
      ({ line, key, message }): Line => ({
        text: (line ? `Line ${line}: ` : "") + describeNotice({ key, message }),
        kind: "doubt",
      }),
    ),
    ...(needed.length > 0 ? [{ text: `The servers need ${needed.join(" and ")} in the client's env.` }] : []),
    ...(servers.length === 0 ? [{ text: "There is no server to start.", kind: "fault" } as const] : []),
  ];
}

function findingOf(lines: readonly Line[], isAsked: boolean): Finding {
  const detail = lines.map(({ text }) => text).join("\n");
  if (!lines.some(({ kind }) => kind)) return { status: "ok", detail };
  if (!isAsked) return { status: "warning", detail, remedy: "This matters only for mcp --gateway." };
  const status = lines.some(({ kind }) => kind === "fault") ? "failed" : "warning";
  return { status, detail, remedy: "Correct that, and run doctor --gateway again." };
}

/**
 * Undefined for a config that has no servers, unless the gateway was asked about. Only then is a fault a failure, since
 * the section may be there for Triggerfish alone. `without` is the config's profile without the gateway.
 */
export async function checkGateway(config: Config, without: Profile, isAsked: boolean): Promise<Examined | undefined> {
  if (!isAsked && !writtenAt(config, ["mcp", "servers"]) && !writtenAt(config, ["mcp_servers"])) return undefined;
  const rulesInUse = new Set<string>();
  const profile = await profileOf(config, { isGateway: true }).catch((error: unknown) => {
    if (error instanceof ConfigError) return error;
    throw error;
  });
  if (profile instanceof ConfigError)
    return { finding: findingOf([{ text: profile.message, kind: "fault" }], isAsked), rulesInUse };
  const tried = await tryServers(profile, isAsked ? WAIT_MS.asked : WAIT_MS.unasked, rulesInUse);
  const lines = [...tried, ...configLines(profile, without)];
  const scrubbed = lines.map((line) => ({ ...line, text: profile.policy.secrets.scrub(line.text) }));
  return { finding: findingOf(scrubbed, isAsked), rulesInUse };
}
