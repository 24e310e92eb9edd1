// Follows pages of the manual from top to bottom, as a reader with an empty home would, and compares what they show.
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test, vi } from "vitest";
import { PAGES, pageAt, pageWith, ROOT } from "../docs/pages.js";
import { command, MAIN, watch } from "../support/cli.js";
import { connect, fetchCall, httpClient, textOf } from "../support/mcp.js";
import { scriptedModel, searching } from "../support/model.js";
import { BRAVE_KEY } from "../support/providers.js";
import { serveDocsSite } from "./docs-site.js";

/** A block that opens with a file's name in a comment is that file. */
const FILE_NAME = /^(?:#|\/\/) (?:~\/)?(\S+\.\w+)\n/;
/** These need the registry or the clone. `npm run test:install` covers installing. */
const INSTALLS = /^npm (?:ci|link|init|install)\b/;

const PROGRAMS = {
  "triggerfish-web": `exec "${process.execPath}" "${MAIN}" "$@"`,
  claude: 'printf "%s\\n" "$@" > "$HOME/claude-arguments"',
};

/** A home that is also a project, with the command on its path and the package among its modules. */
async function newReader(variables) {
  const { home, env } = command({ env: { ...(await serveDocsSite()), BRAVE_API_KEY: BRAVE_KEY, ...variables } });
  const [modules, bin] = [join(home, "node_modules"), join(home, "node_modules/.bin")];
  mkdirSync(bin, { recursive: true });
  symlinkSync(ROOT, join(modules, "triggerfish-web"));
  for (const name of ["ai", "@ai-sdk", "zod"]) symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  for (const [name, script] of Object.entries(PROGRAMS))
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  env.PATH = `${bin}:${env.PATH}`;
  const run = (line) => watch(spawn("bash", ["-c", `exec 2>&1; ${line}`], { env, cwd: home })).done;
  return { home, env, run };
}

/** `…` stands for any text, and a boundary's random part for any other. */
function patternOf(shown) {
  const literal = shown.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`^${literal.replaceAll("…", ".*").replace(/(?<=untrusted-page-)\w+/g, "\\w+")}$`, "s");
}

async function follow(blocks, { home, run }) {
  for (const { lang, value, place } of blocks) {
    const file = FILE_NAME.exec(value)?.[1];
    if (file) {
      mkdirSync(dirname(join(home, file)), { recursive: true });
      writeFileSync(join(home, file), value);
    } else if (lang === "sh") {
      for (const line of value.split(/(?<!\\)\n/).filter((line) => !INSTALLS.test(line))) {
        const { status, stdout } = await run(line);
        expect(status, `${place}: ${line}\n${stdout}`).toBe(0);
      }
    } else if (lang === "console") {
      for (const [, line, shown] of value.matchAll(/^\$ ((?:.*\\\n)*.*)((?:\n(?!\$ ).*)*)/gm))
        expect((await run(line)).stdout.trim(), `${place}: ${line}`).toMatch(patternOf(shown));
    }
  }
}

async function followPage(path, variables) {
  const reader = await newReader(variables);
  await follow(pageAt(path).blocks("sh", "console", "yaml", "js"), reader);
  return reader;
}

test("the README's commands run, and print what it shows", async () => {
  const { run } = await followPage("README.md");
  expect((await run("triggerfish-web audit --verdict allowed")).stdout.match(/web_\w+/g)).toHaveLength(3);
});

test("the guide for a coding agent ends with a server that searches, denies and asks", async () => {
  const { home, env, run } = await followPage("docs/guide-coding-agent.md");
  const added = readFileSync(join(home, "claude-arguments"), "utf8").trim().split("\n");
  const [program, ...args] = added.slice(added.indexOf("--") + 1);
  const { BRAVE_API_KEY: _, ...withoutKey } = env;
  const transport = new StdioClientTransport({ command: program, args, env: withoutKey, stderr: "ignore" });
  const questions = [];
  const answer = ({ message }) => questions.push(message) && { action: "decline" };
  const client = await connect(transport, { answer });

  const found = await client.callTool({ name: "web_search", arguments: { query: "filter for a pond", read: 1 } });
  expect(textOf(found)).toContain("a disc filter suits a pond");
  expect(textOf(await client.callTool(fetchCall("https://ads.tracker.example/")))).toContain("domain_blocked");
  expect(textOf(await client.callTool(fetchCall("https://www.example.org/admin")))).toContain("policy_blocked");
  expect(questions).toEqual([expect.stringContaining("ask-for-admin-pages")]);
  expect((await run("triggerfish-web audit --since 1h")).stdout).toContain('"filter for a pond"');
});

test("the guide to building an agent ends with one that mails only whom the user named", async () => {
  const mailing = (to, text) => [{ name: "sendMail", input: { to, text } }];
  const model = await scriptedModel(
    [searching("which filter suits a pond", { read: 2 })],
    mailing("sales@example.net", "Our budget"),
    mailing("ops@example.org", "A disc filter."),
    "A disc filter suits a pond: https://docs.example.org/filters",
  );
  await followPage("docs/guide-building-an-agent.md", { OPENAI_BASE_URL: model.endpoint, MODEL: "scripted" });
  expect(model.lastResults()).toEqual(
    ["a disc filter suits a pond", "exposed-session", "Sent."].map((text) => expect.stringContaining(text)),
  );
});

test("the guide for a company ends with a server that tells teams apart and follows its files", async () => {
  const reader = await newReader();
  const blocks = pageAt("docs/guide-company.md").blocks("sh", "console", "yaml");
  const followUntil = (text) =>
    follow(
      blocks.splice(
        0,
        blocks.findIndex(({ value }) => value.includes(text)),
      ),
      reader,
    );
  await followUntil("mcp --http");
  const { output } = watch(
    spawn("bash", ["-c", `exec ${blocks.shift().value}`], { env: reader.env, cwd: reader.home }),
  );
  const logged = (event) => vi.waitFor(() => expect(output.stderr).toContain(`"event":"${event}"`), 30_000);
  await logged("listening");

  await followUntil(">> blocklist.txt");
  const [url, , header] = readFileSync(join(reader.home, "claude-arguments"), "utf8").trim().split("\n").slice(-3);
  const client = await httpClient(url, { headers: Object.fromEntries([header.split(": ")]) });
  const read = async (page) => textOf(await client.callTool(fetchCall(`https://${page}`)));
  expect(await read("news.example.org/refit/")).toContain("north quay");
  expect(await read("docs.example.org/drip")).toContain("may read up to INTERNAL");

  await followUntil("audit verify");
  await logged("reloaded");
  expect(await read("news.example.org/refit/")).toContain("domain_blocked");
  await follow(blocks, reader);
  expect(output.stderr).not.toContain('"warning"');
});

const FOLLOWED_ABOVE = [
  "README.md",
  ...["building-an-agent", "coding-agent", "company"].map((name) => `docs/guide-${name}.md`),
];
/** Their transcripts need more than the stand-in site and the page's own files, so test/docs only parses the commands. */
const NOT_RUN = ["docs/agents.md"];

const WITH_TRANSCRIPTS = PAGES.filter((page) => page.blocks("console").length > 0)
  .map(({ path }) => path)
  .filter((path) => ![...FOLLOWED_ABOVE, ...NOT_RUN].includes(path));

test.each(WITH_TRANSCRIPTS)("%s shows what the command prints", async (path) => {
  await follow(pageAt(path).blocks("console", "yaml"), await newReader());
});

test("a command that fails, or prints something else, is noticed", async () => {
  const reader = await newReader();
  const following = (language, code) => follow(pageWith(language, code).blocks(language), reader);
  await expect(following("sh", "triggerfish-web fetch https://www.example.org/none")).rejects.toThrow("HTTP 404");
  await expect(following("console", "$ triggerfish-web search drip\n…\n3. Pumps")).rejects.toThrow("to match");
});
