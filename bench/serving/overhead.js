import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { readDocument } from "../../dist/extract/read.js";
import { readBody } from "../../dist/net/body.js";
import { HttpClient } from "../../dist/net/client.js";
import { systemNetwork } from "../../dist/net/network.js";
import { resolve } from "../../dist/net/resolve.js";
import { openRuntime, webToolsOf } from "../../dist/runtime/web-tools.js";
import { listen, plain } from "../../test/support/servers.js";
import { HOSTS, median, SITE_ADDRESS, scratchFolder } from "./setting.js";

const WARM_UP_CALLS = 500;
const TEXT = "Rinse the filter every fortnight in summer, because algae grow quickly in warm water.\n".repeat(50);

const tenOf = (make) => Array.from({ length: 10 }, (_, number) => make(number));
const DOMAINS = {
  denylist: tenOf((n) => `*.tracker${n}.example`),
  classifications: tenOf((n) => ({ pattern: `*.corp${n}.example`, classification: "CONFIDENTIAL" })),
};
const RULES = [
  ...tenOf((n) => ({ hook: "PRE_TOOL_CALL", conditions: [{ url: `/admin${n}*` }], action: "BLOCK" })),
  { hook: "POST_TOOL_RESPONSE", conditions: [{ content_matches: "\\b\\d{3}-\\d{2}-\\d{4}\\b" }], action: "REDACT" },
];

/**
 * Median times, one call at a time and in turn: of a whole call on a SQLite file, of its download and reading alone,
 * and of one flush of that disk.
 */
export async function measureOverhead(calls) {
  const folder = scratchFolder();
  const site = await listen(plain(TEXT), { host: SITE_ADDRESS });
  const config = { web: { store: join(folder, "web.db"), domains: DOMAINS }, policy: { rules: RULES } };
  const runtime = await openRuntime({ config });
  const network = systemNetwork([]);
  const client = new HttpClient(runtime.profile.fetch, network);
  const session = await webToolsOf(runtime).createSession();
  const file = openSync(join(folder, "flushed"), "w");
  const ways = {
    async whole(url) {
      const { ok, text } = await session.fetch({ url: url.href });
      if (!ok) throw new Error(text);
    },
    async bare(url) {
      const { signal } = new AbortController();
      const to = await resolve(network, url.hostname, signal);
      const response = await client.send({ url, headers: {} }, to, signal);
      const { bytes } = await readBody(response, runtime.profile.fetch, signal);
      await readDocument(bytes, { url: url.href, contentType: "text/plain" });
    },
    flush() {
      writeSync(file, TEXT, 0);
      fsyncSync(file);
    },
  };
  const times = { whole: [], bare: [], flush: [] };
  for (let number = -WARM_UP_CALLS; number < calls; number++) {
    for (const [name, way] of Object.entries(ways)) {
      const [url, began] = [new URL(`http://${HOSTS[0]}:${site.port}/page${number}`), performance.now()];
      await way(url);
      if (number >= 0) times[name].push(performance.now() - began);
    }
  }
  closeSync(file);
  await Promise.all([runtime.close(), client.close(), site.close()]);
  return { wholeMs: median(times.whole), bareMs: median(times.bare), flushMs: median(times.flush) };
}
