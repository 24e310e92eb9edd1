import { setTimeout as sleep } from "node:timers/promises";
import { plain, redirect, send } from "../../test/support/servers.js";
import { HOSTS, PAGE_HEADERS, sendPage, siteStarter } from "./setting.js";

const ORIGINS = 100;

const late = (delayMs) => (page) => (request, response) => setTimeout(() => sendPage(page)(request, response), delayMs);

const dripping = (page) => async (_request, response) => {
  const step = Math.ceil(page.gzipped.length / 20);
  response.writeHead(200, PAGE_HEADERS);
  for (let at = 0; at < page.gzipped.length; at += step) {
    response.write(page.gzipped.subarray(at, at + step));
    await sleep(150);
  }
  response.end();
};

const halfOf = ({ gzipped }) => gzipped.subarray(0, gzipped.length >> 1);
const stalling = (page) => (_request, response) => response.writeHead(200, PAGE_HEADERS).write(halfOf(page));

/** How each of a tenth of the origins behaves, and how a call to it must end. */
const TROUBLES = [
  { outcome: "page", answer: late(1_000) },
  { outcome: "page", answer: late(5_000) },
  { outcome: "page", answer: dripping },
  { outcome: "timeout", answer: () => () => {} },
  { outcome: "timeout", answer: stalling },
  { outcome: "part", answer: (page) => send(halfOf(page), PAGE_HEADERS) },
  { outcome: "network_error", answer: () => (_request, response) => response.destroy(new Error("Reset")) },
  { outcome: "network_error", answer: () => send(Buffer.alloc(4096, 0x1f), PAGE_HEADERS) },
  { outcome: "http_error", answer: () => plain("The pump is off.", {}, 503) },
  {
    outcome: "too_many_redirects",
    answer: () => (request, response) => redirect(`${request.url}0`)(request, response),
  },
];

/** Deals the pages out among the origins. Returns each page with its `url` and the `outcome` that a call must have. */
export async function startOrigins(pages) {
  const troubleOf = (number) => TROUBLES[number % ORIGINS] ?? { outcome: "page", answer: sendPage };
  const answer = (request, response) => {
    const number = Number.parseInt(request.url.slice(1), 10);
    troubleOf(number).answer(pages[number])(request, response);
  };
  const startSite = await siteStarter();
  const sites = await Promise.all(Array.from({ length: ORIGINS / HOSTS.length }, () => startSite(answer)));
  const origins = sites.flatMap(({ port }) => HOSTS.map((host) => `https://${host}:${port}`));
  return pages.map((page, number) => ({
    ...page,
    url: `${origins[number % ORIGINS]}/${number}`,
    outcome: troubleOf(number).outcome,
  }));
}
