// Costly pages, one at a time and then fifty at once, on a server with redaction and known_urls_only.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { plain, send } from "../../test/support/servers.js";
import { makePlace } from "../faults/places.js";
import { startReplica } from "../faults/replica.js";
import { HOSTS, median, memoryOf, printTable, scratchFolder, sendPage, siteStarter } from "./setting.js";
import { SHAPES, SLOW_PATH, SLOW_ROBOTS } from "./shapes.js";

const DEADLINE_MS = 30_000;
const CROWD = 50;
const CONFIG = {
  web: {
    search: { api_key: "BSA4kQ9zT2mW7xLp0vRc8NdY3hFj6Ug" },
    fetch: { known_urls_only: true, respect_robots: true },
  },
  policy: {
    rules: [
      { hook: "POST_TOOL_RESPONSE", conditions: [{ content_matches: "\\b\\d{3}-\\d{2}-\\d{4}\\b" }], action: "REDACT" },
    ],
  },
};

async function startSite(smallPages) {
  const costly = Object.values(SHAPES).map(({ type, make }) =>
    send(gzipSync(make()), { "content-type": type, "content-encoding": "gzip" }),
  );
  return (await siteStarter())((request, response) => {
    const [, kind, number] = request.url.split("/");
    const isSlowHost = request.headers.host.startsWith(HOSTS[1]);
    if (kind === "robots.txt") return plain(isSlowHost ? SLOW_ROBOTS : "")(request, response);
    return (kind === "costly" ? costly[number] : sendPage(smallPages[number] ?? smallPages[0]))(request, response);
  });
}

/** Prints its figures, and returns for each target whether it was met. */
export async function measureCostlyPages(smallPages, storeKind = "sqlite") {
  const site = await startSite(smallPages);
  const urlOf = (path, host = HOSTS[0]) => `https://${host}:${site.port}/${path}`;
  const lagFile = join(scratchFolder(), "lag");
  process.env.LAG_FILE = lagFile;
  const place = await makePlace(storeKind, { config: CONFIG });
  const replica = await startReplica(place.configFile, ["--import", new URL("lag.js", import.meta.url).href]);
  const [allMs, stallsMs, endings] = [[], [], new Set()];

  async function call(conversation, url, more) {
    await replica.vouch(conversation, [url]);
    const sent = performance.now();
    const text = await replica.fetchPage(conversation, url, more);
    const [ms, ending] = [performance.now() - sent, /^Error \((\w+)/.exec(text)?.[1] ?? "read"];
    allMs.push(ms);
    // A robots.txt that is too costly to match forbids the page.
    if (!url.includes(SLOW_PATH)) endings.add(ending);
    return { ms, text, ending };
  }
  async function longestStallOf(work) {
    writeFileSync(lagFile, "");
    const result = await work();
    await sleep(50);
    stallsMs.push(Math.max(0, ...readFileSync(lagFile, "utf8").split("\n").map(Number)));
    return [result, stallsMs.at(-1) ? `${Math.round(stallsMs.at(-1))} ms` : "Under 20 ms"];
  }
  const told = ({ ms, ending }) => `${(ms / 1000).toFixed(2)} s${ending === "read" ? "" : ` (\`${ending}\`)`}`;

  const rows = [];
  const alone = [
    ["An ordinary page, as the server's first call", urlOf("small/0")],
    ...Object.keys(SHAPES).map((name, number) => [name, urlOf(`costly/${number}`)]),
    ["A robots.txt of wildcards, and a long URL", urlOf(SLOW_PATH, HOSTS[1])],
  ];
  for (const [number, [name, url]] of alone.entries()) {
    const [cells, stall] = await longestStallOf(async () => {
      const first = await call(`alone${number}`, url);
      const start = Number(/again with start=(\d+)/.exec(first.text)?.[1]);
      const next = start ? told(await call(`alone${number}`, url, { start })) : "";
      return [
        told(first),
        next,
        first.ending === "read" ? told(await call(`alone${number}`, url, { find: "zone 70" })) : "",
      ];
    });
    rows.push([name, ...cells, stall]);
  }
  printTable(["Page", "First part", "Next part", "`find`", "Longest stall"], rows);

  const small = [];
  const [crowd, stall] = await longestStallOf(async () => {
    let isOver = false;
    const calls = Array.from({ length: CROWD }, (_, n) =>
      call(`crowd${n}`, urlOf(`costly/${n % Object.keys(SHAPES).length}`)),
    );
    const all = Promise.all(calls).finally(() => {
      isOver = true;
    });
    for (; !isOver; await sleep(250))
      small.push(await call("small", urlOf(`small/${small.length % smallPages.length}`)));
    return all;
  });
  const { peakMb } = memoryOf(replica.child.pid);
  await replica.kill();
  await Promise.all([place.close(), site.close()]);

  const smallMs = small.map(({ ms }) => ms);
  const count = (ending) => crowd.filter((each) => each.ending === ending).length;
  printTable(
    [`With ${CROWD} such pages at once`, "Result"],
    [
      ["Read, timed out", `${count("read")}, ${count("timeout")}`],
      ["Longest stall", stall],
      ["Longest call", `${(Math.max(...allMs) / 1000).toFixed(2)} s`],
      [
        `An ordinary page meanwhile: median, longest of ${small.length}`,
        `${Math.round(median(smallMs))} ms, ${Math.round(Math.max(...smallMs))} ms`,
      ],
      ["Resident memory: peak of the whole run", `${Math.round(peakMb)} MB`],
    ],
  );
  return {
    "every costly page read or timed out": [...endings].every((ending) => ending === "read" || ending === "timeout"),
    "no stall over 200 ms": Math.max(...stallsMs) <= 200,
    "every call within a second of its deadline": Math.max(...allMs) <= DEADLINE_MS + 1000,
    "memory under 1.5 GB with costly pages": peakMb < 1500,
    "an ordinary page within 2 s beside them": small.every(({ ms, ending }) => ms <= 2000 && ending === "read"),
  };
}
