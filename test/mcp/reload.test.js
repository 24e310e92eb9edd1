import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { profileOf } from "../../src/runtime/config.ts";
import { ConfigSource } from "../../src/runtime/reloader.ts";
import { Runtime } from "../../src/runtime/runtime.ts";
import { command } from "../support/cli.js";
import { CURRENT, connect, fetchCall, httpClient, post, postCall, startHttp, textOf } from "../support/mcp.js";
import { outcome, postRule, setupPolicy } from "../support/policy.js";
import { article, plain, redirect } from "../support/servers.js";
import { recordingNetwork, scratchFolder } from "../support/world.js";
import { KEY, setupGateway } from "./gateway-support.js";

const [ANN, BOB] = ["5f1c07be45a93d28e6b4", "93d28e6b45f1c07be45a"];
const tokens = [
  { name: "ann", token: ANN },
  { name: "bob", token: BOB },
];
const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });
const configText = (web) => JSON.stringify({ web: { store: "web.db", ...web } });
const denying = (host, more) => ({ domains: { denylist: [host] }, ...more });

/** A server on the config in `folder`, which it follows. */
async function open(web, { routes, files = {}, folder = scratchFolder(), isGateway, ...options } = {}) {
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const save = (next) => write("config.yaml", typeof next === "string" ? next : configText(next));
  for (const [name, text] of Object.entries(files)) write(name, text);
  if (web) save(web);
  const world = await recordingNetwork({ "*": article("Drip lines"), ...routes });
  const source = new ConfigSource(join(folder, "config.yaml"), { isGateway });
  const runtime = await Runtime.open(await source.read(), { network: world.network });
  onTestFinished(() => runtime.close());
  const server = await startHttp({ runtime }, { source, ...options });
  /** "ok", the error's code, or the HTTP status. */
  const read = async (host, token) => {
    const response = await postCall(
      server.url,
      fetchCall(`https://${host}`),
      token && { authorization: `Bearer ${token}` },
    );
    const { result, error } = await response.json();
    if (!result) return response.ok ? error.message : response.status;
    return result.isError ? /\((\w+)\)/.exec(textOf(result))[1] : "ok";
  };
  const metrics = async () => (await fetch(server.at("/metrics"))).text();
  const reloadWith = (next) => {
    save(next);
    return server.reload();
  };
  return { ...world, ...server, runtime, folder, write, save, reloadWith, read, metrics };
}

/** A route that redirects once it is let go. */
function heldRedirect(to) {
  const held = [];
  return {
    route: (...exchange) => held.push(exchange),
    arrived: () => until(() => expect(held).not.toEqual([])),
    letGo: () => redirect(to)(...held[0]),
  };
}

describe("a change is noticed", () => {
  test("in the config, and the log says which policy is now in force", async () => {
    const { read, save, logs, runtime, metrics } = await open(denying("other.test"));
    const before = runtime.profile.policy.hash;
    save(denying("site.test"));
    await until(async () => expect(await read("site.test")).toBe("domain_blocked"));
    expect(await read("other.test")).toBe("ok");
    expect(logs.filter(({ policyHash }) => policyHash)).toMatchObject([
      { event: "listening", policyHash: before },
      { event: "reloaded", policyHash: expect.not.stringContaining(before) },
    ]);
    expect(await metrics()).toContain('config_reloads_total{result="applied"} 1');
  });

  test("in a denylist, a token's file, and a file that was missing", async () => {
    const web = (list) => ({
      domains: { denylist_files: [list] },
      server: { tokens: [{ name: "a", token: "file:token" }] },
    });
    const { read, write, reloadWith } = await open(web("list"), { files: { list: "", token: ANN } });
    write("list", "site.test\n");
    write("token", BOB);
    await until(async () => expect(await read("site.test", BOB)).toBe("domain_blocked"));
    expect(await read("docs.test", ANN)).toBe(401);
    await reloadWith(web("later"));
    write("later", "docs.test\n");
    await until(async () => expect(await read("docs.test", BOB)).toBe("domain_blocked"));
  });

  test("when Kubernetes swaps the link to a mount's folder, each time", async () => {
    const folder = scratchFolder();
    const mount = (host) => {
      mkdirSync(join(folder, host));
      writeFileSync(join(folder, host, "config.yaml"), configText(denying(host)));
      symlinkSync(host, join(folder, "..data_tmp"));
      renameSync(join(folder, "..data_tmp"), join(folder, "..data"));
    };
    mount("blog.test");
    symlinkSync("..data/config.yaml", join(folder, "config.yaml"));
    const { read } = await open(undefined, { folder });
    for (const [old, host] of [
      ["blog.test", "site.test"],
      ["site.test", "docs.test"],
    ]) {
      mount(host);
      rmSync(join(folder, old), { recursive: true });
      await until(async () => expect(await read(host)).toBe("domain_blocked"));
    }
  });
});

test("a file that cannot be used keeps the old policy, and says so until it is mended", async () => {
  const { read, reloadWith, reload, folder, logs, metrics } = await open(denying("site.test"));
  const same = [tokens[0], { name: "bob", token: ANN }];
  const faults = [
    ["", "as if it were half saved"],
    ["models: { primary: a }\nweb:\n", "as if it were half saved"],
    ["web: { domains: [", "config.yaml"],
    [{ domain: {} }, "domain"],
    [{ store: "other.db" }, "web.store has changed"],
    [{ audit: { key: ANN + BOB } }, "web.audit.key has changed"],
    [{ server: { tokens: same } }, "ann and bob have the same token"],
    [{ server: { tokens: [{ name: "a", token: "file:absent" }] } }, "absent"],
  ];
  for (const [next, why] of faults) {
    await reloadWith(next);
    expect(logs.at(-1)).toMatchObject({
      level: "error",
      event: "reload_refused",
      message: expect.stringContaining(why),
    });
    expect(await read("site.test")).toBe("domain_blocked");
  }
  rmSync(join(folder, "config.yaml"));
  await reload();
  expect(await metrics()).toContain("config_last_reload_successful 0");
  await reloadWith({});
  expect(await read("site.test")).toBe("ok");
  expect(await metrics()).toContain("config_last_reload_successful 1");
});

test("a revoked token stops working, and revoking the last refuses everyone", async () => {
  const { read, reloadWith, logs } = await open({});
  const answers = () => Promise.all([undefined, ANN, BOB].map((token) => read("site.test", token)));
  await reloadWith({ server: { tokens } });
  expect(await answers()).toEqual([401, "ok", "ok"]);
  await reloadWith({ server: { tokens: tokens.slice(1) } });
  expect(await answers()).toEqual([401, 401, "ok"]);
  await reloadWith({});
  expect(logs.at(-1).message).toContain("every request is refused");
  expect(await answers()).toEqual([401, 401, 401]);
});

test("a revoked token loses its streams of both revisions, and others keep theirs", async () => {
  const { url, reloadWith } = await open({ server: { tokens } }, { isGateway: true });
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": CURRENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const method = "subscriptions/listen";
  const listen = { jsonrpc: "2.0", id: 1, method, params: { notifications: { toolsListChanged: true }, _meta } };
  const ended = [];
  for (const { name, token } of tokens) {
    const headers = { authorization: `Bearer ${token}` };
    const streams = [
      await fetch(url, { headers: { ...headers, accept: "text/event-stream" } }),
      await post(url, listen, { ...headers, "mcp-protocol-version": CURRENT, "mcp-method": method }),
    ];
    for (const stream of streams) stream.text().catch(() => ended.push(name));
  }
  await reloadWith({ server: { tokens: tokens.slice(1) } });
  await vi.waitFor(() => expect(ended).toEqual(["ann", "ann"]), { timeout: 5_000 });
});

test("a running call ends under the policy that it began with, and a waiting one meets the new", async () => {
  const { route, arrived, letGo } = heldRedirect("https://docs.test/");
  const { read, reloadWith, metrics, requests } = await open(
    { server: { tokens } },
    { routes: { "/slow": route }, maxRunning: 1 },
  );
  const running = read("site.test/slow", ANN);
  await arrived();
  const waiting = [read("site.test", ANN), read("docs.test", BOB), read("blog.test", BOB)];
  await until(async () => expect(await metrics()).toContain("calls_waiting 3"));
  await reloadWith(denying("docs.test", { server: { tokens: tokens.slice(1) }, fetch: { user_agent: "new" } }));
  letGo();
  const revoked = expect.stringContaining("no longer admits you");
  expect(await Promise.all([running, ...waiting])).toEqual(["ok", revoked, "domain_blocked", "ok"]);
  expect(requests.map(({ headers }) => headers["user-agent"] === "new")).toEqual([false, false, true]);
});

test("a page that a session holds is read on under the new labels and rules", async () => {
  const { fetch, runtime, requests } = await setupPolicy();
  await fetch("https://site.test/");
  const domains = { classifications: [{ pattern: "site.test", classification: "INTERNAL" }] };
  const rules = [postRule("REDACT", [{ content_matches: "algae" }])];
  runtime.replaceProfile(await profileOf({ web: { domains }, policy: { rules } }));
  const { taint, text } = await fetch("https://site.test/", { start: 0 });
  expect([taint, text.includes("algae"), requests.length]).toEqual(["INTERNAL", false, 1]);
});

describe("a secret that a reload has replaced", () => {
  const withKey = (key) => ({ web: { domains: { headers: [{ pattern: "site.test", headers: { "x-key": key } }] } } });

  test("stays hidden in a held page and is not sent out, until many more have followed it", async () => {
    const routes = { "/echo": plain(`You sent ${ANN}.`) };
    const { fetch, runtime } = await setupPolicy({ config: withKey(ANN), routes });
    const readOn = async () => (await fetch("https://site.test/echo", { start: 0 })).text;
    await readOn();
    for (const key of [BOB, BOB, KEY]) runtime.replaceProfile(await profileOf(withKey(key)));
    expect(await readOn()).toContain("You sent [SECRET].");
    expect(await outcome(fetch(`https://other.test/?k=${ANN}`))).toBe("no-secrets-out");
    for (let turn = 0; turn < 32; turn++) runtime.replaceProfile(await profileOf(withKey(`key-of-turn-${turn}`)));
    expect([ANN, KEY].map((key) => runtime.profile.policy.secrets.occurIn(key))).toEqual([false, true]);
  });

  test("stays hidden in the tools that a server listed before it", async () => {
    const { runtime, origin } = await setupGateway();
    await runtime.gateway.list();
    const s = { url: `${origin}/mcp`, headers: { authorization: `Bearer ${ANN}` }, classification: "INTERNAL" };
    runtime.replaceProfile(await profileOf({ mcp_servers: { s } }, { isGateway: true }));
    expect(runtime.gateway.find("mcp_s_read").definition.description).toContain("with the key [SECRET].");
  });
});

test("the gateway's servers are relabelled, moved and removed, and clients are told", async () => {
  const gateway = await setupGateway();
  const client = await httpClient((await startHttp(gateway)).url);
  const s = { url: `${gateway.origin}/mcp`, headers: { authorization: `Bearer ${KEY}` }, acts: false };
  const serve = async (servers) =>
    gateway.runtime.replaceProfile(await profileOf({ mcp_servers: servers }, { isGateway: true }));
  const taintAfterRead = async () =>
    (await client.callTool({ name: "mcp_s_read", arguments: {} }))._meta["triggerfish-web/call"].taint;
  let changes = 0;
  gateway.runtime.gateway.onChange(() => changes++);
  expect(await taintAfterRead()).toBe("INTERNAL");
  await serve({ s: { ...s, classification: "CONFIDENTIAL" } });
  expect(await taintAfterRead()).toBe("CONFIDENTIAL");
  await serve({ s: { ...s, classification: "RESTRICTED", headers: { authorization: `Bearer ${ANN}` } } });
  expect(await taintAfterRead()).toBe("RESTRICTED");
  expect(gateway.requests.at(-1).headers.authorization).toBe(`Bearer ${ANN}`);
  changes = 0;
  await serve({});
  expect([changes, (await client.listTools()).tools.length]).toEqual([1, 2]);
});

describe("the command", () => {
  test("over HTTP reloads on SIGHUP, and lives on", async () => {
    const { child, output, done } = command({ config: configText({}) }).start("mcp", "--http", "0");
    await until(() => expect(output.stderr).toContain('"listening"'));
    child.kill("SIGHUP");
    await until(() => expect(output.stderr).toContain('"reloaded"'));
    child.kill("SIGTERM");
    expect((await done).status).toBe(0);
  });

  test("on stdio refuses a token's session once the token is revoked, where it would have no ceiling", async () => {
    // The denylist keeps the call from being sent, whatever becomes of the token.
    const withTokens = (listed) => configText(denying("site.test", { server: { tokens: listed } }));
    const { start, env } = command({ config: withTokens(tokens) });
    const { child, output } = start("mcp", "--session", "token:ann/chat");
    await until(() => expect(output.stderr).toContain("Store:"));
    const client = await connect(new StdioServerTransport(child.stdout.pipe(new PassThrough()), child.stdin));
    const call = () => client.callTool(fetchCall("https://site.test/"));
    expect(textOf(await call())).toContain("domain_blocked");
    writeFileSync(env.TRIGGERFISH_CONFIG, withTokens(tokens.slice(1)));
    await until(() => expect(output.stderr).toContain("Reloaded the config."));
    await expect(call()).rejects.toThrow('no token named "ann"');
  });

  test("on stdio follows its file", async () => {
    const { start, env } = command({ config: configText({}) });
    const { output } = start("mcp");
    await until(() => expect(output.stderr).toContain("Store:"));
    writeFileSync(env.TRIGGERFISH_CONFIG, "");
    await until(() => expect(output.stderr).toContain("the old one stays in force"));
    writeFileSync(env.TRIGGERFISH_CONFIG, configText(denying("site.test")));
    await until(() => expect(output.stderr).toContain("Reloaded the config."));
  });
});
