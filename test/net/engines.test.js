import { expect, onTestFinished, test } from "vitest";
import { createWebTools } from "../../src/index.ts";
import { checkEngine } from "../../src/net/engines.ts";
import { command } from "../support/cli.js";

test.each([
  ["bun", ["0.8.1", "1.3.14"], ["1.4.0", "1.4.0-canary.2", "1.10.0", "2.0.0"], /needs Bun 1\.4\.0 or later/],
  ["deno", ["1.46.3", "2.7.9", "2.7.12"], ["2.7.13", "2.8.0", "2.10.0+a1b2c3"], /needs Deno 2\.7\.13 or later/],
])("%s is refused only before the release that keeps to a given socket", (name, older, newer, message) => {
  for (const version of older) expect(() => checkEngine({ [name]: version })).toThrow(message);
  for (const version of newer) expect(() => checkEngine({ [name]: version })).not.toThrow();
});

test("the library does not start on an old Bun", async () => {
  process.versions.bun = "1.3.14";
  onTestFinished(() => delete process.versions.bun);
  await expect(createWebTools()).rejects.toThrow(/needs Bun/);
});

test("neither does a command that opens no session, and it says so in one line", async () => {
  const { run } = command({ env: { NODE_OPTIONS: "--import=data:text/javascript,process.versions.bun='1.3.14'" } });
  expect(await run("check", "site.test")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/^Error: triggerfish-web needs Bun 1\.4\.0 or later: on 1\.3\.14 .*\n$/),
  });
});
