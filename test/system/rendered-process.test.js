import { spawn } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkBrowser } from "../../src/browser/launch.ts";
import { command, MAIN, watch } from "../support/cli.js";
import { plain, router } from "../support/servers.js";
import { PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";
import { app, CHROMIUM, setupRendering, wrappedChromium } from "./browser-support.js";

const SOON = { timeout: 120_000 };

/** Pages that wait at /gate until the test opens it. */
function gatedRoutes() {
  const waiting = [];
  let isOpen = false;
  const routes = {
    "/": app(`say("Rendered.")`),
    "/gated": app(`await fetch("/gate"); say("Rendered.")`),
    "/spin": app(`await fetch("/spinning"); for (;;);`),
    "/gate": (request, response) => (isOpen ? plain("")(request, response) : waiting.push(response)),
  };
  const open = () => {
    isOpen = true;
    for (const response of waiting) response.end();
  };
  return { routes, open, reached: (count = 1) => expect.poll(() => waiting.length, SOON).toBe(count) };
}

async function setupWatched(fetch) {
  const [chromium, gate] = [wrappedChromium(), gatedRoutes()];
  const world = await setupRendering({ routes: gate.routes, fetch: { browser: chromium.path, ...fetch } });
  return { ...world, chromium, gate };
}

describe("a call", () => {
  test("ends at its deadline on a page that spins, and its browser ends too", async () => {
    const { render, chromium, sent } = await setupWatched({ timeout: 30_000 });
    expect((await render("https://site.test/spin")).error.code).toBe("timeout");
    expect(sent()).toContain("GET https://site.test/spinning");
    await expect.poll(chromium.processes, SOON).toEqual([]);
  });

  test.each([
    ["its browser", ({ started }) => started()],
    [
      "its page",
      ({ processes }) => processes().flatMap(({ pid, command }) => (command.includes("--type=renderer") ? [pid] : [])),
    ],
  ])("fails when %s is killed, and the next call works", async (_name, victims) => {
    const { render, chromium, gate } = await setupWatched();
    const rendering = render("https://site.test/gated");
    await gate.reached();
    for (const pid of victims(chromium)) process.kill(pid, "SIGKILL");
    expect((await rendering).error).toMatchObject({
      retryable: true,
      message: expect.stringContaining("browser failed"),
    });
    expect((await render("https://site.test/")).text).toContain("Rendered.");
  });

  test("can be cancelled while its browser is frozen, which holds up no other call and is killed", async () => {
    const { render, chromium, gate, web } = await setupWatched();
    const cancelling = new AbortController();
    const rendering = render("https://site.test/gated", {}, { signal: cancelling.signal });
    await gate.reached();
    process.kill(chromium.started()[0], "SIGSTOP");
    cancelling.abort();
    expect((await rendering).error.code).toBe("cancelled");
    expect((await render("https://site.test/")).text).toContain("Rendered.");
    await web.close();
    await expect.poll(chromium.processes, SOON).toEqual([]);
  });

  test("waits its turn behind four others", async () => {
    const { render, chromium, gate } = await setupWatched({ timeout: 240_000 });
    const renderings = Array.from({ length: 5 }, () => render("https://site.test/gated"));
    await gate.reached(4);
    expect(chromium.started()).toHaveLength(4);
    gate.open();
    for (const { text } of await Promise.all(renderings)) expect(text).toContain("Rendered.");
  });

  test("keeps this process's keys from the browser", async () => {
    vi.stubEnv("SOME_API_KEY", "not-for-browsers");
    onTestFinished(() => vi.unstubAllEnvs());
    const { render, chromium } = await setupWatched();
    await render("https://site.test/");
    expect(chromium.environment()).toContain("PATH=");
    expect(chromium.environment()).not.toContain("not-for-browsers");
  });
});

test.each(["starting", "at work"])("close() leaves no process of a browser that is %s", async (state) => {
  const { render, chromium, gate, web } = await setupWatched();
  const rendering = render("https://site.test/gated");
  await (state === "starting" ? expect.poll(chromium.started, SOON).toHaveLength(1) : gate.reached());
  expect(chromium.processes()).not.toEqual([]);
  await web.close();
  expect((await rendering).error.code).toBe("cancelled");
  expect(chromium.processes().map(({ pid }) => pid)).not.toContain(chromium.started()[0]);
  await expect.poll(chromium.processes, SOON).toEqual([]);
});

describe("the command", () => {
  async function setupCommand(flags) {
    const [chromium, gate, temporary] = [wrappedChromium(flags), gatedRoutes(), scratchFolder()];
    const { port } = await serve(router(gate.routes), { host: PUBLIC_ADDRESS });
    const config = { web: { fetch: { browser: chromium.path, timeout: 120_000 } } };
    const args = ["fetch", `http://www.example.org:${port}/gated`, "--mode", "rendered"];
    return { ...command({ config, env: { TMPDIR: temporary } }), chromium, gate, args, temporary };
  }

  const startAsUser = (args, env) =>
    watch(
      spawn("unshare", ["--user", "--map-user=1000", "--map-group=1000", process.execPath, MAIN, ...args], { env }),
    );

  test("renders a page, and leaves no process or profile", async () => {
    const { run, args, chromium, gate, temporary } = await setupCommand();
    gate.open();
    expect(await run(...args)).toMatchObject({ status: 0, stdout: expect.stringContaining("Rendered.") });
    await expect.poll(chromium.processes, SOON).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
  });

  test.each(["SIGINT", "SIGKILL"])("leaves no process after %s", async (signal) => {
    const { start, args, chromium, gate } = await setupCommand();
    const { child, done } = start(...args);
    await gate.reached();
    child.kill(signal);
    await done;
    await expect.poll(chromium.processes, SOON).toEqual([]);
  });

  test("runs pages in Chromium's sandbox for a user who is not root", async () => {
    const { env, args, chromium, gate } = await setupCommand();
    const { done } = startAsUser(args, env);
    await gate.reached();
    const renderers = chromium.processes().filter(({ command }) => command.includes("--type=renderer"));
    expect(renderers).not.toEqual([]);
    for (const { pid, command } of renderers) {
      expect(command).not.toContain("--no-sandbox");
      // A sandboxed process has a second id, in a namespace of its own.
      expect(readFileSync(`/proc/${pid}/status`, "utf8")).toMatch(/^NSpid:\s+\d+\s+\d+/m);
    }
    gate.open();
    expect((await done).stdout).toContain("Rendered.");
  });

  test("fails, and says how to mend it, when that sandbox cannot start", async () => {
    const { env, args } = await setupCommand({ add: "--disable-namespace-sandbox --disable-setuid-sandbox" });
    expect(await startAsUser(args, env).done).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/cannot start its sandbox.*chromium-sandbox/),
    });
  });

  test("says how to get playwright-core when it is not installed", async () => {
    const [root, copy] = [fileURLToPath(new URL("../..", import.meta.url)), scratchFolder()];
    for (const name of ["dist", "data", "package.json"])
      cpSync(join(root, name), join(copy, name), { recursive: true });
    mkdirSync(join(copy, "node_modules"));
    for (const name of readdirSync(join(root, "node_modules")).filter((one) => one !== "playwright-core"))
      symlinkSync(join(root, "node_modules", name), join(copy, "node_modules", name));
    const { env, args } = await setupCommand();
    const { done } = watch(spawn(process.execPath, [join(copy, "dist/cli/main.js"), ...args], { env }));
    expect(await done).toMatchObject({ status: 1, stderr: expect.stringContaining("npm install playwright-core") });
  });
});

test("checkBrowser names the browser that it started, or what is wrong", async () => {
  expect(await checkBrowser("auto")).toEqual({ path: CHROMIUM, version: expect.stringMatching(/^\d+\.\d+/) });
  await expect(checkBrowser("/bin/false")).rejects.toThrow(/did not start.*web\.fetch\.browser/);
});
