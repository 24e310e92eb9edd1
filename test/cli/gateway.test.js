import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { tableRow } from "../../src/cli/audit-table.ts";
import { checkCall } from "../../src/runtime/check.ts";
import { profileOf } from "../../src/runtime/config.ts";
import { checkGateway } from "../../src/runtime/doctor-gateway.ts";
import { KEY, setupGateway } from "../mcp/gateway-support.js";
import { command } from "../support/cli.js";
import { scratchFolder } from "../support/world.js";

const SCRIPTED = join(import.meta.dirname, "../support/scripted-server.js");
const rule = (id, action, ...conditions) => ({ id, hook: "MCP_TOOL_CALL", action, conditions });

describe("check --tool", () => {
  const rules = [
    rule("no-rivals", "BLOCK", { tool_name: "mcp_s_send" }, { "parameter.to": "*@rival.test" }),
    rule("no-birds", "REDACT", { tool_name: "mcp_s_*" }, { content_matches: "bluebird|4111" }),
    rule("no-joins", "BLOCK", { tool_name: "mcp_s_*" }, { content_matches: "project \\[REDACTED" }),
    rule("by-day", "BLOCK", { tool_name: "mcp_s_wait" }, { time_of_day: "18:00-08:00" }),
  ];
  const s = {
    command: "never-started",
    env: { TOKEN: KEY },
    classification: "INTERNAL",
    acts: false,
    tools: [
      { match: "send", acts: true, targets: ["to"] },
      { match: ["drop", "files.drop"], enabled: false },
    ],
  };
  const config = { policy: { rules }, mcp_servers: { s, draft: { command: "x" } } };
  const refusalIn = ({ steps }) => steps.find(({ outcome }) => outcome === "block" || outcome === "approval")?.rule;

  test("names the rule at which the real call stops", async () => {
    const { runtime } = await setupGateway({ rules });
    await runtime.gateway.ready(10_000);
    for (const [index, [tool, args, standing, expected]] of [
      ["mcp_s_send", { to: "ann@corp.test" }, {}, undefined],
      ["mcp_s_send", { to: "ann@corp.test" }, { exposed: true }, "exposed-session"],
      ["mcp_s_read", {}, { exposed: true }, undefined],
      ["mcp_s_read", {}, { taint: "RESTRICTED" }, "no-write-down"],
      ["mcp_s_read", { a: KEY.slice(0, 8), b: KEY.slice(8) }, {}, "no-secrets-out"],
      ["mcp_s_send", { to: "eve@rival.test" }, {}, "no-rivals"],
      ["mcp_s_read", { note: "a bluebird" }, {}, undefined],
      ["mcp_s_read", { card: 4111 }, {}, "no-birds"],
      ["mcp_s_read", { note: "project bluebird" }, {}, "no-joins"],
      ["mcp_s_wait", {}, {}, "by-day"],
    ].entries()) {
      const session = await runtime.createSession(`s${index}`, standing.taint ?? "PUBLIC");
      if (standing.exposed) await session.call("mcp_s_read", {});
      const [dry, real] = [await checkCall(config, { tool, args, ...standing }), await session.call(tool, args)];
      expect([refusalIn(dry), real.error?.rule], JSON.stringify(args)).toEqual([expected, expected]);
      expect(JSON.stringify(dry)).not.toContain(KEY);
    }
  });

  test("knows disabled tools, rewritten names and the web tools", async () => {
    expect(refusalIn(await checkCall(config, { tool: "mcp_s_drop" }))).toBe("enabled");
    expect(refusalIn(await checkCall(config, { tool: "mcp_s_files.drop" }))).toBe("enabled");
    const { warnings } = await checkCall(config, { tool: "mcp_s_files_drop" });
    expect(warnings.at(-1).message).toContain("its labels may differ");
    const web = {
      tool: "web_fetch",
      args: '{"url": "https://site.test/", "more_urls": ["a.test"]}',
      taint: "INTERNAL",
    };
    const fetched = await checkCall(config, web);
    expect([refusalIn(fetched), fetched.warnings.at(-1).message]).toEqual([
      "no-write-down",
      expect.stringContaining("further pages"),
    ]);
  });

  test.each([
    [
      "mcp_t_read",
      "{}",
      'No server of the config has a tool "mcp_t_read". Name one of: web_search, web_fetch, mcp_s_TOOL.',
    ],
    ["mcp_draft_read", "{}", "Its server is not started: it has no classification."],
    ["mcp_s_read", "{to: 1}", "The arguments are not valid JSON."],
  ])("explains what is wrong with %s %s", async (tool, args, message) => {
    await expect(checkCall(config, { tool, args })).rejects.toThrow(message);
  });

  test("counts what `session said` was told, which prints nothing", async () => {
    const { run, pipe } = command({ config });
    const words = Buffer.from("\ufeffann@corp.test gets the notes\r\n", "utf16le");
    expect(await pipe(words, "session", "said", "work")).toMatchObject({ status: 0, stdout: "" });
    const args = ["--tool", "mcp_s_send", "--args", '{"to": "ann@corp.test"}', "--exposed", "--session", "work"];
    expect(await run("check", ...args)).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/pass +exposed-session +the user named every target.*Allowed/s),
    });
  });
});

test("the audit table shows a guarded call's name and each of its arguments, and only the length of the words", () => {
  const record = { time: "2026-03-01T00:00:00Z", session: "a", verdict: "allowed", hops: [], decisions: [] };
  const written = { content: "x".repeat(5000), path: "a\u001b.md", query: "q" };
  const decisions = [{ rule: "exposed-session", approved: true, enforced: true }];
  expect(tableRow({ ...record, tool: "mcp_files_write_file", arguments: written, decisions })).toMatch(
    /mcp_files_write_file content="x+… path="a\\u001b\.md" query="q" \(exposed-session approved\)$/,
  );
  expect(tableRow({ ...record, tool: "session_said", arguments: { characters: 42 } })).toMatch(
    /the user's words, 42 characters$/,
  );
});

describe("doctor", () => {
  const examine = async (config, isAsked = false) =>
    (await checkGateway(config, await profileOf(config), isAsked))?.finding;

  test("lists each server's tools with their labels, and all that keeps one from being served", async () => {
    const tools = [{ match: "answer", acts: false, trusted: true, clearance: "RESTRICTED" }, { match: "raed" }];
    const config = {
      policy: { rules: [rule("by-day", "BLOCK", { tool_name: "mcp_s_die" }, { time_of_day: "18:00-08:00" })] },
      mcp_servers: {
        s: { command: process.execPath, args: [SCRIPTED], classification: "INTERNAL", tools },
        dead: {
          command: process.execPath,
          args: ["-e", "console.error('Bad key', process.env.TOKEN); process.exit(4)"],
          env: { TOKEN: KEY },
          classification: "PUBLIC",
        },
        draft: { command: "x" },
      },
    };
    const { status, detail } = await examine(config, true);
    expect(status).toBe("failed");
    for (const line of [
      /^s is connected. Tools: 11\.$/m,
      /Warning: has no tool that matches "raed"/,
      /mcp_s_answer +INTERNAL, cleared for RESTRICTED, trusted, reads$/m,
      /mcp_s_die +INTERNAL, untrusted, acts with no targets\n +Every call is refused.*by-day/,
      /^dead is not connected: it exited with code 4.*\n.*Bad key \[SECRET\]/m,
      /^draft is not started: it has no classification/m,
    ])
      expect(detail).toMatch(line);
  });

  test("a fault in the section fails only when the gateway is asked about, and no section is no check", async () => {
    const config = { mcp: { servers: { s: { classification: "INTERNAL" } } } };
    const detail = expect.stringContaining("needs a command or a url");
    expect([await examine(config), await examine(config, true), await examine({}), await examine({}, true)]).toEqual([
      expect.objectContaining({ status: "warning", detail }),
      expect.objectContaining({ status: "failed", detail }),
      undefined,
      expect.objectContaining({ status: "failed" }),
    ]);
  });

  test("starts no server that has no classification", async () => {
    const mark = join(scratchFolder(), "started");
    const draft = {
      command: process.execPath,
      args: ["-e", `require("fs").writeFileSync(${JSON.stringify(mark)}, "")`],
    };
    expect(await examine({ mcp_servers: { draft } })).toMatchObject({ status: "warning" });
    expect(existsSync(mark)).toBe(false);
  });
});
