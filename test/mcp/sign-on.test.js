import { ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { generateKeyPair, UnsecuredJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { profileOf } from "../../src/runtime/config.ts";
import { startProvider } from "../support/identity.js";
import { connect, fetchCall, httpClient, startHttp, textOf } from "../support/mcp.js";
import { setupPolicy } from "../support/policy.js";
import { json } from "../support/servers.js";
import { serve } from "../support/world.js";

const aud = "https://web.corp.test/mcp";
const STATIC = "5f1c07be45a93d28e6b4";
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const domains = { classifications: [{ pattern: "wiki.test", classification: "CONFIDENTIAL" }] };
const groups = [{ name: "engineering", max_level: "CONFIDENTIAL" }];

async function open(oidc) {
  const provider = await startProvider();
  const configFor = (more) => {
    const server = { oidc: { issuer: provider.issuer, audience: aud, ...more }, groups };
    return { web: { domains, server: { ...server, tokens: [{ name: "ann", token: STATIC }] } } };
  };
  const world = await setupPolicy({ config: configFor(oidc) });
  const server = await startHttp(world);
  const ask = async (token, headers) => {
    const response = await fetch(server.at("/session"), { headers: { ...(token && bearer(token)), ...headers } });
    const { session, error } = await response.json();
    return {
      status: response.status,
      challenge: response.headers.get("www-authenticate"),
      said: session ?? error.message,
    };
  };
  const readsWiki = async (token) => {
    const client = await httpClient(server.url, { headers: bearer(token) });
    return !(await client.callTool(fetchCall("https://wiki.test/"))).isError;
  };
  return { ...world, ...server, provider, configFor, ask, readsWiki };
}

function skipAhead(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });
  onTestFinished(() => vi.useRealTimers());
}

test("the provider's tokens are judged by their groups, beside static ones", async () => {
  const { provider, readsWiki, audit } = await open();
  const tokens = [...(await Promise.all(["ann", "bob"].map((name) => provider.tokenFor(name, aud)))), STATIC];
  const read = [];
  for (const token of tokens) read.push(await readsWiki(token));
  expect(read).toEqual([true, false, true]);
  expect(await audit()).toMatchObject([
    { caller: "oidc:ann", session: "oidc:ann", verdict: "allowed" },
    { caller: "oidc:bob", session: "oidc:bob", rule: "max_level" },
    { caller: "ann", session: "token:ann", taintBefore: "PUBLIC" },
  ]);
  expect(provider.keyRequests).toBe(1);
});

test("the official client finds the provider by our challenge, signs on and calls", async () => {
  const { provider, runtime, url, configFor } = await open();
  runtime.replaceProfile(await profileOf(configFor({ audience: url })));
  const credentials = { clientId: "ann", clientSecret: provider.secret, expectedIssuer: provider.issuer };
  const authProvider = new ClientCredentialsProvider(credentials);
  const client = await connect(new StreamableHTTPClientTransport(new URL(url), { authProvider }));
  expect(textOf(await client.callTool(fetchCall("https://wiki.test/")))).toContain("Drip lines");
});

test("the challenge points to metadata that needs no token", async () => {
  const { provider, ask, at } = await open();
  const metadata = 'resource_metadata="https://web.corp.test/.well-known/oauth-protected-resource/mcp"';
  expect(await ask()).toMatchObject({ status: 401, challenge: `Bearer realm="triggerfish-web", ${metadata}` });
  expect((await ask("wrong")).challenge).toBe(`Bearer realm="triggerfish-web", error="invalid_token", ${metadata}`);
  for (const path of ["", "/mcp"]) {
    const response = await fetch(at(`/.well-known/oauth-protected-resource${path}`));
    expect(await response.json()).toMatchObject({ resource: aud, authorization_servers: [provider.issuer] });
  }
});

test("with an audience that is no address, the resource is where the request came to", async () => {
  const { provider, ask, at, url } = await open({ audience: "api://web" });
  expect((await (await fetch(at("/.well-known/oauth-protected-resource"))).json()).resource).toBe(url);
  expect((await ask(await provider.sign({ aud: ["other", "api://web"] }))).status).toBe(200);
});

test("a token that is not quite right is refused, with the reason", async () => {
  const { provider, ask } = await open();
  const now = Math.floor(Date.now() / 1000);
  const unsigned = "is not one that the identity provider has signed";
  const cases = [
    [provider.tokenFor("ann", "https://other.corp.test/mcp"), "is for another audience"],
    [provider.sign({ aud, iss: `${provider.issuer}/` }), "is from another issuer"],
    [provider.sign({ aud, exp: now - 1 }), "has expired"],
    [provider.sign({ aud, exp: undefined }), "has no valid exp claim"],
    [provider.sign({ aud, nbf: now + 300 }), "has no valid nbf claim"],
    [provider.sign({ aud, sub: "" }), "has no valid sub claim"],
    [provider.sign({ aud, cnf: { jkt: "a" } }), "is bound to a key, and so is no bearer token"],
    [provider.sign({ aud }, { key: (await generateKeyPair("ES256")).privateKey }), unsigned],
    [provider.sign({ aud }, { alg: "HS256", key: new Uint8Array(32) }), unsigned],
    [new UnsecuredJWT({ aud, iss: provider.issuer, sub: "ann", exp: now + 60 }).encode(), unsigned],
  ];
  for (const [token, why] of cases)
    expect(await ask(await token)).toMatchObject({ status: 401, said: `The token ${why}.` });
});

test("no subject reaches a token's sessions or another subject's", async () => {
  const { provider, ask } = await open();
  const sessionOf = async (sub, chat) =>
    (await ask(await provider.sign({ aud, sub }), chat && { "triggerfish-session": chat })).said;
  const subjects = ["ann", "ann/1", "ann%2F1", "token:ann", "Ann", "ann ", "änn", "x".repeat(300), "x".repeat(301)];
  const sessions = [await sessionOf("ann", "1"), (await ask(STATIC)).said];
  for (const subject of subjects) sessions.push(await sessionOf(subject));
  expect(new Set(sessions).size).toBe(sessions.length);
  for (const session of sessions) expect(session).toMatch(/^(?:oidc|token):[!-~]{1,120}$/);
});

test.each([
  ["realm_access.roles", { realm_access: { roles: ["Engineering"] } }, true],
  ["https://corp.test/groups", { "https://corp.test/groups": "engineering" }, true],
  ["scope", { scope: "openid engineering" }, true],
  ["roles", { groups: ["engineering"], roles: [{ name: "engineering" }] }, false],
])("groups_claim: %s", async (claim, claims, expected) => {
  const { provider, readsWiki } = await open({ groups_claim: claim });
  expect(await readsWiki(await provider.sign({ aud, ...claims }))).toBe(expected);
});

describe("the provider's keys", () => {
  test("a new one works at once, and a withdrawn one stops within five minutes", async () => {
    const { provider, ask } = await open();
    const statusOf = async (token) => (await ask(token)).status;
    const old = await provider.tokenFor("ann", aud);
    expect(await statusOf(old)).toBe(200);
    await provider.rotate({ keepsOld: true });
    expect([await statusOf(await provider.tokenFor("ann", aud)), await statusOf(old)]).toEqual([200, 200]);
    await provider.rotate({ keepsOld: false });
    skipAhead(301_000);
    expect([await statusOf(old), await statusOf(await provider.tokenFor("ann", aud))]).toEqual([401, 200]);
  });

  test("tokens that name unknown ones share one request for them", async () => {
    const { provider, ask } = await open();
    const foreign = await (await startProvider()).sign({ aud, iss: provider.issuer });
    await ask(await provider.sign({ aud }));
    const answers = await Promise.all(Array.from({ length: 20 }, () => ask(foreign)));
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([401]));
    expect(provider.keyRequests).toBeLessThan(6);
  });

  test("serve for an hour while it is down. Then the answer is 503, and static tokens still work", async () => {
    const { provider, ask, logs } = await open();
    const token = await provider.tokenFor("ann", aud);
    await ask(token);
    provider.isDown = true;
    skipAhead(59 * 60_000);
    expect((await ask(token)).status).toBe(200);
    vi.advanceTimersByTime(2 * 60_000);
    expect([(await ask(token)).status, (await ask(STATIC)).status]).toEqual([503, 200]);
    expect(logs.at(-1)).toMatchObject({ reason: "issuer_unavailable", detail: expect.stringContaining("HTTP 502") });
  });

  test("are not fetched from a private address that its discovery document names", async () => {
    const { origin: issuer } = await serve((...exchange) =>
      json({ issuer, jwks_uri: "https://10.0.0.7/keys" })(...exchange),
    );
    const { provider, ask, logs, dials } = await open({ issuer });
    expect((await ask(await provider.sign({ aud, iss: issuer }))).status).toBe(503);
    expect(logs.at(-1).detail).toMatch(/private/i);
    expect(dials).toEqual([]);
  });
});
