import { closeSync, fsyncSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { readDocument } from "../../dist/extract/read.js";
import { readBody } from "../../dist/net/body.js";
import { resolve } from "../../dist/net/resolve.js";
import { openGateway } from "../../dist/tools/gateway.js";
import { webToolsOf } from "../../dist/web-tools.js";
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
  const gateway = await openGateway({ config });
  const session = await webToolsOf(gateway).createSession();
  const file = openSync(join(folder, "flushed"), "w");
  const ways = {
    async whole(url) {
      const { ok, text } = await session.fetch({ url: url.href });
      if (!ok) throw new Error(text);
    },
    async bare(url) {
      const { signal } = new AbortController();
      const to = await resolve(gateway.network, url.hostname, signal);
      const response = await gateway.client.send({ url, headers: {} }, to, signal);
      const { bytes } = await readBody(response, gateway.settings.fetch, signal);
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
  await Promise.all([gateway.close(), site.close()]);
  return { wholeMs: median(times.whole), bareMs: median(times.bare), flushMs: median(times.flush) };
}
