import { createSocket } from "node:dgram";
import { once } from "node:events";
import ipaddr from "ipaddr.js";
import { onTestFinished } from "vitest";

const HEADER_BYTES = 12;
const ADDRESS_BYTES = { 1: 4, 28: 16 };
const [NO_ERROR, SERVER_FAILURE, NO_SUCH_NAME] = [0, 2, 3];

function questionOf(query) {
  const labels = [];
  let at = HEADER_BYTES;
  for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
  return { name: labels.join(".").toLowerCase(), type: query.readUInt16BE(at + 1), end: at + 5 };
}

/**
 * A DNS server on loopback that lasts until the test ends. `zone` gives each name a list of addresses, "fail" or
 * "silent"; other names do not exist.
 */
export async function serveDns(zone, port = 0) {
  const asked = [];
  const socket = createSocket("udp4").on("message", (query, sender) => {
    const { name, type, end } = questionOf(query);
    asked.push(name);
    const entry = zone[name];
    if (entry === "silent") return;
    const records = (Array.isArray(entry) ? entry : [])
      .map((address) => ipaddr.parse(address).toByteArray())
      .filter((bytes) => bytes.length === ADDRESS_BYTES[type])
      // A pointer to the question's name, the type, class IN, a TTL of 0, and the address.
      .map((bytes) => Buffer.from([0xc0, HEADER_BYTES, 0, type, 0, 1, 0, 0, 0, 0, 0, bytes.length, ...bytes]));
    const code = entry === undefined ? NO_SUCH_NAME : entry === "fail" ? SERVER_FAILURE : NO_ERROR;
    const header = Buffer.from([query[0], query[1], 0x81, 0x80 | code, 0, 1, 0, records.length, 0, 0, 0, 0]);
    socket.send(Buffer.concat([header, query.subarray(HEADER_BYTES, end), ...records]), sender.port, sender.address);
  });
  await once(socket.bind(port, "127.0.0.1"), "listening");
  onTestFinished(() => new Promise((resolve) => socket.close(resolve)));
  return { address: `127.0.0.1:${socket.address().port}`, asked };
}
