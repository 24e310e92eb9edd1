import { PassThrough } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { onTestFinished } from "vitest";
import { serveOverHttp } from "../../src/mcp/http.ts";
import { serveOverStdio } from "../../src/mcp/stdio.ts";

export const [OLD, CURRENT] = ["2025-11-25", "2026-07-28"];

/** The official client on one revision. With `answer`, it takes elicitations. */
export async function connect(transport, { revision = CURRENT, answer, elicitation = answer && {} } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: elicitation ? { elicitation } : {},
      ...(revision === CURRENT && { versionNegotiation: { mode: { pin: CURRENT } } }),
    },
  );
  if (answer) client.setRequestHandler("elicitation/create", ({ params }) => answer(params));
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

export function serveStreams({ runtime, session }, input, output) {
  const visitor = { sessionId: session.id, accessUnder: () => ({ level: "PUBLIC" }) };
  return serveOverStdio(runtime, visitor, { input, output, onError() {} });
}

/** A client of the stdio server, run in this process so that it can have the recording network of `setup`. */
export function stdioClient(world, options) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  serveStreams(world, input, output);
  // Lines of JSON are the same in both directions, so the server's transport serves a client too.
  return connect(new StdioServerTransport(output, input), options);
}

export function httpClient(url, { headers, ...options } = {}) {
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), options);
}

/** The HTTP server on a runtime from `setup`. */
export async function startHttp({ runtime }, options) {
  const logs = [];
  const log = (level, event, fields) => logs.push({ level, event, ...fields });
  const server = await serveOverHttp(runtime, { host: "127.0.0.1", port: 0, log, ...options });
  onTestFinished(server.drain);
  return { ...server, logs, at: (path) => new URL(path, server.url).href };
}

export function post(url, body, headers, init) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
    ...init,
  });
}

/** One tools/call on the current revision, from a client that says it takes elicitations. */
export function postCall(url, params, headers, init) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": CURRENT,
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const routing = { "mcp-protocol-version": CURRENT, "mcp-method": "tools/call", "mcp-name": params.name };
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { ...params, _meta } };
  return post(url, message, { ...routing, ...headers }, init);
}

export const fetchCall = (url, more) => ({ name: "web_fetch", arguments: { url, ...more } });
export const textOf = (result) => result.content[0].text;
