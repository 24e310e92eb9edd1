// The SDK takes several times as long to load as Node takes to start, and a client waits for its servers' tools before
// it takes a prompt. So the usual opening, whose answers are constant, is answered here and replayed to the SDK
// afterwards. Anything else is left to the SDK. Tests hold these answers equal to its own.
import type { Readable, Writable } from "node:stream";
import { instructions, type ToolDefinition } from "../tools/definitions.js";
import { CAPABILITIES, listTools, SERVER_INFO } from "./listing.js";

const CURRENT_REVISION = "2026-07-28";
const OLD_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const META = "io.modelcontextprotocol/";
const MAX_OPENING_BYTES = 64 * 1024;
const MAX_OPENING_MS = 1_000;

/** Starts the id of a replayed request, whose answer the client already has. */
export const REPLAYED = "triggerfish-web:replayed:";

interface Message {
  jsonrpc?: unknown;
  id?: unknown;
  method?: unknown;
  params?: Record<string, unknown>;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function parse(line: Buffer): Message {
  try {
    const message: unknown = JSON.parse(line.toString());
    return isObject(message) && message.jsonrpc === "2.0" && isObject(message.params ?? {}) ? message : {};
  } catch {
    return {};
  }
}

/** `first` is the method that opened the connection, if this message is not that one. */
function resultFor({ id, method, params }: Message, first: unknown, tools: object): object | undefined {
  if (typeof id !== "string" && !Number.isSafeInteger(id)) return undefined;
  const { _meta, protocolVersion, capabilities, clientInfo, cursor } = params ?? {};
  const meta = isObject(_meta) ? _meta : {};
  const revision = meta[`${META}protocolVersion`];
  const isListing = method === "tools/list" && cursor === undefined;
  if (revision === CURRENT_REVISION && isObject(meta[`${META}clientCapabilities`]) && first !== "initialize") {
    const serverMeta = { [`${META}serverInfo`]: SERVER_INFO };
    const common = { resultType: "complete", ttlMs: 0, cacheScope: "private", _meta: serverMeta };
    if (method === "server/discover")
      return { supportedVersions: [CURRENT_REVISION], capabilities: CAPABILITIES, instructions, ...common };
    return isListing ? { ...tools, ...common } : undefined;
  }
  if (revision !== undefined) return undefined;
  if (first === "initialize") return isListing ? tools : undefined;
  const isUsual =
    OLD_REVISIONS.some((known) => known === protocolVersion) &&
    isObject(capabilities) &&
    isObject(clientInfo) &&
    typeof clientInfo.name === "string" &&
    typeof clientInfo.version === "string";
  if (method !== "initialize" || first !== undefined || !isUsual) return undefined;
  return { protocolVersion, capabilities: CAPABILITIES, serverInfo: SERVER_INFO, instructions };
}

/**
 * Answers up to the list of tools, the first unusual message or a time limit, and leaves the input paused. Resolves to
 * what the SDK must read before the rest of the input.
 */
export function answerOpening(
  input: Readable,
  output: Writable,
  definitions: readonly ToolDefinition[],
): Promise<Buffer> {
  const tools = listTools(definitions);
  const replay: Buffer[] = [];
  let unread = Buffer.alloc(0);
  let first: unknown;

  /** Whether the opening goes on. */
  function answerLines(): boolean {
    for (let end = unread.indexOf("\n"); end >= 0; end = unread.indexOf("\n")) {
      const message = parse(unread.subarray(0, end));
      const { id, method } = message;
      const result = resultFor(message, first, tools);
      if (!result && !(method === "notifications/initialized" && id === undefined && first === "initialize"))
        return false;
      if (result) output.write(`${JSON.stringify({ result, jsonrpc: "2.0", id })}\n`);
      replay.push(Buffer.from(`${JSON.stringify({ ...message, id: result && REPLAYED + replay.length })}\n`));
      unread = unread.subarray(end + 1);
      first ??= method;
      if (method === "tools/list") return false;
    }
    return unread.length < MAX_OPENING_BYTES;
  }

  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      input.pause().off("data", read).off("end", finish).off("error", finish);
      resolve(Buffer.concat([...replay, unread]));
    };
    const read = (chunk: Buffer): void => {
      unread = Buffer.concat([unread, chunk]);
      if (!answerLines()) finish();
    };
    const timer = setTimeout(finish, MAX_OPENING_MS);
    input.on("data", read).on("end", finish).on("error", finish);
  });
}
