// No released tool reads several pages in a call, so this gives the gate one that does.
import { expect, onTestFinished, test } from "vitest";
import { Deadline } from "../../src/core/deadline.ts";
import { Pool } from "../../src/core/pool.ts";
import { runCall } from "../../src/gate/run.ts";
import { HttpClient } from "../../src/net/client.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { openStore } from "../../src/store/open.ts";
import { closeFetchResources, openFetchResources } from "../../src/tools/fetch/resources.ts";
import { fetchTool } from "../../src/tools/fetch/tool.ts";
import { article, redirect } from "../support/servers.js";
import { recordingNetwork } from "../support/world.js";

const classifications = [
  { pattern: "wiki.corp.test", classification: "CONFIDENTIAL" },
  { pattern: "docs.test", classification: "INTERNAL" },
];
const routes = { "*": article("Drip lines"), "wiki.corp.test/moved": redirect("https://10.0.0.1/") };

/** Fetches the URLs side by side through one gate. Each hook call waits until all the pages have come that far. */
async function labelsOf(urls, { arriving = urls.length, refused } = {}) {
  const { network } = await recordingNetwork(routes);
  const profile = await profileOf({ web: { domains: { classifications } } });
  const [store, client, pool] = [await openStore(), new HttpClient(profile.fetch, network), new Pool()];
  const resources = openFetchResources(pool);
  onTestFinished(() => Promise.all([store.close(), client.close(), pool.close(), closeFetchResources(resources)]));

  const waiting = [];
  async function POST_TOOL_RESPONSE({ url }) {
    await new Promise((resolve) => {
      if (waiting.push(resolve) === arriving) for (const go of waiting) go();
    });
    return url === refused ? { action: "BLOCK" } : undefined;
  }
  async function run(parameters, gate, given) {
    const pages = await Promise.allSettled(urls.map((url) => fetchTool.run({ ...parameters, url }, gate, given)));
    const data = pages.map(({ value, reason }) => [
      reason?.code ?? value.data.classification,
      (value ?? reason).label.level,
    ]);
    return { data, text: "", label: { level: "PUBLIC", reason: "" } };
  }
  const setting = { sessionId: "s", profile, deadline: new Deadline(30_000), hooks: { POST_TOOL_RESPONSE } };
  const request = { name: fetchTool.name, written: { url: urls[0] }, lastTaint: "PUBLIC" };
  return (await runCall(request, { ...setting, store, client, network, pool }, [{ ...fetchTool, run }], resources))
    .data;
}

test("pages that are read side by side each keep their own label", async () => {
  expect(await labelsOf(["https://wiki.corp.test/", "https://site.test/", "https://docs.test/"])).toEqual([
    ["CONFIDENTIAL", "CONFIDENTIAL"],
    ["PUBLIC", "PUBLIC"],
    ["INTERNAL", "INTERNAL"],
  ]);
});

test("a page that is withheld has no label, and takes none from the others", async () => {
  const refused = "https://wiki.corp.test/";
  expect(await labelsOf([refused, "https://docs.test/"], { refused })).toEqual([
    ["policy_blocked", "PUBLIC"],
    ["INTERNAL", "INTERNAL"],
  ]);
});

test("an error after a classified redirect has that label, and gives it to no other page", async () => {
  expect(await labelsOf(["https://wiki.corp.test/moved", "https://site.test/"], { arriving: 1 })).toEqual([
    ["address_blocked", "CONFIDENTIAL"],
    ["PUBLIC", "PUBLIC"],
  ]);
});
