// What rests on the JavaScript runtime: sockets, TLS, threads, WebAssembly and the SQLite binary.
// `npm run test:install` runs it on Bun and Deno too.
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { connect as openSocket } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test, vi } from "vitest";
import { docx, paragraph, run as textRun } from "../extract/make-office.js";
import { makePdf } from "../extract/make-pdf.js";
import { command, ENGINE, linkPackage, MAIN, watch } from "../support/cli.js";
import { serveDns } from "../support/dns.js";
import { CURRENT, connect, fetchCall, textOf } from "../support/mcp.js";
import { article, makeCertificate, plain, redirect, router, send } from "../support/servers.js";
import { PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");

const OK = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n";
const raw = (bytes) => (request) => request.socket.end(bytes);

/** An MCP server, which makes many calls in one process and reads on threads, and a site on ports 80 and 443. */
async function startServer(routes, fetch, variables) {
  const tls = await makeCertificate(["www.example.org", "docs.example.org", "garden.example.org"]);
  const authority = join(scratchFolder(), "authority.pem");
  writeFileSync(authority, tls.cert);
  const [requests, namesAsked] = [[], []];
  await serve(router(routes, requests), { host: PUBLIC_ADDRESS, port: 80 });
  const { server } = await serve(router(routes, requests), { host: PUBLIC_ADDRESS, port: 443, tls });
  server.on("secureConnection", ({ servername }) => namesAsked.push(servername));
  const config = { web: { store: "web.db", fetch: { rate_limit: 1000, ...fetch } } };
  const user = command({ config, env: { NODE_EXTRA_CA_CERTS: authority, ...variables } });
  const transport = new StdioClientTransport({ command: ENGINE, args: [MAIN, "mcp"], env: user.env, stderr: "ignore" });
  const client = await connect(transport, { revision: CURRENT });
  return { ...user, requests, namesAsked, read: async (url) => textOf(await client.callTool(fetchCall(url))) };
}

test("a request goes to the address that was checked, and the name is looked up no second time", async () => {
  const system = await serveDns({ "garden.example.org": ["127.0.0.1"] }, 53);
  const configured = await serveDns({ "garden.example.org": [PUBLIC_ADDRESS] });
  const strays = [];
  for (const port of [80, 443])
    (await serve(plain("private"), { port })).server.on("connection", () => strays.push(port));
  const routes = { "/": plain("The pump is on."), "/old": redirect("https://garden.example.org/") };
  const { read, namesAsked } = await startServer(routes, { dns_servers: [configured.address] });
  for (const url of [
    "http://garden.example.org/",
    "http://garden.example.org/old",
    "https://garden.example.org/?again",
  ])
    expect(await read(url)).toContain("The pump is on.");
  expect([strays, system.asked]).toEqual([[], []]);
  // One name, since the second request over HTTPS had the first one's connection.
  expect(namesAsked).toEqual(["garden.example.org"]);
});

test("a proxy in the environment is asked for the checked address, and never for the name", async () => {
  const asked = [];
  const proxy = await serve((request, response) => asked.push(request.url) && response.end());
  proxy.server.on("connect", ({ url }, client) => {
    asked.push(url);
    const site = openSocket(Number(url.split(":").at(-1)), PUBLIC_ADDRESS);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, site, client, () => {});
  });
  const variables = { HTTP_PROXY: proxy.origin, HTTPS_PROXY: proxy.origin };
  const { read } = await startServer({ "/": plain("The pump is on.") }, {}, variables);
  for (const scheme of ["http", "https"])
    expect(await read(`${scheme}://www.example.org/`)).toContain("The pump is on.");
  expect(asked).toEqual([`${PUBLIC_ADDRESS}:80`, `${PUBLIC_ADDRESS}:443`]);
});

test("a certificate for another name, or from an unknown authority, gets no request", async () => {
  const { read, requests } = await startServer({ "/": plain("The pump is on.") });
  const tls = await makeCertificate(["www.example.org"]);
  await serve(router({}, requests), { host: PUBLIC_ADDRESS, port: 8443, tls });
  for (const url of ["https://news.example.org/", `https://${PUBLIC_ADDRESS}/`, "https://www.example.org:8443/"])
    expect(await read(url)).toMatch(/The certificate of \S+ could not be verified/);
  expect(requests).toEqual([]);
});

test.each(["http", "https"])("over %s, whole, cut, malformed and endless answers are told apart", async (scheme) => {
  const whole = /^(?![\s\S]*cut off)[\s\S]*hello/;
  const cut = /cut off after 5 bytes[\s\S]*hello/;
  const answers = {
    gzip: [plain(gzipSync("hello"), { "content-encoding": "gzip" }), whole],
    brotli: [plain(brotliCompressSync("hello"), { "content-encoding": "br" }), whole],
    "no-length": [raw(`${OK}\r\nhello`), whole],
    interim: [raw(`HTTP/1.1 100 Continue\r\n\r\n${OK}Content-Length: 5\r\n\r\nhello`), whole],
    short: [raw(`${OK}Content-Length: 50\r\n\r\nhello`), cut],
    "no-last-chunk": [raw(`${OK}Transfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n`), cut],
    "two-lengths": [raw(`${OK}Content-Length: 5\r\nContent-Length: 6\r\n\r\nhello`), /not valid HTTP/],
    "long-headers": [raw(`${OK}X-A: ${"a".repeat(70_000)}\r\n\r\nhello`), /headers are too large/],
    swelling: [plain(gzipSync("a".repeat(2e6)), { "content-encoding": "gzip" }), /too_large/],
  };
  const routes = Object.fromEntries(Object.entries(answers).map(([name, [route]]) => [`/${name}`, route]));
  const { read } = await startServer(routes, { max_bytes: 1e6 });
  for (const [name, [, expected]] of Object.entries(answers))
    expect.soft(await read(`${scheme}://www.example.org/${name}`), name).toMatch(expected);
});

test("the deadline closes a connection that has gone silent", async () => {
  const closed = vi.fn();
  const { read } = await startServer({ "/": ({ socket }) => socket.on("close", closed) }, { timeout: 1000 });
  expect(await read("https://www.example.org/")).toContain("Error (timeout)");
  await vi.waitFor(() => expect(closed).toHaveBeenCalled(), 10_000);
});

test("threads read a long page, a PDF and a Word file, and another process finds the calls in SQLite", async () => {
  const { read, run, home } = await startServer({
    "/long": article("Drip lines", "<p>Open the valve, and wait until the water runs clear.</p>".repeat(5000)),
    "/a.pdf": send(makePdf([["Rinse the filter every fortnight."]]), { "content-type": "application/pdf" }),
    "/a.docx": send(docx(paragraph(textRun("Flush the lines."))), { "content-type": "application/octet-stream" }),
  });
  expect(await read("https://www.example.org/long")).toContain("deliver water slowly");
  expect(await read("https://www.example.org/a.pdf")).toContain("Rinse the filter");
  expect(await read("https://www.example.org/a.docx")).toContain("Flush the lines.");
  expect((await run("audit")).stdout.match(/allowed/g)).toHaveLength(3);
  expect(readFileSync(join(home, "web.db"), "latin1")).toMatch(/^SQLite format 3/);
});

const LIBRARY_USE = `
import { readFileSync } from "node:fs";
import { createWebTools, extract } from "triggerfish-web";
const web = await createWebTools({ config: { web: { store: "web.db" } } });
const session = await web.createSession();
const broken = session.guard({ name: "broken", classification: "PUBLIC", acts: false }, (args) => args.open("sesame"));
const results = [await broken({}), await session.fetch({ url: "http://www.example.org/" }), await session.fetch({ url: "http://private.example.org/" })];
const stopped = await extract(readFileSync("long.pdf"), { signal: AbortSignal.timeout(300) }).catch(({ name }) => name);
console.log(JSON.stringify([...results.map(({ text }) => text), stopped]));
await web.close();`;

test("the library fetches, refuses, quotes no source code in an error, ends a busy thread, and lets the process end", async () => {
  await serve(plain("The pump is on."), { host: PUBLIC_ADDRESS, port: 80 });
  const { env, home } = command();
  writeFileSync(join(home, "long.pdf"), makePdf(Array(3000).fill(Array(40).fill("Rinse the filter every fortnight."))));
  linkPackage(home);
  writeFileSync(join(home, "use.mjs"), LIBRARY_USE);
  const { status, stdout, stderr } = await watch(spawn(ENGINE, ["use.mjs"], { env, cwd: home })).done;
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual([
    expect.stringMatching(/args\.open is not a function\n/),
    expect.stringContaining("The pump is on."),
    expect.stringContaining("address_blocked"),
    "TimeoutError",
  ]);
});

test("the server on stdio stops at a signal, with its input still open", async () => {
  const { child, output, done } = command().start("mcp");
  child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await vi.waitUntil(() => output.stdout, 30_000);
  child.kill("SIGTERM");
  expect((await done).status).toBe(0);
}, 60_000);

test("the HTTP server starts, answers, and stops at a signal", async () => {
  const { child, output, done } = command().start("mcp", "--http", "0");
  await vi.waitUntil(() => output.stderr.endsWith("\n"), 30_000);
  const { url } = JSON.parse(output.stderr);
  expect((await fetch(new URL("/healthz", url))).status).toBe(200);
  child.kill("SIGTERM");
  expect((await done).status).toBe(0);
});
