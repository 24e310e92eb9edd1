import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { readBody } from "../../src/net/body.ts";
import { HttpClient } from "../../src/net/client.ts";
import { openSocket } from "../../src/net/network.ts";
import { resolve } from "../../src/net/resolve.ts";
import { makeCertificate, plain } from "../support/servers.js";
import { PUBLIC_ADDRESS, recordingNetwork, serve, setup } from "../support/world.js";

const TEXT = Array.from({ length: 1000 }, (_, index) => `Line ${index} of the watering log.`).join("\n");
const OK = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n";
const WHOLE = `${OK}Content-Length: 5\r\n\r\nhello`;
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;

/** Answers with exactly these bytes, and closes. */
const raw = (bytes) => (request) => request.socket.end(bytes, "latin1");
/** Resets the TCP connection, which under TLS is the socket's parent. */
const reset = (socket) => (socket._parent ?? socket).resetAndDestroy();
const codesOf = ({ data }) => data?.warnings.map(({ code }) => code);

/** Sends requests below the gate, for what `web_fetch` cannot show. */
async function clientFor(routes) {
  const world = await recordingNetwork(routes);
  const client = new HttpClient({ userAgent: "test", timeoutMs: 60_000, proxy: { bypass: [] } }, world.network);
  onTestFinished(() => client.close());
  const { signal } = new AbortController();
  const to = await resolve(world.network, "site.test", signal);
  const send = (url, request) => client.send({ url: new URL(url), headers: {}, ...request }, to, signal);
  return { ...world, send, read: (response) => readBody(response, { maxBytes: 1e7 }, signal) };
}

describe.each(["http", "https"])("over %s", (scheme) => {
  const url = `${scheme}://site.test/`;
  const fetchFrom = async (route) => {
    const world = await setup({ routes: { "/": route } });
    return { ...world, ...(await world.session.fetch({ url })) };
  };

  test.each([
    ["100 Continue", `HTTP/1.1 100 Continue\r\n\r\n${WHOLE}`],
    ["other 1xx answers", `HTTP/1.1 102 Wait\r\n\r\nHTTP/1.1 103 Hints\r\nContent-Type: image/png\r\n\r\n${WHOLE}`],
    ["an unknown 1xx answer", `HTTP/1.1 199 Odd\r\n\r\n${WHOLE}`],
    ["no declared length", `${OK}\r\nhello`],
    ["HTTP/1.0 and no reason", "HTTP/1.0 200\r\nContent-Type: text/plain\r\n\r\nhello"],
    ["chunks and a trailer", `${CHUNKED}2\r\nhe\r\n3;a=b\r\nllo\r\n0\r\nX-Sum: 1\r\n\r\n`],
    ["bytes past its length", `${WHOLE} and more`],
    ["its length after 3,000 other headers", `${OK}${"A: b\r\n".repeat(3000)}Content-Length: 5\r\n\r\nhello`],
  ])("an answer with %s is read", async (_what, bytes) => {
    expect((await fetchFrom(raw(bytes))).data).toMatchObject({ content: "hello", warnings: [] });
  });

  test.each([
    ["a space in a header's name", `${OK}Bad Name: 1\r\n\r\nhello`, /header token/i],
    ["a control character in a value", `${OK}X-A: \x01\r\n\r\nhello`, /header value/i],
    ["two lengths", `${OK}Content-Length: 5\r\nContent-Length: 6\r\n\r\nhello`, /Duplicate Content-Length/],
    ["a length that is no number", `${OK}Content-Length: five\r\n\r\nhello`, /Content-Length/],
    ["a length and chunks", `${OK}Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n`, /Content-Length/],
    ["chunks that are none", `${CHUNKED}hello`, /chunk size/],
    ["70 KB of headers", `${OK}X-A: ${"a".repeat(70_000)}\r\n\r\nhello`, /headers are too large/],
    ["another protocol's greeting", "SSH-2.0-OpenSSH_9.2\r\n", /Expected HTTP/],
    ["an upgrade", "HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: h2c\r\n\r\n", /another protocol/],
    ["a status of 101 alone", "HTTP/1.1 101 Go\r\n\r\n", /status 101/],
    ["a flood of 1xx answers", "HTTP/1.1 100 Continue\r\n\r\n".repeat(1000) + WHOLE, /1xx/],
  ])("an answer with %s is refused with its cause, and not tried again", async (_what, bytes, cause) => {
    const { error, requests } = await fetchFrom(raw(bytes));
    expect(error).toEqual({ code: "network_error", retryable: false, message: expect.stringMatching(cause) });
    expect([/try again/i.test(error.message), requests.length]).toEqual([false, 1]);
  });

  test("headers that break off may be tried again", async () => {
    expect((await fetchFrom(raw(`${OK}Content-Le`))).error).toMatchObject({ code: "network_error", retryable: true });
  });

  test("a redirect is followed though its body is malformed", async () => {
    const moved = raw("HTTP/1.1 302 Found\r\nLocation: /new\r\nTransfer-Encoding: chunked\r\n\r\nmoved");
    const { session } = await setup({ routes: { "/": moved, "/new": plain("ok") } });
    expect((await session.fetch({ url })).data?.content).toBe("ok");
  });

  test.each([
    ["its last chunk is missing", raw(`${CHUNKED}5\r\nhello\r\n`)],
    ["a later chunk is malformed", raw(`${CHUNKED}5\r\nhello\r\nworld`)],
    [
      "it has no length, and a reset comes with its last bytes",
      ({ socket }) => socket.write(`${OK}\r\nhello`, () => reset(socket)),
    ],
  ])("a body is flagged as cut when %s", async (_what, route) => {
    const result = await fetchFrom(route);
    expect([result.data?.content, codesOf(result)]).toEqual(["hello", ["truncated"]]);
  });

  test("a body with no length is cut when a reset comes after its last bytes", async () => {
    let server;
    const { send, read } = await clientFor({
      "/": ({ socket }) => {
        server = socket;
        socket.write(`${OK}\r\nhello`);
      },
    });
    const response = await send(url);
    reset(server);
    expect(await read(response)).toEqual({ bytes: Buffer.from("hello"), ending: "cut" });
  });

  test("all that came before a cut is kept for a slow reader", async () => {
    const sent = TEXT.repeat(3);
    const { send } = await clientFor({ "/": raw(`${OK}Content-Length: 1000000\r\n\r\n${sent}`) });
    const response = await send(url);
    let got = "";
    for await (const chunk of response.body) {
      got += chunk;
      for (let turns = 0; turns < 10; turns++) await nextTurn();
    }
    expect([got === sent, response.wasCut()]).toEqual([true, true]);
  });

  test("an answer that ends anywhere before its end is never taken for whole", async () => {
    const routes = {};
    const { session } = await setup({ routes });
    const answers = fc.constantFrom(
      `HTTP/1.1 100 Continue\r\n\r\n${WHOLE}`,
      `${CHUNKED}2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n`,
    );
    const holds = async (answer, missing) => {
      routes["/"] = raw(answer.slice(0, -missing));
      const result = await session.fetch({ url });
      if (result.ok) expect(codesOf(result)).toEqual(["truncated"]);
      else expect(result.error).toMatchObject({ code: "network_error", retryable: true });
    };
    await fc.assert(fc.asyncProperty(answers, fc.integer({ min: 1, max: 90 }), holds), { seed: 11, numRuns: 25 });
  });

  test("a kept connection is closed when bytes come that nobody asked for", async () => {
    let server;
    const { session, dials } = await fetchFrom((request, response) => {
      server = request.socket;
      plain("ok")(request, response);
    });
    server.write(OK);
    await once(server, "close");
    expect([(await session.fetch({ url })).data?.content, dials.length]).toEqual(["ok", 2]);
  });

  test("a kept connection serves only its own origin and checked addresses", async () => {
    const dns = { "site.test": [PUBLIC_ADDRESS] };
    const { session, dials } = await setup({ routes: { "/": plain("ok") }, dns });
    await session.fetch({ url });
    await session.fetch({ url: `${scheme}://docs.test/` });
    dns["site.test"] = ["44.128.0.2"];
    await session.fetch({ url });
    expect(dials.map((to) => to.split(":")[0])).toEqual([PUBLIC_ADDRESS, PUBLIC_ADDRESS, "44.128.0.2"]);
  });

  test("a connection serves many requests without gathering listeners", async () => {
    const { send, read, network } = await clientFor({ "/": plain("ok") });
    const warnings = [];
    const note = ({ name }) => warnings.push(name);
    process.on("warning", note);
    onTestFinished(() => process.off("warning", note));
    await read(await send(url));
    network.dial = () => Promise.reject(new Error("A second connection."));
    for (let count = 0; count < 30; count++) await read(await send(url));
    expect(warnings).toEqual([]);
  });
});

test.each(["POST", "OPTIONS"])(
  "the body of a request by %s has its length, and cannot pass for a request",
  async (method) => {
    const body = Buffer.from("GET /hidden HTTP/1.1\r\nHost: site.test\r\n\r\n");
    const { send, read, requests } = await clientFor({ "*": (request, response) => request.pipe(response) });
    expect((await read(await send("http://site.test/", { method, body }))).bytes).toEqual(body);
    expect(requests).toHaveLength(1);
  },
);

test("a server that speaks only HTTP/2 is named as such", async () => {
  const { session, network } = await setup();
  const { port } = await serve(plain("ok"), {
    tls: { ...(await makeCertificate(["site.test"])), ALPNProtocols: ["h2"] },
  });
  network.dial = (_address, _port, signal) => openSocket("127.0.0.1", port, signal);
  expect((await session.fetch({ url: "https://site.test/" })).error).toMatchObject({
    retryable: false,
    message: expect.stringContaining("refuses HTTP/1.1"),
  });
});

test("a body in chunks of one byte is read whole, over many turns of the event loop", async () => {
  const answer = `${CHUNKED}${"1\r\na\r\n".repeat(40_000)}0\r\n\r\n`;
  const { send } = await clientFor({ "/": ({ socket }) => socket.write(answer) });
  const response = await send("http://site.test/");
  const bytesByTurn = [0];
  response.body.on("data", ({ length }) => bytesByTurn.push(bytesByTurn.pop() + length));
  while (!response.body.readableEnded) bytesByTurn.push(await nextTurn(0));
  expect([bytesByTurn.reduce((sum, bytes) => sum + bytes), response.wasCut()]).toEqual([40_000, false]);
  expect(Math.max(...bytesByTurn)).toBeLessThanOrEqual(4000);
});
