import * as z from "zod";
import type { ToolLabels } from "../policy/guarded.js";
import type { ServerSettings } from "../upstream/settings.js";
import type { Credentials } from "./credentials.js";
import { configError, locate, type Notice, noticeOf, type Path, type Problem, writtenAt } from "./problems.js";
import { SERVER_KEYS, type ServerEntry, serverSections, type WrittenLabels } from "./server-schema.js";
import { endpointOf, programOf, type Reading } from "./server-transport.js";

/** It is part of each tool's name, which model APIs hold to these characters and to 64 of them. */
const SERVER_ID = /^[\w-]{1,32}$/;

interface UnstartedServer {
  readonly id: string;
  readonly line?: number;
  /** Follows "is not started:". */
  readonly why: string;
}

export interface ResolvedServers {
  readonly servers: ServerSettings[];
  readonly unstarted: UnstartedServer[];
  readonly warnings: Notice[];
}

interface Written {
  readonly id: string;
  readonly path: Path;
  readonly entry: ServerEntry;
  /** Near misses of our own keys are not among them: those are errors. */
  readonly unknownKeys: readonly string[];
  readonly hasEmptyGroups: boolean;
}

/** The servers of both sections. Of two with one name, that of `mcp.servers` counts. */
function entriesIn(written: unknown, warnings: Problem[]): Written[] {
  const sections = Object.keys(serverSections).map((key) => [key, writtenAt(written, [key]) ?? undefined]);
  const { data, error } = z.object(serverSections).safeParse(Object.fromEntries(sections));
  if (error) throw configError(written, error.issues);
  const listed = (path: Path, servers: Record<string, ServerEntry | null> = {}): Written[] =>
    Object.entries(servers).map(([id, entry]) => {
      const keys = Object.keys(Object(Object(writtenAt(written, path))[id])).map((key) => key.toLowerCase());
      return {
        id,
        path: [...path, id],
        entry: entry ?? {},
        unknownKeys: keys.filter((key) => !SERVER_KEYS.includes(key)),
        hasEmptyGroups: keys.includes("groups") && !entry?.groups,
      };
    });
  const entries = listed(["mcp", "servers"], data.mcp?.servers);
  for (const older of listed(["mcp_servers"], data.mcp_servers)) {
    if (!entries.some(({ id }) => id === older.id)) entries.push(older);
    else warnings.push({ path: older.path, message: "is ignored, since mcp.servers has a server of this name" });
  }
  if (entries.length === 0) warnings.push({ path: ["mcp", "servers"], message: "names no server for the gateway" });
  return entries;
}

function whyUnstarted({ enabled, classification, groups }: ServerEntry, hasCallers: boolean): string | undefined {
  if (enabled === false) return "it has enabled: false";
  if (!classification) return "it has no classification";
  if (groups && !hasCallers) return "it has groups, and a session on stdio has no caller";
  return undefined;
}

function* problemsIn({ id, path, entry, unknownKeys }: Written, earlier: readonly Written[]): Generator<Problem> {
  if (!SERVER_ID.test(id)) yield { path, message: "must be named with up to 32 letters, digits, _ and -" };
  const twin = earlier.find((other) => other.id.toLowerCase() === id.toLowerCase());
  if (twin) yield { path, message: `differs from "${twin.id}" only in letter case; rename one` };
  if (unknownKeys.includes("match"))
    yield { path: [...path, "match"], message: "belongs in an entry of tools; check its indentation" };
  if (!entry.command === !entry.url) {
    yield { path, message: entry.url ? "has both a command and a url; keep one" : "needs a command or a url" };
    return;
  }
  for (const key of entry.url ? (["args", "env", "cwd"] as const) : (["headers"] as const)) {
    if (Object.keys(entry[key] ?? {}).length === 0) continue;
    yield { path: [...path, key], message: `is only for a server with a ${entry.url ? "command" : "url"}` };
  }
}

function* doubtsAbout({ id, path, unknownKeys }: Written, all: readonly Written[]): Generator<Problem> {
  for (const key of unknownKeys) yield { path: [...path, key], message: "is not known, and is ignored" };
  const shorter = all.find((other) => id.startsWith(`${other.id}_`));
  if (shorter) {
    const message = `has tools that a rule for mcp_${shorter.id}_* also matches; use - in place of _ to keep them apart`;
    yield { path, message };
  }
}

function labelsIn(written: WrittenLabels, path: Path, credentials: Credentials): Partial<ToolLabels> {
  const { classification, clearance, trusted, acts, targets } = written;
  const root = written.root && credentials.filePath([...path, "root"], written.root);
  const labels = Object.entries({ classification, clearance, trusted, acts, targets, root });
  return Object.fromEntries(labels.filter(([, value]) => value !== undefined));
}

async function settingsOf({ id, path, entry }: Written, reading: Reading, timeoutMs: number): Promise<ServerSettings> {
  const { credentials } = reading;
  return {
    id,
    transport: await (entry.url ? endpointOf : programOf)(entry, path, reading),
    timeoutMs: entry.timeout ?? timeoutMs,
    labels: {
      ...labelsIn(entry, path, credentials),
      ...(entry.groups && { groups: entry.groups }),
    } as ServerSettings["labels"],
    tools: (entry.tools ?? []).map((tool, index) => ({
      match: tool.match,
      enabled: tool.enabled ?? true,
      labels: labelsIn(tool, [...path, "tools", index], credentials),
    })),
  };
}

/**
 * The MCP servers of a config, for the gateway. The secrets of those that will be started join `credentials.secrets`,
 * and the others' are not read. It throws a ConfigError for a bad value or a secret that cannot be read.
 */
export async function resolveServers(
  written: unknown,
  credentials: Credentials,
  { timeoutMs, hasCallers }: { timeoutMs: number; hasCallers: boolean },
): Promise<ResolvedServers> {
  const warnings: Problem[] = [];
  const started: Written[] = [];
  const unstarted: UnstartedServer[] = [];
  for (const server of entriesIn(written, warnings)) {
    const why = whyUnstarted(server.entry, hasCallers);
    const line = locate(written, server.path)?.line;
    if (why) unstarted.push({ id: server.id, ...(line !== undefined && { line }), why });
    else started.push(server);
  }
  const problems = started.flatMap((server, index) => [...problemsIn(server, started.slice(0, index))]);
  if (problems.length > 0) throw configError(written, problems);

  const servers = [];
  for (const server of started) {
    warnings.push(...doubtsAbout(server, started));
    if (server.hasEmptyGroups) {
      const message = "has no entries, so every caller may use this server. List the groups, or write [].";
      warnings.push({ path: [...server.path, "groups"], message });
    }
    servers.push(await settingsOf(server, { credentials, problems, warnings }, timeoutMs));
  }
  if (problems.length > 0) throw configError(written, problems);
  return { servers, unstarted, warnings: warnings.map((warning) => noticeOf(written, warning)) };
}
