import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { generate } from "selfsigned";

/** A self-signed certificate for some host names. It serves as its own authority. */
export async function makeCertificate(names) {
  const pems = await generate([{ name: "commonName", value: "triggerfish-web tests" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [
      { name: "basicConstraints", cA: false },
      { name: "subjectAltName", altNames: names.map((value) => ({ type: 2, value })) },
    ],
  });
  return { cert: pems.cert, key: pems.private };
}

/** Starts an HTTP server, over TLS when given a certificate. */
export async function listen(handler, { tls, host = "127.0.0.1", port = 0 } = {}) {
  const server = tls ? createSecureServer(tls, handler) : createServer(handler);
  const sockets = new Set();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  await once(server.listen(port, host), "listening");
  const bound = server.address().port;
  return {
    server,
    port: bound,
    origin: `${tls ? "https" : "http"}://${host}:${bound}`,
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export const send =
  (body, headers = {}, status = 200) =>
  (_request, response) => {
    response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers });
    response.end(body);
  };

export const plain = (body, headers, status) => send(body, { "content-type": "text/plain", ...headers }, status);
export const json = (value, headers, status) =>
  send(JSON.stringify(value), { "content-type": "application/json", ...headers }, status);
export const redirect = (location, headers, status = 302) => send("", { location, ...headers }, status);

/** A page with enough prose to be taken for an article. */
export function article(title, html = "") {
  const prose = `<p>Drip lines deliver water slowly, close to the roots, so that little of it is lost to the air. Most growers
start with one zone, watch it for a week, and add the others once the numbers look sensible.</p>
<p>A filter belongs between the tank and the pump, where it can be reached without tools. Rinse it every fortnight in
summer, because algae grow quickly in warm water and the drippers are easily blocked.</p>`;
  return `<!doctype html><html lang="en"><head><title>${title}</title></head><body><nav><a href="/">Home</a></nav>
<article><h1>${title}</h1>${prose}${html}<p>In autumn, drain the lines and store the pump indoors, away from frost.</p></article></body></html>`;
}

/**
 * Answers by the first of `host/path?query`, `host/path`, `/path` and `*` that `routes` has, with a handler or a string
 * of HTML, and notes each request in `requests`.
 */
export function router(routes, requests = []) {
  return (request, response) => {
    const url = new URL(`${request.socket.encrypted ? "https" : "http"}://${request.headers.host}${request.url}`);
    requests.push({ url: url.href, method: request.method, headers: request.headers });
    const name = url.hostname + url.pathname;
    const route =
      routes[name + url.search] ?? routes[name] ?? routes[url.pathname] ?? routes["*"] ?? plain("Not found", {}, 404);
    return (typeof route === "string" ? send(route) : route)(request, response, url);
  };
}

/** The body of a Brave answer. */
export const braveResults = (results) => ({ type: "search", query: { original: "q" }, web: { results } });

/** One pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);
