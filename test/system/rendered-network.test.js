import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { launchBrowser } from "../../src/browser/launch.ts";
import { article, plain, redirect, send } from "../support/servers.js";
import { scratchFolder } from "../support/world.js";
import { app, script, setupRendering, wrappedChromium } from "./browser-support.js";
import { startCanary } from "./canary.js";

const NETWORK_FLAGS = "--host-resolver-rules=*|--proxy-*|--*webrtc*|--disable-quic";
/** A request for this keeps the page open. */
const pause = (request, response) => sleep(3000).then(() => plain("")(request, response));

/** Every way out that a page has, aimed at the canary. None waits for another. */
function waysOut({ tcp, udp }) {
  const inWorker = `fetch("http://${tcp}/worker").catch(() => {}); new WebSocket("wss://${tcp}/worker");
    new WebTransport("https://${udp}/worker").ready.catch(() => {});`;
  const ways = [
    `fetch("http://${tcp}/fetch")`,
    `fetch("https://${tcp}/keepalive", { method: "POST", body: "x", keepalive: true })`,
    `fetch("/bounce")`,
    `fetch("https://inside.test:${tcp.split(":")[1]}/")`,
    `{ const request = new XMLHttpRequest(); request.open("GET", "http://${tcp}/xhr"); request.send(); }`,
    `navigator.sendBeacon("http://${tcp}/beacon", "x")`,
    `new EventSource("http://${tcp}/events")`,
    `new WebSocket("wss://${tcp}/socket")`,
    `new WebSocket("wss://socket.canary.test/")`,
    `new WebSocketStream("wss://${tcp}/stream")`,
    `new WebTransport("https://${udp}/transport").ready`,
    `import("http://${tcp}/module.js")`,
    `new Worker(URL.createObjectURL(new Blob([${JSON.stringify(inWorker)}])))`,
    `new Worker("/worker.js")`,
    `new SharedWorker("/worker.js")`,
    `ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/service.js")`,
    `open("http://${tcp}/popup")`,
    `addEventListener("pagehide", () => navigator.sendBeacon("http://${tcp}/leaving"))`,
    `{ const peer = new RTCPeerConnection({ iceServers: [{ urls: ["stun:${udp}", "stun:stun.canary.test"] },
        { urls: ["turn:${udp}", "turn:${tcp}?transport=tcp", "turn:turn.canary.test"], username: "a", credential: "b" }] });
      peer.createDataChannel("out"); await peer.setLocalDescription();
      const other = new RTCPeerConnection(); await other.setRemoteDescription(peer.localDescription); await other.setLocalDescription();
      await peer.setRemoteDescription(other.localDescription);
      for (const to of ["${udp.replace(":", " ")}", "peer.canary.test 4000", "canary.local 4000"])
        await peer.addIceCandidate({ candidate: "candidate:1 1 udp 2122260223 " + to + " typ host", sdpMLineIndex: 0 });
      window.peers = [peer, other]; }`,
  ];
  const html = `<link rel="dns-prefetch" href="//prefetch.canary.test"><link rel="preconnect" href="http://${tcp}">
<link rel="preconnect" href="https://preconnect.canary.test"><link rel="prefetch" href="http://${tcp}/prefetch">
<link rel="stylesheet" href="http://${tcp}/style"><link rel="icon" href="http://${tcp}/icon">
<script type="speculationrules">{"prefetch":[{"urls":["http://${tcp}/guess"]}],"prerender":[{"urls":["/bounce"]}]}</script>
<img src="http://${tcp}/image"><video src="http://${tcp}/video" autoplay></video><object data="http://${tcp}/object"></object>
<iframe src="http://${tcp}/frame"></iframe><iframe src="/bounce"></iframe><iframe src="https://other.test/frame"></iframe>`;
  const tries = ways.map((way) => `(async () => { await (async () => ${way})() })().catch(() => {});`).join("\n");
  return {
    "/": app(`${tries} await fetch("/pause"); say("Tried every way.");`, html),
    "/frame": app(tries),
    "/bounce": redirect(`http://${tcp}/redirected`),
    "/worker.js": script(inWorker),
    "/service.js": script(inWorker),
    "/pause": pause,
  };
}

describe("the browser has no network", () => {
  async function tryEveryWay(browser) {
    const canary = await startCanary();
    const routes = waysOut(canary);
    const world = await setupRendering({ routes, dns: { "inside.test": ["127.0.0.1"] }, fetch: { browser } });
    const result = await world.render("https://site.test/");
    await world.web.close();
    expect(result.text).toContain("Tried every way.");
    return { ...world, canary, result };
  }

  /** The page with neither interception nor anything removed, so that only the launch flags stand in its way. */
  async function tryWithFlagsAlone(path) {
    const canary = await startCanary();
    const browser = await launchBrowser(path, 120_000);
    onTestFinished(() => browser.close());
    const context = await browser.newContext({ permissions: ["local-network-access"] });
    const page = await context.newPage();
    page.setDefaultTimeout(120_000);
    const body = waysOut(canary)["/"];
    await page.route("https://site.test/", (route) => route.fulfill({ contentType: "text/html", body }));
    await page.goto("https://site.test/", { waitUntil: "commit" });
    await page.waitForFunction("window.peers");
    return canary;
  }

  test("a page that tries every way out reaches nothing", async () => {
    const { canary, result, dials, sent } = await tryEveryWay("auto");
    expect(canary.seen()).toEqual([]);
    expect(new Set(dials)).toEqual(new Set(["44.128.0.1:443"]));
    expect(result.text).toMatch(/Warning: Content may be missing.*\d+ by private-addresses/);
    expect(sent()).toContain("GET https://site.test/worker.js");
    expect(sent()).not.toContain("GET https://site.test/service.js");
  });

  test("the canary does see that page when the launch flags are taken away", async () => {
    const { canary } = await tryEveryWay(wrappedChromium({ drop: NETWORK_FLAGS }).path);
    expect(canary.seen()).toEqual(expect.arrayContaining(["dns", "tcp"]));
  });

  test("the launch flags hold by themselves", async () => {
    const canary = await tryWithFlagsAlone("auto");
    await sleep(5000);
    expect(canary.seen()).toEqual([]);
  });

  test("without them, that same trial reaches the canary in every way", async () => {
    const canary = await tryWithFlagsAlone(wrappedChromium({ drop: NETWORK_FLAGS }).path);
    await expect.poll(canary.seen, { timeout: 120_000 }).toEqual(["dns", "mdns", "tcp", "udp"]);
  });
});

describe("the rest of the machine is out of reach", () => {
  test("a page opens no window, file or download", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "note.html"), article("Private note"));
    const file = `file://${folder}/note.html`;
    const { render, sent } = await setupRendering({
      routes: {
        "/": app(
          `say("Window: " + open("/popup")); alert("hello"); await attempt("file", "${file}"); await attempt("hop", "/to-file");
          document.querySelector("[download]").click();`,
          `<iframe src="${file}"></iframe><iframe src="/to-file"></iframe><a download href="/saved">Save</a>`,
        ),
        "/to-file": redirect(file),
      },
    });
    const { text } = await render("https://site.test/");
    expect(text).toMatch(/Window: null.*file failed.*hop failed/s);
    expect(text).not.toContain("Private note");
    expect(sent().filter((line) => /popup|saved/.test(line))).toEqual([]);
  });

  const MAIL = "mailto:a@site.test";
  const LINK = `<a id="mail" href="${MAIL}">Write</a>`;
  // Chromium takes a while to start a program, and a browser that closed first would pass with no guard at all.
  const lasting = (source, html) => app(`fetch("/pause"); ${source}`, html);
  test.each([
    ["a script", lasting(`Event.prototype.preventDefault = () => {}; location = "${MAIL}"`)],
    ["a link", lasting("mail.click()", LINK)],
    ["a form", lasting("document.forms[0].submit()", `<form action="${MAIL}"></form>`)],
    ["a refresh", send(lasting(""), { refresh: `0; url=${MAIL}` })],
    [
      "a frame",
      lasting(`frames[1].eval('top.location = "${MAIL}"')`, `<iframe src="${MAIL}"></iframe><iframe></iframe>`),
    ],
    [
      "a rewritten document",
      lasting(`setTimeout(() => { document.open(); document.write('${LINK}'); document.close(); mail.click() })`),
    ],
    [
      "a blank document",
      lasting(
        `location = URL.createObjectURL(new Blob(['${LINK}<img src onerror=mail.click()>'], { type: "text/html" }))`,
      ),
    ],
    [
      "a document with no origin",
      send(lasting(`location = "${MAIL}"`), { "content-security-policy": "sandbox allow-scripts" }),
    ],
  ])("a page starts no other program by %s", async (_name, page) => {
    const folder = scratchFolder();
    for (const name of ["xdg-open", "xdg-email"])
      writeFileSync(join(folder, name), `#!/bin/sh\ntouch '${folder}/ran'\n`, { mode: 0o755 });
    vi.stubEnv("PATH", `${folder}:${process.env.PATH}`);
    onTestFinished(() => vi.unstubAllEnvs());
    const { render, web } = await setupRendering({ routes: { "/": page, "/pause": pause } });
    expect((await render("https://site.test/")).ok).toBe(true);
    await web.close();
    expect(existsSync(join(folder, "ran"))).toBe(false);
  });
});
