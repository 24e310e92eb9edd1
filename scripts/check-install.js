// Installs the package outside the checkout in each way that users do, and uses all three doors. It needs the registry.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { docx, paragraph, row, run as textRun, xlsx } from "../test/extract/make-office.js";
import { makePdf } from "../test/extract/make-pdf.js";
import { article } from "../test/support/servers.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "triggerfish-web-install-"));
const npm = (cwd, ...args) => execFileSync("npm", [...args, "--loglevel=error"], { cwd, encoding: "utf8" });

const LIBRARY_USE = `
import assert from "node:assert/strict";
import { createWebTools } from "triggerfish-web";
import "triggerfish-web/ai-sdk";
const web = await createWebTools();
const session = await web.createSession({ level: "INTERNAL" });
assert.equal((await session.fetch({ url: "https://site.invalid/" })).error.code, "write_down_blocked");
await web.close();
await assert.rejects(import("triggerfish-web/dist/runtime/web-tools.js"), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });`;

async function listTools(bin, options) {
  const server = spawn(bin, ["mcp"], { ...options, stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const request = async (id, method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return JSON.parse((await replies.next()).value).result;
  };
  await request(1, "initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "check", version: "1" },
  });
  const { tools } = await request(2, "tools/list");
  server.stdin.end();
  await once(server, "close");
  return tools.map(({ name }) => name);
}

/** The README's library example must compile against the published types alone. */
function checkTypes(folder) {
  writeFileSync(join(folder, "readme.mts"), /```ts\n(.*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8"))[1]);
  const flags = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "readme.mts"];
  execFileSync(join(root, "node_modules/.bin/tsc"), flags, { cwd: folder, stdio: "inherit" });
}

async function check(name, ...install) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), "{}");
  npm(folder, "install", "--no-audit", "--no-fund", ...install);
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, encoding: "utf8" };
  const bin = join(folder, "node_modules/.bin/triggerfish-web");
  const run = (args, input) => execFileSync(bin, args, { ...options, input, stdio: "pipe" });

  assert.match(run(["extract", "-"], article("Drip lines")), /deliver water slowly/);
  assert.match(run(["extract", "-"], makePdf([["Rinse the filter every fortnight in summer."]])), /Rinse the filter/);
  assert.equal(run(["extract", "-"], docx(paragraph(textRun("Flush the lines.")))).trim(), "Flush the lines.");
  assert.match(
    run(["extract", "-"], xlsx([{ name: "Log", rows: row([45356]) }], { formats: ["d mmm yyyy"] })),
    /5 Mar 2024/,
  );
  const config = JSON.parse(run(["init", "--json"])).path;
  assert.ok(
    JSON.parse(readFileSync(new URL(/\$schema=(\S+)/.exec(readFileSync(config, "utf8"))[1]), "utf8")).properties.web,
  );
  run(["session", "raise", "check", "INTERNAL"]);
  assert.equal(JSON.parse(run(["audit", "--json"])).taintAfter, "INTERNAL");
  assert.deepEqual(await listTools(bin, options), ["web_search", "web_fetch"]);
  execFileSync(process.execPath, ["--input-type=module", "--eval", LIBRARY_USE], options);
  checkTypes(folder);
  console.log(`ok  ${name}`);
}

try {
  const tarball = join(scratch, npm(root, "pack", "--pack-destination", scratch).trim().split("\n").at(-1));
  await check("tarball", tarball);
  await check("tarball-without-scripts", tarball, "--ignore-scripts");
  await check("git-url", `git+${pathToFileURL(root)}`);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
