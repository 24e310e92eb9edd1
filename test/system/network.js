import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { openSocket } from "../../src/net/network.ts";
import { makeCertificate, plain, redirect, router } from "../support/servers.js";
import { PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");

const PROXY_PORT = 18888;

/** A site on ports 80 and 443 of the sealed network's test host, and the variable that trusts its certificate. */
export async function startSite() {
  const tls = await makeCertificate(["www.example.org", "docs.example.org", "garden.example.org"]);
  const authority = join(scratchFolder(), "authority.pem");
  writeFileSync(authority, tls.cert);
  const requests = [];
  const site = router({ "/": plain("The pump is on."), "/in": redirect("http://private.example.org/") }, requests);
  await serve(site, { host: PUBLIC_ADDRESS, port: 80 });
  await serve(site, { host: PUBLIC_ADDRESS, port: 443, tls });
  return { requests, trust: { NODE_EXTRA_CA_CERTS: authority } };
}

/** A real tinyproxy, with some more lines of its config. */
export async function startTinyproxy(...settings) {
  const folder = scratchFolder();
  const [config, log] = [join(folder, "tinyproxy.conf"), join(folder, "log")];
  const basics = [`Port ${PROXY_PORT}`, "Listen 127.0.0.1", "Timeout 30", `LogFile "${log}"`, "LogLevel Connect"];
  writeFileSync(config, [...basics, ...settings, ""].join("\n"));
  const child = spawn("tinyproxy", ["-d", "-c", config], { stdio: "ignore" });
  await once(child, "spawn").catch((cause) => {
    throw new Error("These tests need tinyproxy (on Debian: apt install tinyproxy-bin).", { cause });
  });
  const exit = once(child, "exit");
  onTestFinished(() => {
    child.kill("SIGKILL");
    return exit;
  });
  const accepts = async () => (await openSocket("127.0.0.1", PROXY_PORT, AbortSignal.timeout(5000))).destroy();
  await vi.waitFor(accepts, { timeout: 30_000 });
  return {
    address: `127.0.0.1:${PROXY_PORT}`,
    /** Each distinct request in its log, such as `CONNECT 44.128.0.1:443`. */
    asked: () => [...new Set(readFileSync(log, "utf8").match(/\b[A-Z]+ \S+(?= HTTP\/)/g))],
  };
}
