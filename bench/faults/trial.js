import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { highest } from "../../dist/core/labels.js";
import { readLog, readSessions } from "../../dist/store/log.js";
import { openStore } from "../../dist/store/open.js";
import { article, listen, send } from "../../test/support/servers.js";
import { draw } from "../corpus.js";
import { Follower } from "./follower.js";
import { makePlace } from "./places.js";
import { brokenByFollower, brokenPromises, outcomeOf } from "./promises.js";
import { runCommand, startReplica } from "./replica.js";

const SITE_ADDRESS = "44.128.0.1";
const CALLERS = 16;
const CALLS_A_SESSION = 40;
const MAX_CALLS = 200_000;
const MAX_WAIT_MS = 120_000;
const PAUSE_AFTER_FAILURE_MS = 25;
export const TURNS = 25;

/** A tainted session may still read every classified host, so that lower levels keep racing with higher ones. */
const HOSTS = {
  www: { classification: "PUBLIC", clearance: "PUBLIC", share: 0.3 },
  other: { classification: "PUBLIC", clearance: "RESTRICTED", share: 0.55 },
  docs: { classification: "INTERNAL", clearance: "RESTRICTED", share: 0.09 },
  wiki: { classification: "CONFIDENTIAL", clearance: "RESTRICTED", share: 0.04 },
  news: { classification: "RESTRICTED", clearance: "RESTRICTED", share: 0.02 },
};
const HOST_DRAWS = Object.entries(HOSTS).flatMap(([name, { share }]) => Array(Math.round(100 * share)).fill(name));

/** Evenly spread in [0, 1), and the same on every run. */
export const chance = (seed) => (draw(`${seed}`) % 10_000) / 10_000;
const phraseOf = (path) => `This is page ${path.split("/").at(-1)} of the log.`;

function policyConfig(audit) {
  const classifications = Object.entries(HOSTS).map(([name, { classification, clearance }]) => ({
    pattern: `${name}.example.org`,
    classification,
    clearance,
  }));
  const conditions = [{ url: "*/limited/*" }];
  const rules = [{ id: "turns", hook: "PRE_TOOL_CALL", conditions, rate_limit: `${TURNS}/hour` }];
  return { web: { domains: { classifications }, audit }, policy: { rules } };
}

/** One store, a site, the replicas on them, and all that their clients saw. */
export class Trial {
  calls = [];
  sent = new Set();
  /** The outcomes that a call may have if it is under way now. */
  mayEnd = ["ok", "write_down_blocked"];
  violations = [];
  recoveries = [];
  /** Set by a fault after which a command must stop, rather than wait. */
  mayEndFollower = false;
  #given = new Map();
  #underWay = new Set();
  #replicas = [];
  #loads = new Set();
  #checkpoint;

  constructor(kind, { isSealed }) {
    this.kind = kind;
    this.audit = isSealed ? { key: randomBytes(32).toString("hex") } : {};
  }

  async open({ smallDisk, paragraphs = 0 }) {
    const filler = "<p>The pump ran for an <em>hour</em>, and the tank was full again by the morning.</p>".repeat(
      paragraphs,
    );
    const answer = (request, response) => {
      this.sent.add(`http://${request.headers.host}${request.url}`);
      const page = article("Watering log", `<p>${phraseOf(request.url)} It is kept by the growers.</p>${filler}`);
      // The delay leaves calls at every stage when a fault strikes.
      setTimeout(() => send(page)(request, response), 10 * chance(request.url));
    };
    this.site = await listen(answer, { host: SITE_ADDRESS });
    this.place = await makePlace(this.kind, { smallDisk, config: policyConfig(this.audit) });
    this.follower = new Follower(this.place.configFile);
  }

  async startReplica(nodeFlags) {
    const replica = await startReplica(this.place.configFile, nodeFlags);
    this.#replicas.push(replica);
    return replica;
  }

  /** Lets the calls that overlap `work` also end with `outcome`. */
  async tolerating(outcome, work) {
    const usual = this.mayEnd;
    this.mayEnd = [...usual, outcome];
    for (const call of this.#underWay) call.mayEnd = [...call.mayEnd, outcome];
    await work();
    this.mayEnd = usual;
  }

  async call(replica, conversation, host, folder = "page") {
    const session = `local/${conversation}`;
    const url = `http://${host}.example.org:${this.site.port}/${folder}/${this.calls.length}`;
    const given = this.#given.get(session) ?? "PUBLIC";
    const call = { url, session, given, ...HOSTS[host], phrase: phraseOf(url), mayEnd: this.mayEnd, replica };
    this.calls.push(call);
    this.#underWay.add(call);
    try {
      call.text = await replica.fetchPage(conversation, url);
    } catch (error) {
      call.failure = error.message;
      if (replica.wasKilled) call.mayEnd = ["cut"];
    }
    this.#underWay.delete(call);
    call.outcome = outcomeOf(call);
    if (call.outcome === "ok") this.#give(session, call.classification);
    return call;
  }

  /** Callers share the newest session, spread over the replicas, and now and then go back to an older one. */
  startLoad(replicas) {
    let isOn = true;
    const callers = Array.from({ length: CALLERS }, async (_, caller) => {
      const replica = replicas[caller % replicas.length];
      while (isOn && replica.isRunning() && this.calls.length < MAX_CALLS) {
        const number = this.calls.length;
        const newest = Math.floor(number / CALLS_A_SESSION);
        const conversation = `c${number % 4 === 0 ? Math.floor(newest * chance(`old ${number}`) ** 0.25) : newest}`;
        const { outcome } = await this.call(replica, conversation, HOST_DRAWS[Math.floor(100 * chance(number))]);
        if (outcome === "cut" || outcome === "store_failed") await sleep(PAUSE_AFTER_FAILURE_MS);
        else if (number % 50 === 0) await this.#raise(replica, conversation);
      }
    });
    const stop = async () => {
      isOn = false;
      this.#loads.delete(stop);
      await Promise.all(callers);
    };
    this.#loads.add(stop);
    return stop;
  }

  async until(what, isMet) {
    for (const giveUpAt = Date.now() + MAX_WAIT_MS; !(await isMet()); await sleep(5)) {
      if (Date.now() < giveUpAt) continue;
      throw new Error(`Waited in vain for ${what}. The last answer: ${this.calls.findLast(({ text }) => text)?.text}`);
    }
  }

  /** Waits until `count` calls that start from now on have ended with `outcome`. */
  untilCalls(count, outcome, replica) {
    const from = this.calls.length;
    const counts = (call) => call.outcome === outcome && (replica ?? call.replica) === call.replica;
    return this.until(
      `${count} calls to end as ${outcome}`,
      () => this.calls.slice(from).filter(counts).length >= count,
    );
  }

  /** What `audit verify` prints, given the last checkpoint, and its exit status. */
  async runVerify() {
    const flags = ["--json", "--config", this.place.configFile];
    if (this.#checkpoint) flags.push("--checkpoint", this.#checkpoint);
    const { status, stdout, stderr } = await runCommand(["audit", "verify", ...flags]);
    return { status, ...(stdout ? JSON.parse(stdout) : { problem: stderr }) };
  }

  /** A sealed log must verify, and reach the last checkpoint. Returns the number of records proved. */
  async verify() {
    if (!this.audit.key) return undefined;
    const { status, problem, checkpoint, sealed } = await this.runVerify();
    if (status !== 0) this.violations.push(`the log does not verify: ${problem}`);
    this.#checkpoint = checkpoint ?? this.#checkpoint;
    return sealed;
  }

  async judge() {
    for (const stop of this.#loads) await stop();
    if (this.#replicas.some((replica) => !replica.wasKilled && !replica.isRunning()))
      this.violations.push("a replica ended by itself");
    await Promise.all(this.#replicas.map((replica) => replica.kill()));
    const [records, stored] = [[], new Map()];
    const store = await openStore(this.place.location);
    for await (const batch of readLog(store, {})) records.push(...batch);
    for await (const batch of readSessions(store)) for (const { id, level } of batch) stored.set(id, level);
    await store.close();
    await this.#judgeLog(records.filter(({ verdict }) => verdict !== "pending"));

    const { calls, sent, recoveries } = this;
    const count = (...outcomes) => calls.filter(({ outcome }) => outcomes.includes(outcome)).length;
    return {
      calls: calls.length,
      served: count("ok", "write_down_blocked", "rate_limited"),
      failedClosed: count("store_failed", "unsupported_content"),
      cut: count("cut"),
      recoveryMs: recoveries.length > 0 ? Math.round(Math.max(...recoveries)) : undefined,
      violations: [...this.violations, ...brokenPromises({ calls, sent, given: this.#given, records, stored })],
    };
  }

  async close() {
    await this.follower?.kill();
    await Promise.all(this.#replicas.map((replica) => replica.kill()));
    for (const stop of this.#loads) await stop();
    await this.site?.close();
    await this.place?.close();
  }

  async #judgeLog(finished) {
    const proved = await this.verify();
    if (proved !== undefined && proved !== finished.length)
      this.violations.push(`${proved} of ${finished.length} finished records are proved`);
    const { follower } = this;
    if (!follower.isRunning) {
      if (!this.mayEndFollower) this.violations.push("the follower ended by itself");
      await follower.restart();
    }
    await this.until("the follower", () => follower.records.at(-1)?.callId === finished.at(-1).callId);
    this.violations.push(...brokenByFollower(follower.records, finished));
  }

  #give(session, level) {
    this.#given.set(session, highest(level, this.#given.get(session) ?? "PUBLIC"));
  }

  async #raise(replica, conversation) {
    const { session } = await replica.raise(conversation, "CONFIDENTIAL").catch(() => ({}));
    if (session) this.#give(session, "CONFIDENTIAL");
  }
}
