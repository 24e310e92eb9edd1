import { randomUUID } from "node:crypto";
import { readLog } from "../../src/store/log.ts";

export function record(fields = {}) {
  return {
    callId: randomUUID(),
    time: new Date().toISOString(),
    session: "s",
    tool: "web_fetch",
    arguments: { url: "https://site.test/" },
    verdict: "allowed",
    hops: [],
    decisions: [],
    ...fields,
  };
}

export function source(fields = {}) {
  return {
    url: "https://site.test/",
    title: "Drip",
    time: new Date().toISOString(),
    classification: "PUBLIC",
    ...fields,
  };
}

export async function recordsIn(store, filter = {}) {
  const records = [];
  for await (const batch of readLog(store, filter)) records.push(...batch);
  return records;
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
