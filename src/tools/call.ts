import { randomUUID } from "node:crypto";
import { untilAborted } from "../abort.js";
import { codeOf, type ErrorCode, messageOf, ToolError } from "../errors.js";
import { classify } from "../policy/decide.js";
import { hostOf } from "../policy/domains.js";
import { highest, type Level } from "../policy/levels.js";
import type { Facts, RateLimit, Rule, ToolName } from "../policy/rules.js";
import type { Decision, Hop, Source, Store } from "../store/store.js";
import type { Approver } from "./approval.js";
import { Deadline } from "./deadline.js";
import type { Gateway } from "./gateway.js";
import type { HookCall } from "./hooks.js";
import { knownMark } from "./marks.js";

export interface CallOptions {
  signal?: AbortSignal;
  /** Takes the place of the `approve` given to `createWebTools`, for this call. */
  approve?: Approver;
}

export function storeFailure(cause: unknown): ToolError {
  const message = `The audit store cannot be used (${codeOf(cause) ?? messageOf(cause)}), and nothing is sent or returned unrecorded. Try again later.`;
  return new ToolError("store_failed", message, { retryable: true, cause });
}

/** One tool call on its way through the pipeline: what it is judged by, and what it leaves for the record. */
export class Call {
  readonly id: string = randomUUID();
  readonly gateway: Gateway;
  readonly sessionId: string;
  readonly deadline: Deadline;
  readonly approve: Approver | undefined;
  tool: ToolName = "web_fetch";
  parameters: Facts["parameters"] = {};
  /** The session's taint at `begin`. Until that is known, nothing could be sent anywhere. */
  taint: Level = "RESTRICTED";

  readonly hops: Hop[] = [];
  readonly decisions: Decision[] = [];
  /** A rule counts, and asks, once for a call however many hops it has. */
  readonly settledRules = new Map<Rule | RateLimit["key"], Promise<void>>();
  /** The highest level that the call's text may give away, and where that came from. */
  disclosure: { level: Level; reason: string } = { level: "PUBLIC", reason: "" };
  /** Kept only if the call succeeds. */
  readonly marks = new Map<string, string>();
  source: Source | undefined;

  constructor(gateway: Gateway, sessionId: string, options: CallOptions | undefined) {
    this.gateway = gateway;
    this.sessionId = sessionId;
    this.deadline = new Deadline(gateway.settings.fetch.timeoutMs, options?.signal);
    this.approve = options?.approve ?? gateway.approve;
  }

  get signal(): AbortSignal {
    return this.deadline.signal;
  }

  get isCancelled(): boolean {
    return this.signal.aborted && (this.signal.reason as ToolError).code === "cancelled";
  }

  discloses(level: Level, reason: string): void {
    if (highest(level, this.disclosure.level) !== this.disclosure.level) this.disclosure = { level, reason };
  }

  hasRead(url: URL): void {
    this.discloses(classify(this.gateway.settings.policy, { url }).classification, `read ${url.origin}${url.pathname}`);
  }

  /** Lets the session fetch these URLs under `known_urls_only`. */
  meets(urls: Iterable<string>): void {
    for (const address of urls) {
      const url = URL.parse(address);
      if (url) this.marks.set(knownMark(url), "");
    }
  }

  noteDecision(decision: Decision): void {
    const written = JSON.stringify(decision);
    if (!this.decisions.some((noted) => JSON.stringify(noted) === written)) this.decisions.push(decision);
  }

  refusal(
    code: ErrorCode,
    rule: string,
    why: string,
    advice = "Do not try to get round it; tell the user.",
    retryable = false,
  ): ToolError {
    return new ToolError(code, `Blocked by ${rule}: ${why.replace(/\.$/, "")}. ${advice}`, { rule, retryable });
  }

  async fromStore<T>(use: (store: Store) => Promise<T>): Promise<T> {
    const result = use(this.gateway.store).catch((error: unknown) => {
      throw storeFailure(error);
    });
    return untilAborted(result, this.signal);
  }

  /** What hooks and approvers are told. */
  describe({ url, parameters, classification, taint }: Facts): HookCall {
    const target = url ? { url: url.href, domain: hostOf(url) } : { query: String(parameters.query) };
    return {
      tool: this.tool,
      sessionId: this.sessionId,
      callId: this.id,
      arguments: { ...this.parameters },
      taint,
      classification,
      ...target,
    };
  }
}
