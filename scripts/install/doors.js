import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { docx, paragraph, row, run as textRun, xlsx } from "../../test/extract/make-office.js";
import { makePdf } from "../../test/extract/make-pdf.js";
import { article, json } from "../../test/support/servers.js";
import { checkTypes, ROOT, run } from "./project.js";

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

/** `ask` must need no SDK beside the package. Its model is a server that always gives one answer. */
async function ask(bin, options) {
  const choice = { message: { role: "assistant", content: "Slowly." }, finish_reason: "stop" };
  const model = createServer(json({ choices: [choice] })).listen(0, "127.0.0.1");
  await once(model, "listening");
  const web = { ask: { endpoint: `http://127.0.0.1:${model.address().port}/v1`, model: "scripted" } };
  writeFileSync(join(options.cwd, "ask.yaml"), JSON.stringify({ web }));
  return run(bin, ["ask", "How?", "--config", "ask.yaml"], options).finally(() => model.close());
}

/** Uses the command, the MCP server and the library as a project has them installed. */
export async function checkDoors(project) {
  const options = { cwd: project, env: { PATH: process.env.PATH, HOME: project } };
  const bin = join(project, "node_modules/.bin/triggerfish-web");
  const command = (...args) => run(bin, args, options);
  const extract = (input) => run(bin, ["extract", "-"], { ...options, input });

  assert.match(await extract(article("Drip lines")), /deliver water slowly/);
  assert.match(await extract(makePdf([["Rinse the filter every fortnight in summer."]])), /Rinse the filter/);
  assert.equal((await extract(docx(paragraph(textRun("Flush the lines."))))).trim(), "Flush the lines.");
  const sheets = [{ name: "Log", rows: row([45356]) }];
  assert.match(await extract(xlsx(sheets, { formats: ["d mmm yyyy"] })), /5 Mar 2024/);
  const config = readFileSync(JSON.parse(await command("init", "--json")).path, "utf8");
  assert.ok(JSON.parse(readFileSync(new URL(/\$schema=(\S+)/.exec(config)[1]), "utf8")).properties.web);
  await command("session", "raise", "check", "INTERNAL");
  assert.equal(JSON.parse(await command("audit", "--json")).taintAfter, "INTERNAL");
  assert.deepEqual(await listTools(bin, options), ["web_search", "web_fetch"]);
  assert.equal(await ask(bin, options), "Slowly.\n");
  await run(process.execPath, ["--input-type=module", "--eval", LIBRARY_USE], options);
  // The package's own declarations are checked too, since one that names a bundled package would have no types.
  const [, example] = /```[jt]s\n(.*?)```/s.exec(readFileSync(join(ROOT, "README.md"), "utf8"));
  await checkTypes(project, { "readme.mts": example });
}
