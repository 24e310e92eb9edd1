import { createRequire } from "node:module";
import type { Browser, BrowserType } from "playwright-core";
import { codeOf, messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import { locateBrowser } from "./locate.js";

const CHECK_LIMIT_MS = 30_000;

/**
 * These leave the browser with no network, so that whatever is not intercepted fails. No host resolves, not even an IP
 * literal or the proxy; WebRTC, which needs no resolver, may go only through that proxy.
 */
const NO_NETWORK = [
  // The better-known ~NOTFOUND is only a bad name, which WebRTC still asks the local network for.
  "--host-resolver-rules=MAP * ^NOTFOUND",
  "--proxy-server=http://no-network.invalid",
  "--proxy-bypass-list=<-loopback>",
  // Chrome reads the first, and its headless shell the second.
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--disable-quic",
];
const LIMITS = ["--disable-gpu", "--js-flags=--max-old-space-size=1024"];
/** Playwright's defaults suit tests of one's own pages, not strangers' pages. */
const UNWANTED_DEFAULTS = [
  "--disable-popup-blocking",
  "--disable-ipc-flooding-protection",
  "--enable-unsafe-swiftshader",
];
/** What a browser needs to start. Keys, proxies and the desktop stay out of its reach. */
const PASSED_VARIABLES =
  /^(?:PATH|HOME|USER|TMPDIR|TE?MP|TZ|LANG|LC_\w+|XDG_\w+_(?:HOME|DIRS?)|LD_LIBRARY_PATH|FONTCONFIG_\w+|CHROME_DEVEL_SANDBOX|SYSTEM(?:ROOT|DRIVE)|WINDIR|USERPROFILE|(?:LOCAL)?APPDATA|PROGRAM.+)$/i;

/** Playwright reads files that lie beside its code, so it is loaded in a way that bundlers do not follow. */
function loadChromium(): BrowserType {
  try {
    return createRequire(import.meta.url)("playwright-core").chromium;
  } catch (cause) {
    if (codeOf(cause) !== "MODULE_NOT_FOUND") throw cause;
    throw new Error("The optional package playwright-core is missing. Install it: npm install playwright-core", {
      cause,
    });
  }
}

function whyNotStarted(path: string, log: string): string {
  if (/No usable sandbox|sandboxing failed|SUID sandbox|Failed to move to new namespace/i.test(log)) {
    return `${path} cannot start its sandbox. Allow unprivileged user namespaces, or install its sandbox helper (on Debian: apt install chromium-sandbox).`;
  }
  const said = [...log.matchAll(/\]\[err\] (.+)/g)].at(-1)?.[1] ?? log.replace(/^browserType\.launch: |\n.*/gs, "");
  return `${path} did not start (${oneLine(said, 200)}). Check that web.fetch.browser names a working Chromium or Chrome.`;
}

/** Starts a browser that has no network. Its errors say how to mend the installation. */
export async function launchBrowser(setting: string, limitMs: number): Promise<Browser> {
  const path = await locateBrowser(setting);
  const chromium = loadChromium();
  try {
    return await chromium.launch({
      executablePath: path,
      args: [...NO_NETWORK, ...LIMITS],
      ignoreDefaultArgs: UNWANTED_DEFAULTS,
      // Chromium refuses to start as root with its sandbox on.
      chromiumSandbox: process.getuid?.() !== 0,
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name))),
      timeout: limitMs,
      // Signals are the host program's. The browser ends by itself when its pipe to this process closes.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
  } catch (cause) {
    throw new Error(whyNotStarted(path, messageOf(cause)), { cause });
  }
}

/** Starts the browser as a call would, and stops it. Rejects with a message that says how to mend it. */
export async function checkBrowser(setting: string): Promise<{ path: string; version: string }> {
  const path = await locateBrowser(setting);
  const browser = await launchBrowser(path, CHECK_LIMIT_MS);
  const version = browser.version();
  await browser.close();
  return { path, version };
}
