import { randomBytes, randomUUID } from "node:crypto";
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  createRequestStateCodec,
  type ElicitRequestFormParams,
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
  type RequestStateCodec,
  type Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { APPROVAL_TIMEOUT_MS, type ApprovalRequest, type Approver, describeApproval } from "../tools/approval.js";
import { storeFailure } from "../tools/call.js";
import type { Gateway } from "../tools/gateway.js";
import { digest } from "../tools/marks.js";
import { recordable } from "../tools/record.js";

/** The longest that a timer can wait. The rule's own time-out ends the wait through the signal. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

export function canAsk(server: Server, { mcpReq }: ServerContext): boolean {
  const envelope = mcpReq.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const { elicitation } = envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities() ?? {};
  // Naming no mode means forms.
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

/** It has a field to tick because a form without one may be accepted unseen. */
function formFor(request: ApprovalRequest): ElicitRequestFormParams {
  return {
    message: describeApproval(request),
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title: "Approve this one call", default: false } },
      required: ["approve"],
    },
  };
}

function isYes(answer: unknown): boolean {
  const { action, content } = (answer ?? {}) as Partial<ElicitResult>;
  return action === "accept" && content?.approve === true;
}

/** Before revision 2026-07-28, a server asks in the middle of a call. */
export function askDirectly({ mcpReq }: ServerContext): Approver {
  return async (request, { signal }) =>
    isYes(await mcpReq.elicitInput(formFor(request), { signal, timeout: NO_TIMEOUT_MS }));
}

interface State {
  /** Digests of the questions put so far. All but the last have been answered with yes. */
  questions: string[];
  expiresAtMs: number;
}

interface Answers {
  approved: string[];
  /** False after a no, and when the state is false, late or used. */
  mayAsk: boolean;
}

const DENIED: Answers = { approved: [], mayAsk: false };

/**
 * From revision 2026-07-28, a call that needs approval ends with a question, and the client makes it again with the
 * answer and our `requestState`, perhaps at another replica. The state is signed with a key made for that question and
 * kept in the store under the session, so replicas need no shared secret and no caller knows the key.
 */
export class Approvals {
  readonly #gateway: Gateway;
  readonly #sessionId: string;
  readonly #call: unknown;
  readonly #context: ServerContext;
  #answers: Promise<Answers> | undefined;
  #unasked: ApprovalRequest | undefined;

  /** `call` is the tool's name and arguments, as the client sent them. */
  constructor(gateway: Gateway, sessionId: string, call: unknown, context: ServerContext) {
    this.#gateway = gateway;
    this.#sessionId = sessionId;
    this.#call = call;
    this.#context = context;
  }

  readonly approve: Approver = async (request) => {
    this.#answers ??= this.#redeem();
    const { approved, mayAsk } = await this.#answers;
    if (approved.includes(digest(describeApproval(request)))) return true;
    if (mayAsk) this.#unasked ??= request;
    return false;
  };

  /** What the call stopped at, if the person has yet to be asked. The question is audited. */
  async nextQuestion(callId: string): Promise<InputRequiredResult | undefined> {
    const request = this.#unasked;
    if (!request) return undefined;
    const { store, settings } = this.#gateway;
    const rule = settings.policy.rules.find(({ name, hook }) => name === request.rule && hook === request.hook);
    const timeoutMs = rule?.approvalTimeoutMs ?? APPROVAL_TIMEOUT_MS;
    const [id, key] = [randomUUID(), randomBytes(32).toString("base64url")];
    await store
      .commit({
        record: {
          callId: id,
          time: new Date().toISOString(),
          session: this.#sessionId,
          tool: "approval_request",
          arguments: recordable({ callId, rule: request.rule, hook: request.hook }, settings.policy.secrets),
          verdict: "allowed",
          hops: [],
          decisions: [],
        },
        marks: new Map([[keyMark(id), key]]),
      })
      .catch((error: unknown) => {
        throw storeFailure(error);
      });
    const questions = [...((await this.#answers)?.approved ?? []), digest(describeApproval(request))];
    const state = { questions, expiresAtMs: Date.now() + timeoutMs };
    return inputRequired({
      inputRequests: { approval: inputRequired.elicit(formFor(request)) },
      requestState: `${id}.${await this.#codec(key, timeoutMs).mint(state, this.#context)}`,
    });
  }

  async #redeem(): Promise<Answers> {
    const { requestState, inputResponses } = this.#context.mcpReq;
    const written = requestState();
    if (written === undefined) return { approved: [], mayAsk: true };
    const [, id = "", signed = ""] = /^([\w-]+)\.(.+)$/.exec(String(written)) ?? [];
    const { store } = this.#gateway;
    const mark = keyMark(id);
    const key = (await store.marks(this.#sessionId, [mark])).get(mark);
    if (!key) return DENIED;
    const state = await this.#codec(key)
      .verify(signed, this.#context)
      .catch(() => undefined);
    if (!state || state.expiresAtMs <= Date.now()) return DENIED;
    // The turn outlasts the state even on a replica whose clock is behind. A no uses it up too.
    const windowMs = state.expiresAtMs - Date.now() + APPROVAL_TIMEOUT_MS;
    if ((await store.take(this.#sessionId, { key: mark, count: 1, windowMs })) > 0) return DENIED;
    return isYes(inputResponses?.approval)
      ? { approved: state.questions, mayAsk: true }
      : { approved: state.questions.slice(0, -1), mayAsk: false };
  }

  #codec(key: string, timeoutMs = 0): RequestStateCodec<State> {
    const bind = (): string => JSON.stringify([this.#sessionId, this.#call], withSortedKeys);
    return createRequestStateCodec<State>({ key, bind, ttlSeconds: Math.ceil(timeoutMs / 1000) });
  }
}

function keyMark(questionId: string): string {
  return digest(`approval ${questionId}`);
}

/** A client need not keep the order of the arguments when it sends them again. */
function withSortedKeys(_name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
