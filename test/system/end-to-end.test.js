import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { command, ENGINE, linkPackage, MAIN, watch } from "../support/cli.js";
import { CURRENT, connect, fetchCall, OLD, textOf } from "../support/mcp.js";
import {
  article,
  braveResults,
  json,
  makeCertificate,
  PNG,
  plain,
  redirect,
  router,
  send,
} from "../support/servers.js";
import { PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");

const ROOT = join(import.meta.dirname, "../..");
const LOG = Array.from({ length: 3000 }, (_, index) => `Line ${index} of the watering log.\n`).join("");
const ROUTES = {
  "/res/v1/web/search": json(
    braveResults([{ title: "Drip lines", url: "https://docs.example.org/drip", description: "Slow water." }]),
  ),
  "/": article("Home"),
  "/drip": article("Drip lines"),
  "/log": plain(LOG),
  "/story": article("Story").replace("</head>", '<link rel="next" href="/story?page=2"></head>'),
  "/chart.png": send(PNG),
  "/inward": redirect("https://private.example.org/"),
};

/** A DNS server that notes each question and knows no name. */
async function recordQueries() {
  const queries = [];
  const socket = createSocket("udp4", (query, { address, port }) => {
    queries.push(query.toString("latin1", 12));
    query.writeUInt16BE(0x8183, 2);
    socket.send(query, port, address);
  });
  await once(socket.bind(53, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => socket.close(resolve)));
  return queries;
}

/** The built command as a user has it, with an HTTPS site and search endpoint, and a private server beside them. */
async function sealedWorld(policy) {
  const tls = await makeCertificate(["*.example.org"]);
  const authority = join(scratchFolder(), "ca.pem");
  writeFileSync(authority, tls.cert);
  const [requests, privateConnections] = [[], []];
  await serve(router(ROUTES, requests), { tls, host: PUBLIC_ADDRESS, port: 443 });
  (await serve(plain("private"), { tls, port: 443 })).server.on("connection", (socket) =>
    privateConnections.push(socket),
  );
  const web = {
    search: { api_key: "test-key-123", endpoint: "https://other.example.org" },
    domains: {
      denylist: ["*.denied.test"],
      classifications: [{ pattern: "wiki.example.org", classification: "CONFIDENTIAL" }],
    },
  };
  const user = command({ config: { web, policy }, env: { NODE_EXTRA_CA_CERTS: authority } });
  return { ...user, requests, privateConnections, queries: await recordQueries() };
}

test("the command searches, then fetches a result over HTTPS", async () => {
  const { run, requests } = await sealedWorld();
  const [url] = /https:\S+/.exec((await run("search", "drip")).stdout);
  const page = await run("fetch", url);
  expect(page).toMatchObject({ status: 0, stderr: "Title: Drip lines\nURL: https://docs.example.org/drip\n" });
  expect(page.stdout).toContain("deliver water slowly");
  expect(page.stdout).not.toContain("untrusted-page");
  expect(requests.map(({ headers }) => headers["x-subscription-token"])).toEqual(["test-key-123", undefined]);
});

test("the command prints a long document whole, unless a limit is asked for", async () => {
  const { run } = await sealedWorld();
  const url = "https://www.example.org/log";
  expect((await run("fetch", url)).stdout).toBe(LOG);
  const first = await run("fetch", url, "--max-chars", "50000");
  const rest = await run("fetch", url, "--start", /Continue with --start (\d+)/.exec(first.stderr)[1]);
  expect([first.stdout.length <= 50_000, first.stdout + rest.stdout === LOG]).toEqual([true, true]);
  const found = (await run("fetch", url, "--find", "Line 2718")).stdout;
  expect([found.includes("Line 2718 of"), found.length < 20_000]).toEqual([true, true]);
});

test("the command names the next page, and lists links", async () => {
  const { run } = await sealedWorld();
  const url = "https://www.example.org/story";
  const { stderr } = await run("fetch", url, "--start", "100");
  expect(stderr).toMatch(/\nNext page: https:\/\/www.example.org\/story\?page=2 .*\nCharacters .* goes on/);
  expect((await run("fetch", url, "--mode", "links")).stdout).toBe("- [Home](https://www.example.org/)\n");
});

test("the command says what find did not match", async () => {
  const { run } = await sealedWorld();
  const { stderr } = await run("fetch", "https://www.example.org/story", "--find", '"lines drip" zebra');
  expect(stderr).toContain('"lines drip" does not occur exactly. Matched nothing: "zebra".');
});

test("the command writes an image to a file, and never to a pipe or a terminal", async () => {
  const { run, env, home } = await sealedWorld();
  const url = "https://www.example.org/chart.png";
  expect(await run("fetch", url)).toMatchObject({
    status: 0,
    stdout: "",
    stderr: expect.stringContaining("image/png"),
  });
  expect(JSON.parse((await run("fetch", url, "--json")).stdout).data.image.base64).toBe(PNG.toString("base64"));
  const line = `'${ENGINE}' '${MAIN}' fetch ${url}`;
  // `script` gives the commands a terminal.
  const args = ["-qec", `${line} > chart.png && ${line} && ${line} --json`, "/dev/null"];
  const { stdout } = await watch(spawn("script", args, { env, cwd: home })).done;
  expect(readFileSync(join(home, "chart.png"))).toEqual(PNG);
  expect(stdout).toContain('"mediaType": "image/png"');
  expect(stdout).not.toMatch(/IHDR|iVBOR/);
});

test("a blocked call sends nothing, not even a DNS query", async () => {
  const { run, requests, queries } = await sealedWorld();
  await run("fetch", "https://wiki.example.org/drip", "--session", "chat");
  requests.length = 0;
  const blocked = [
    ["fetch", "https://secret.denied.test/"],
    ["fetch", "https://secret.leak.test/", "--session", "chat"],
    ["search", "secret", "--session", "chat"],
  ];
  for (const args of blocked) expect((await run(...args)).status).toBe(3);
  expect([requests, queries]).toEqual([[], []]);
  // The same name in a clean session shows that the recorder would have noticed.
  expect((await run("fetch", "https://secret.leak.test/")).stderr).toContain("dns_failed");
  expect(queries.join()).toContain("secret");
});

test("a name or redirect that leads to a private server never connects to it", async () => {
  const { run, privateConnections } = await sealedWorld();
  for (const url of ["https://private.example.org/", "https://www.example.org/inward"]) {
    expect(await run("fetch", url)).toMatchObject({ status: 3, stderr: expect.stringContaining("address_blocked") });
  }
  expect(privateConnections).toEqual([]);
});

test.each([OLD, CURRENT])(
  "the official MCP client on %s searches, fetches, and is stopped from writing down",
  async (revision) => {
    const { env, run } = await sealedWorld();
    const client = await connect(new StdioClientTransport({ command: ENGINE, args: [MAIN, "mcp"], env }), {
      revision,
    });
    const hits = await client.callTool({ name: "web_search", arguments: { query: "drip" } });
    expect(textOf(await client.callTool(fetchCall(/https:\S+/.exec(textOf(hits))[0])))).toContain(
      "deliver water slowly",
    );
    expect(textOf(await client.callTool(fetchCall("https://wiki.example.org/drip")))).toContain(
      "Classification: CONFIDENTIAL",
    );
    const refused = await client.callTool(fetchCall("https://docs.example.org/drip"));
    expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining("write_down_blocked")]);
    expect((await run("audit")).stdout.match(/allowed|blocked/g)).toEqual(["allowed", "allowed", "allowed", "blocked"]);
  },
);

/** Runs the command on a pseudo-terminal. */
function atTerminal(env, args) {
  return watch(
    spawn("script", ["--quiet", "--return", "--command", `"$NODE" "$MAIN" ${args}`, "/dev/null"], {
      env: { ...env, NODE: ENGINE, MAIN },
    }),
  );
}

test.each([
  ["y\n", 0, 1],
  ["\n", 3, 0],
  ["\x03", 130, 0],
])("typing %j at the approval prompt gives status %i", async (typed, status, sent) => {
  const { env, requests } = await sealedWorld({ default_action: "REQUIRE_APPROVAL" });
  const { child, output, done } = atTerminal(env, "fetch https://www.example.org/drip");
  await expect
    .poll(() => output.stdout, { timeout: 30_000 })
    .toMatch(/Allow web_fetch of https:\/\/www.example.org\/drip\?.*\[y\/N\]/);
  child.stdin.write(typed);
  expect([(await done).status, requests.length]).toEqual([status, sent]);
});

test("a terminal gets colour, unless NO_COLOR is set", async () => {
  const { env } = command();
  expect((await atTerminal(env, "check site.test").done).stdout).toContain("\x1b[32m");
  expect((await atTerminal({ ...env, NO_COLOR: "1" }, "check site.test").done).stdout).not.toContain("\x1b");
});

test("the README's library example runs", async () => {
  const { env, home } = await sealedWorld();
  linkPackage(home);
  writeFileSync(
    join(home, "example.mjs"),
    /```[jt]s\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"))[1],
  );
  const { status, stdout } = await watch(spawn(ENGINE, ["example.mjs"], { env, cwd: home })).done;
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Search results for.*deliver water slowly/s)]);
});
