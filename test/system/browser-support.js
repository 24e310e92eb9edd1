import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { locateBrowser } from "../../src/browser/locate.ts";
import { article, plain, send } from "../support/servers.js";
import { scratchFolder, setup } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests start Chromium. Run them under scripts/sealed-net.");

export const CHROMIUM = await locateBrowser("auto");

export const script = (source) => send(source, { "content-type": "text/javascript" });
export const forAnyOrigin = (text) => plain(text, { "access-control-allow-origin": "*" });

/** An article whose script may `say` things into it. It is marked busy until the script ends, so it is waited for. */
export function app(script, html = "") {
  const say = `const say = (text) => document.querySelector("#said").append(Object.assign(document.createElement("p"), { textContent: text }));`;
  const attempt = `const attempt = (name, ...args) => fetch(...args).then((answer) => answer.text()).then((text) => say(name + " gave " + text), () => say(name + " failed"));`;
  const run = `(async () => {${script}})().finally(() => { document.getElementById("said").ariaBusy = null })`;
  return article("Drip lines", `<div id="said" aria-busy="true"></div>${html}<script>${say}${attempt}${run}</script>`);
}

/** `setup` with a browser. `fetch`, `domains` and `policy` are sections of the config. */
export async function setupRendering({ fetch, domains, policy, ...options } = {}) {
  const config = { web: { fetch: { browser: "auto", timeout: 120_000, ...fetch }, domains }, policy };
  const world = await setup({ ...options, config });
  const render = (url, more, callOptions) => world.session.fetch({ url, mode: "rendered", ...more }, callOptions);
  const sent = () => world.requests.map(({ method, url }) => `${method} ${url}`);
  const hops = async () => (await world.audit()).findLast(({ tool }) => tool === "web_fetch").hops;
  return { ...world, render, sent, hops };
}

/** A program that starts Chromium without the flags that match `drop` and with those in `add`, and notes each browser's process id and environment. */
export function wrappedChromium({ drop = "", add = "" } = {}) {
  const folder = scratchFolder();
  const path = join(folder, "chromium");
  writeFileSync(
    path,
    `#!/bin/sh
for flag; do shift; case "$flag" in ${drop || "''"}) ;; *) set -- "$@" "$flag";; esac; done
echo $$ >> '${folder}/pids'; env > '${folder}/env'
XDG_CONFIG_HOME='${folder}' exec '${CHROMIUM}' ${add} "$@"
`,
    { mode: 0o755 },
  );
  writeFileSync(join(folder, "pids"), "");
  const started = () => readFileSync(join(folder, "pids"), "utf8").split("\n").filter(Boolean).map(Number);
  /** The live processes of those browsers. Each leads a process group, which its crash handler leaves. */
  const processes = () =>
    readdirSync("/proc").flatMap((pid) => {
      try {
        const [state, , group] = readFileSync(`/proc/${pid}/stat`, "utf8")
          .replace(/^.*\) /s, "")
          .split(" ");
        const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
        const isHandler = command.includes("crashpad_handler") && command.includes(folder);
        const isOurs = state !== "Z" && (started().includes(Number(group)) || isHandler);
        return isOurs ? [{ pid: Number(pid), command }] : [];
      } catch {
        return [];
      }
    });
  return { path, started, processes, environment: () => readFileSync(join(folder, "env"), "utf8") };
}
