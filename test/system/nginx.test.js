import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSocket, systemNetwork } from "../../src/net/network.ts";
import { makeCertificate } from "../support/servers.js";
import { openOn, PUBLIC_ADDRESS, scratchFolder, serve } from "../support/world.js";

if (!process.env.SEALED_NET) throw new Error("These tests use real sockets. Run them with npm run test:system.");

const LOG = Array.from({ length: 3000 }, (_, index) => `Line ${index} of the watering log.\n`).join("");
const HALF = LOG.slice(0, LOG.length / 2);
const PATIENCE = { timeout: 30_000 };

const configOf = (settings, upstream) => `
daemon off;
pid nginx.pid;
error_log stderr notice;
# In a user namespace there is no other user to become.
user root;
events {}
http {
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`).join(" ")}
  access_log off;
  default_type text/plain;
  server {
    listen ${PUBLIC_ADDRESS}:80;
    listen ${PUBLIC_ADDRESS}:443 ssl http2;
    ssl_certificate cert.pem;
    ssl_certificate_key key.pem;
    root .;
    ${settings}
    location = /connection { return 200 "$server_protocol $connection"; }
    location = /held { proxy_pass ${upstream}; proxy_http_version 1.1; proxy_buffering off; }
  }
}`;

/**
 * A real nginx that offers HTTP/2, and the library with its real network. `/log.txt` is a file. `/held` sends half of it
 * from a server behind nginx, and `held` is that server's response, once the first bytes have reached the library.
 */
async function startNginx(settings = "", heldHeaders = {}) {
  const tls = await makeCertificate(["www.example.org"]);
  let heldResponse;
  const upstream = await serve((_request, response) => {
    heldResponse = response;
    response.writeHead(200, { "content-type": "text/plain", ...heldHeaders }).write(HALF);
  });
  const folder = scratchFolder();
  const files = { "cert.pem": tls.cert, "key.pem": tls.key, "log.txt": LOG, conf: configOf(settings, upstream.origin) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);

  const child = spawn("nginx", ["-p", folder, "-c", "conf", "-e", "stderr"], { stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn").catch((cause) => {
    throw new Error("These tests need nginx (on Debian: apt install nginx-light).", { cause });
  });
  let said = "";
  child.stderr.on("data", (text) => {
    said += text;
  });
  const exit = once(child, "exit");
  onTestFinished(() => {
    child.kill("SIGTERM");
    return exit;
  });
  const says = (words) => expect.poll(() => said, PATIENCE).toContain(words);
  await says("start worker process ");

  const sockets = [];
  const dial = async (...to) => {
    sockets.push(await openSocket(...to));
    return sockets.at(-1);
  };
  const config = { web: { fetch: { max_content_length: 1_000_000 } } };
  const { web } = await openOn({ ...systemNetwork([]), dial, ca: tls.cert }, { config });
  onTestFinished(() => web.close());
  const held = async () => {
    await vi.waitFor(() => expect(sockets[0].bytesRead).toBeGreaterThan(HALF.length), PATIENCE);
    return heldResponse;
  };
  return { child, says, sockets, held, session: await web.createSession() };
}

describe.each(["http", "https"])("nginx over %s", (scheme) => {
  const at = (path) => ({ url: `${scheme}://www.example.org${path}` });

  test.each([
    ["keepalive_timeout 0;"],
    ["keepalive_requests 1;"],
    ["gzip on; gzip_types text/plain;"],
    ["gzip on; gzip_types text/plain; chunked_transfer_encoding off;"],
    ["sub_filter none such; sub_filter_types text/plain; chunked_transfer_encoding off;"],
  ])("with %s gives whole documents, one after another and at once", async (settings) => {
    const { session } = await startNginx(settings);
    const fetchLog = () => session.fetch(at("/log.txt"));
    const results = [await fetchLog(), await fetchLog(), ...(await Promise.all(Array.from({ length: 8 }, fetchLog)))];
    for (const { data } of results) expect([data?.content === LOG, data?.warnings]).toEqual([true, []]);
  });

  test("finishes a download during which it is reloaded, and answers afterwards", async () => {
    const { session, child, says, held } = await startNginx();
    const fetching = session.fetch(at("/held"));
    const response = await held();
    child.kill("SIGHUP");
    await says("gracefully shutting down");
    response.end(LOG.slice(HALF.length));
    const { data } = await fetching;
    expect([data?.content === LOG, data?.warnings]).toEqual([true, []]);
    expect((await session.fetch(at("/log.txt"))).ok).toBe(true);
  });

  test.each([
    ["of a declared length", { "content-length": LOG.length }],
    ["in chunks", {}],
  ])("cuts a body %s when the server behind it dies, and that is flagged", async (_what, headers) => {
    const { session, held } = await startNginx("", headers);
    const fetching = session.fetch(at("/held"));
    (await held()).socket.end();
    const { data, text } = await fetching;
    expect([data?.content === HALF, text]).toEqual([true, expect.stringContaining("The download was cut off")]);
  });
});

test("HTTP/1.1 is chosen, and a connection is kept, then closed when idle, but not while an answer stalls", async () => {
  const { session, sockets, held } = await startNginx("keepalive_timeout 600s 600s;");
  const at = (path) => ({ url: `https://www.example.org${path}` });
  const stalled = session.fetch(at("/held"));
  const response = await held();
  const first = (await session.fetch(at("/connection"))).data.content;
  expect([first, (await session.fetch(at("/connection"))).data.content]).toEqual([
    expect.stringMatching(/^HTTP\/1\.1 \d+$/),
    first,
  ]);
  await expect.poll(() => sockets.map(({ destroyed }) => destroyed), PATIENCE).toEqual([false, true]);
  response.end(LOG.slice(HALF.length));
  expect((await stalled).data?.warnings).toEqual([]);
});
