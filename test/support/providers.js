import { braveResults, json, redirect, send } from "./servers.js";

export const BRAVE_KEY = "BSAq7Zk3xW9mPd2Lr8Tv5Nc1";

export const DRIP_HITS = [
  { title: "Drip lines", url: "https://docs.example.org/drip", snippet: "Water slowly, close to the roots." },
  { title: "Pumps", url: "https://news.example.org/pumps", snippet: "Which pump suits a tank." },
];

export const braveError = (status, code, { detail = "The request was refused.", headers } = {}) =>
  json({ type: "ErrorResponse", error: { id: "e1", status, code, detail, meta: {} }, time: 1 }, headers, status);

/** Answers as Brave is documented to: it checks the key and the query, and counts requests in a sliding second. */
export function braveStandIn({ hits = DRIP_HITS, perSecond = 50, tellsLimits = true, statuses = [] } = {}) {
  let served = [];
  const answer = (request, url) => {
    const query = url.searchParams.get("q") ?? "";
    const count = Number(url.searchParams.get("count") ?? 20);
    if (!url.pathname.endsWith("/res/v1/web/search")) return send("Not found", {}, 404);
    if (request.headers["x-subscription-token"] !== BRAVE_KEY) return braveError(422, "SUBSCRIPTION_TOKEN_INVALID");
    if (!query || [...query].length > 400 || query.split(" ").length > 50 || !(count >= 1 && count <= 20)) {
      return braveError(422, "VALIDATION");
    }
    served = served.filter((time) => time > performance.now() - 1000);
    const isAllowed = served.length < perSecond;
    if (isAllowed) served.push(performance.now());
    const limits = {
      "x-ratelimit-limit": `${perSecond}, 0`,
      "x-ratelimit-policy": `${perSecond};w=1, 0;w=2592000`,
      "x-ratelimit-remaining": `${perSecond - served.length}, 0`,
      "x-ratelimit-reset": "1, 1419704",
    };
    const headers = tellsLimits ? limits : {};
    if (!isAllowed) return braveError(429, "RATE_LIMITED", { headers });
    const results = hits.slice(0, count).map(({ snippet, ...rest }) => ({ ...rest, description: snippet }));
    return json(results.length > 0 ? braveResults(results) : { type: "search", query: { original: query } }, headers);
  };
  return (request, response) => {
    answer(request, new URL(request.url, "http://brave.test"))(request, response);
    statuses.push(response.statusCode);
  };
}

/** Refuses what SearXNG's limiter refuses for its headers, and hands the rest on. */
export const behindLimiter = (handler) => (request, response) => {
  const { accept = "", "accept-encoding": codings = "", "accept-language": language, ...rest } = request.headers;
  const isBot = !accept.includes("text/html") || !/gzip|deflate/.test(codings) || !language;
  const isFalseBrowser = /Chrome\//.test(rest["user-agent"]) && !["navigate", "cors"].includes(rest["sec-fetch-mode"]);
  (isBot ? send("Too Many Requests", {}, 429) : isFalseBrowser ? redirect("/") : handler)(request, response);
};

export function searxngStandIn({ hits = DRIP_HITS, unresponsive = [] } = {}) {
  return json({
    query: "q",
    results: hits.map(({ snippet, ...rest }) => ({ ...rest, content: snippet, engine: "wiki", score: 1 })),
    answers: [],
    corrections: [],
    infoboxes: [],
    suggestions: [],
    unresponsive_engines: unresponsive,
  });
}
