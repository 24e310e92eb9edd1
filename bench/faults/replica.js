import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text as textOf } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const REVISION = "2026-07-28";
/** Well past every limit of the server's own. */
const ANSWER_WAIT_MS = 60_000;

const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

export function startCommand(args, nodeFlags = []) {
  const child = spawn(process.execPath, [...nodeFlags, MAIN, ...args], { stdio: ["ignore", "pipe", "pipe"] });
  running.add(child);
  return child.once("exit", () => running.delete(child));
}

export async function runCommand(args) {
  const child = startCommand(args);
  const [stdout, stderr, [status]] = await Promise.all([
    textOf(child.stdout),
    textOf(child.stderr),
    once(child, "exit"),
  ]);
  return { status, stdout, stderr };
}

export async function kill(child) {
  if (running.has(child) && child.kill("SIGKILL")) await once(child, "exit");
}

/** One `mcp --http`, with a client for it. */
export async function startReplica(configFile, nodeFlags) {
  const child = startCommand(["mcp", "--http", "0", "--config", configFile], nodeFlags);
  const url = await new Promise((resolve, reject) => {
    let said = "";
    child.once("close", () => reject(new Error(`A replica did not start: ${said}`)));
    createInterface(child.stderr).on("line", (line) => {
      said = line;
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
  });

  async function post(path, conversation, body, headers) {
    const response = await fetch(new URL(path, url), {
      method: "POST",
      headers: { "content-type": "application/json", "triggerfish-session": conversation, ...headers },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(ANSWER_WAIT_MS),
    });
    return response.json();
  }

  return {
    child,
    url,
    wasKilled: false,
    isRunning: () => running.has(child),
    kill() {
      this.wasKilled = true;
      return kill(child);
    },
    raise: (conversation, level) => post("/session/raise", conversation, { level, reason: "told by the host" }),
    vouch: (conversation, urls) => post("/session/vouch", conversation, { urls }),
    /** The text of the answer. */
    async fetchPage(conversation, pageUrl, more) {
      const _meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
      };
      const params = { name: "web_fetch", arguments: { url: pageUrl, ...more }, _meta };
      const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
      const { result, error } = await post("/mcp", conversation, message, {
        accept: "application/json, text/event-stream",
        "mcp-protocol-version": REVISION,
        "mcp-method": message.method,
        "mcp-name": params.name,
      });
      if (error) throw new Error(error.message);
      return result.content[0].text;
    },
  };
}
