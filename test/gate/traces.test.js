import { context, propagation, trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { expect, onTestFinished, test } from "vitest";
import { fetchCall, postCall, startHttp, stdioClient } from "../support/mcp.js";
import { setupPolicy } from "../support/policy.js";
import { redirect } from "../support/servers.js";

const [TRACE, PARENT] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traceparent = `00-${TRACE}-${PARENT}-01`;
const PAGE = "https://site.test/secret-plan?q=falcon";

async function traced(options) {
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => {
    for (const api of [trace, context, propagation]) api.disable();
  });
  return { ...(await setupPolicy(options)), spans: () => exporter.getFinishedSpans() };
}

const idOf = (span) => span.spanContext().spanId;
const parentOf = (span) => span.parentSpanContext?.spanId;

test("a call is a span under the program's own, with one for each hop", async () => {
  const { fetch, spans } = await traced({ routes: { "/secret-plan": redirect("https://docs.test/") } });
  const { callId } = await trace
    .getTracer("host")
    .startActiveSpan("turn", (turn) => fetch(PAGE).finally(() => turn.end()));
  const [first, second, call, turn] = spans();
  expect(spans()).toMatchObject([
    { name: "hop", attributes: { "http.response.status_code": 302 } },
    { name: "hop", attributes: { "http.response.status_code": 200 } },
    { name: "execute_tool web_fetch", attributes: { "triggerfish.call_id": callId, "triggerfish.verdict": "allowed" } },
    { name: "turn" },
  ]);
  expect([first, second, call].map(parentOf)).toEqual([call, call, turn].map(idOf));
});

test("no span holds a URL, a host or a query, whatever fails", async () => {
  const config = { web: { domains: { denylist: ["blog.test"] } } };
  const { fetch, search, session, spans } = await traced({ config, dns: { "wiki.test": ["10.0.0.7"] } });
  for (const host of ["site", "blog", "wiki"]) await fetch(PAGE.replace("site", host));
  await search("falcon", { read: 1 });
  await session.call("falcon", {});
  const told = spans().map(({ name, attributes, events, status }) => ({ name, attributes, events, status }));
  expect(JSON.stringify(told)).not.toMatch(/falcon|secret-plan|\.test|10\.0/);
  expect(told.map(({ attributes }) => attributes["triggerfish.rule"])).toContain("web.domains.denylist");
  expect(told.map(({ attributes }) => attributes["error.type"])).toContain("address_blocked");
});

test.each([
  ["an HTTP header", async (world) => postCall((await startHttp(world)).url, fetchCall(PAGE), { traceparent })],
  ["_meta", async (world) => (await stdioClient(world)).callTool({ ...fetchCall(PAGE), _meta: { traceparent } })],
])("a trace that comes in %s is continued, and not sent on", async (_where, call) => {
  const world = await traced();
  await call(world);
  const span = world.spans().at(-1);
  expect([span.spanContext().traceId, parentOf(span)]).toEqual([TRACE, PARENT]);
  expect(JSON.stringify(world.requests)).not.toMatch(new RegExp(`traceparent|${TRACE}`));
});

test("a malformed traceparent starts a new trace", async () => {
  const world = await traced();
  await postCall((await startHttp(world)).url, fetchCall(PAGE), { traceparent: `00-${"0".repeat(32)}-${PARENT}-01` });
  expect(world.spans().at(-1)).toMatchObject({ name: "execute_tool web_fetch", parentSpanContext: undefined });
});

test("where a host is looked up or a request is made, instrumentation neither records it nor adds the trace to it", async () => {
  const world = await traced();
  const { dial, lookup } = world.network;
  const injected = {};
  world.network.lookup = (name) => {
    trace.getTracer("instrumentation").startSpan("dns.lookup").end();
    return lookup(name);
  };
  // An instrumented node:http does just this.
  world.network.dial = (...to) => {
    propagation.inject(context.active(), injected);
    trace.getTracer("instrumentation").startSpan("GET").end();
    return dial(...to);
  };
  await world.fetch(PAGE);
  expect([injected, world.spans().map(({ name }) => name)]).toEqual([{}, ["hop", "execute_tool web_fetch"]]);
});
