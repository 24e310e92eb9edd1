import { spawn } from "node:child_process";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs } from "ai";
import { expect, test } from "vitest";
import { aiSdkTools } from "../../src/agent/ai-sdk.ts";
import { PACKAGE, watch } from "../support/cli.js";
import { fetching, messagesOf, scriptedModel, searching } from "../support/model.js";
import { DRIP_HITS } from "../support/providers.js";
import { article, PNG, send } from "../support/servers.js";
import { setup } from "../support/world.js";

function generate(session, { endpoint }, more) {
  const model = createOpenAICompatible({ name: "scripted", baseURL: endpoint })("m");
  return generateText({ model, prompt: "How?", tools: aiSdkTools(session), stopWhen: stepCountIs(5), ...more });
}

test("the model is offered the session's tools and reads their text, while the host gets whole results", async () => {
  const { session } = await setup({
    routes: { "/": article("Drip lines") },
    searchProvider: { search: () => DRIP_HITS },
  });
  const model = await scriptedModel([searching("drip")], [fetching("https://site.test/")], "Slowly.");
  const { text, steps } = await generate(session, model);
  const outputs = steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output));
  expect(text).toBe("Slowly.");
  expect(outputs).toMatchObject([{ data: { results: DRIP_HITS } }, { data: { title: "Drip lines" } }]);
  expect(model.lastResults()).toEqual(outputs.map((output) => output.text));
  expect(model.requests[0].body.tools.map((tool) => tool.function)).toEqual(
    session.toolDefinitions.map(({ inputSchema, ...rest }) => ({ ...rest, parameters: inputSchema, strict: false })),
  );
});

test("calls that do not fit the schema are audited, and the model is told what to mend", async () => {
  const { session, audit } = await setup();
  const inputs = [{ url: 5 }, { link: "https://site.test/" }, [], ""];
  const model = await scriptedModel(
    inputs.map((input) => ({ name: "web_fetch", input })),
    "Sorry.",
  );
  const result = await generate(session, model);
  expect(model.lastResults()).toEqual(inputs.map(() => expect.stringMatching(/^Error \(invalid_arguments\): .*url/)));
  expect((await audit()).map(({ code }) => code)).toEqual(inputs.map(() => "invalid_arguments"));
  expect(messagesOf(result)[1].content[0].output.type).toBe("error-text");
});

test("a fetched image reaches the model", async () => {
  const { session } = await setup({ routes: { "/chart.png": send(PNG) } });
  const model = await scriptedModel([fetching("https://site.test/chart.png")], "A chart.");
  await generate(session, model);
  expect(model.seen()).toContain(PNG.toString("base64"));
});

test("the SDK's abort signal cancels a running call", async () => {
  const controller = new AbortController();
  const { session, audit } = await setup({ routes: { "/": () => controller.abort() } });
  const model = await scriptedModel([fetching("https://site.test/")]);
  await expect(generate(session, model, { abortSignal: controller.signal })).rejects.toThrow(/abort/i);
  expect(await audit()).toMatchObject([{ code: "cancelled" }]);
});

/** Runs `code` against the built package, and lists the packages that it loads. */
async function packagesLoadedBy(code) {
  const hook = `import { writeSync } from "node:fs";
    export function load(url, context, next) { writeSync(1, url + "\\n"); return next(url, context); }`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)}); ${code}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    cwd: PACKAGE,
  });
  const { status, stdout, stderr } = await watch(child).done;
  expect(status, stderr).toBe(0);
  return [...new Set(stdout.match(/(?<=node_modules\/)[^/]+/g))];
}

test("neither entry loads an SDK, and the ai-sdk entry has two exports", async () => {
  const library = await packagesLoadedBy(`const web = await (await import("triggerfish-web")).createWebTools();
    await (await web.createSession()).search({ query: "q" });
    await web.close();`);
  expect(library.length).toBeGreaterThan(0);
  expect(library.filter((name) => /^@?(?:ai$|ai-sdk|openai|anthropic|langchain|modelcontext)/.test(name))).toEqual([]);
  const entry = `(await import("node:assert")).deepEqual(Object.keys(await import("triggerfish-web/ai-sdk")), ["aiSdkTools", "guardTools"]);`;
  expect(await packagesLoadedBy(entry)).not.toContain("ai");
});
