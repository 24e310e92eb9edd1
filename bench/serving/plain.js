// The usual stack, with no policy, audit or MCP. Given a URL it prints that page; otherwise it serves `GET /?url=`.
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import TurndownService from "turndown";

const MAX_CHARS = 20_000;
const turndown = new TurndownService();

async function read(url) {
  const response = await fetch(url);
  return turndown.turndown(new Readability(parseHTML(await response.text()).document).parse()?.content ?? "");
}

if (process.argv[2]) {
  console.log(await read(process.argv[2]));
} else {
  const { createServer } = await import("node:http");
  const server = createServer((request, response) =>
    read(new URLSearchParams(request.url.slice(2)).get("url")).then(
      (markdown) => response.end(markdown.slice(0, MAX_CHARS)),
      (error) => response.writeHead(502).end(error.message),
    ),
  );
  server.keepAliveTimeout = 0;
  server.listen(0, "127.0.0.1", () => process.send(server.address().port));
  process.on("disconnect", () => process.exit());
}
