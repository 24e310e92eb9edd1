import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSocket } from "../../src/net/network.ts";
import { openRuntime, webToolsOf } from "../../src/runtime/web-tools.ts";
import { readLog } from "../../src/store/log.ts";
import { openStore } from "../../src/store/open.ts";
import { listen, makeCertificate, router } from "./servers.js";

/** The denylist lets this through. It is only ever recorded: every socket goes to the test's own server. */
export const PUBLIC_ADDRESS = "44.128.0.1";

const CERTIFIED = ["site", "docs", "blog", "wiki", "other", "news"].map((name) => `${name}.test`);
let certificate;

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "triggerfish-web-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A server that lasts until the test ends. */
export async function serve(handler, options) {
  const server = await listen(handler, options);
  onTestFinished(server.close);
  return server;
}

/**
 * A site that answers for every host, over HTTP and (on port 443) HTTPS, and a network that leads only to it.
 * `dns` gives a name other answers: a list, or a function that returns one.
 */
export async function recordingNetwork(routes = {}, dns = {}) {
  certificate ??= makeCertificate([...CERTIFIED, "*.corp.test", "raw.githubusercontent.com"]);
  const tls = await certificate;
  const [lookups, dials, requests] = [[], [], []];
  const http = await serve(router(routes, requests));
  const https = await serve(router(routes, requests), { tls });
  const network = {
    ca: tls.cert,
    async lookup(name) {
      lookups.push(name);
      const answer = dns[name] ?? [PUBLIC_ADDRESS];
      return typeof answer === "function" ? answer() : answer;
    },
    dial(address, port, signal) {
      dials.push(`${address}:${port}`);
      return openSocket("127.0.0.1", port === 443 ? https.port : http.port, signal);
    },
  };
  return { network, lookups, dials, requests, origin: http.origin };
}

/** The library on a given network, with its runtime and store in view. */
export async function openOn(network, options) {
  let store;
  const watched = async (...given) => {
    store = await openStore(...given);
    return store;
  };
  const runtime = await openRuntime(options, { network, openStore: watched });
  return { runtime, store, web: webToolsOf(runtime) };
}

/** The library with every guard on, over a recording network. Other options go to `createWebTools`. */
export async function setup({ routes, dns, ...options } = {}) {
  const world = await recordingNetwork(routes, dns);
  const config = typeof options.config === "function" ? options.config(world) : options.config;
  const { runtime, store, web } = await openOn(world.network, { ...options, config });
  onTestFinished(() => web.close());
  const audit = async (filter = {}) => {
    const records = [];
    for await (const batch of readLog(store, filter)) records.push(...batch);
    return records;
  };
  return { ...world, runtime, store, web, session: await web.createSession(), audit };
}
