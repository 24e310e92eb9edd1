import { execSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";

if (!process.env.SEALED_NET) throw new Error("The canary adds a network device. Run it under scripts/sealed-net.");

/** Chromium sends multicast DNS on every device but loopback, so this makes one that leads nowhere. */
async function listenForMulticastDns(onMessage) {
  execSync(`ip link add canary0 type veth peer name canary1 && ip address add 44.129.0.1/24 dev canary0 &&
    ip link set canary0 up && ip link set canary1 up`);
  onTestFinished(() => void execSync("ip link delete canary0"));
  const socket = createSocket({ type: "udp4", reuseAddr: true }).on("message", onMessage);
  await once(socket.bind(5353), "listening");
  onTestFinished(() => socket.close());
  socket.addMembership("224.0.0.251", "44.129.0.1");
}

/** Listens on loopback for TCP, UDP and DNS, and for multicast DNS, and notes which of them anything reached. */
export async function startCanary() {
  const seen = new Set();
  const tcp = createServer((socket) => {
    seen.add("tcp");
    socket.destroy();
  });
  await once(tcp.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => tcp.close());
  const listenUdp = async (port, name) => {
    const socket = createSocket("udp4").on("message", () => seen.add(name));
    await once(socket.bind(port, "127.0.0.1"), "listening");
    onTestFinished(() => socket.close());
    return socket.address().port;
  };
  await listenUdp(53, "dns");
  await listenForMulticastDns(() => seen.add("mdns"));
  return {
    tcp: `127.0.0.1:${tcp.address().port}`,
    udp: `127.0.0.1:${await listenUdp(0, "udp")}`,
    seen: () => [...seen].sort(),
  };
}
