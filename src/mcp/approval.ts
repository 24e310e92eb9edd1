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
import { ANSWER_TO_FOLLOW, type ApprovalRequest, type Approver, describeApproval, digest } from "../runtime/exports.js";
import type { Questions } from "../runtime/questions.js";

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
  const title = request.remember ? "Approve for the rest of the session" : "Approve this one call";
  return {
    message: describeApproval(request),
    requestedSchema: {
      type: "object",
      properties: { approve: { type: "boolean", title, default: false } },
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
  /** False after a no, and when the state is forged, expired or already used. */
  mayAsk: boolean;
}

const DENIED: Answers = { approved: [], mayAsk: false };

/**
 * From revision 2026-07-28, a call that needs approval ends with a question, and the client makes it again with the
 * answer and our signed `requestState`.
 */
export class Approvals {
  readonly #questions: Questions;
  readonly #call: unknown;
  readonly #context: ServerContext;
  readonly #acts: boolean;
  /** Set when a question about an acting tool's result was denied, since putting it would repeat the call. */
  hasDeniedUnasked = false;
  #answers: Promise<Answers> | undefined;
  #unasked: ApprovalRequest | undefined;

  /** `call` is what an answer is good for: the session's id, and the tool's name and arguments as they were sent. */
  constructor(questions: Questions, call: unknown, context: ServerContext, { acts }: { acts: boolean }) {
    this.#questions = questions;
    this.#call = call;
    this.#context = context;
    this.#acts = acts;
  }

  readonly approve: Approver = async (request) => {
    if (this.#acts && request.hook === "POST_TOOL_RESPONSE") {
      this.hasDeniedUnasked = true;
      return false;
    }
    this.#answers ??= this.#redeem();
    const { approved, mayAsk } = await this.#answers;
    if (approved.includes(digest(describeApproval(request)))) return true;
    if (!mayAsk) return false;
    this.#unasked ??= request;
    throw ANSWER_TO_FOLLOW;
  };

  /** The question at which the call stopped, if the person has yet to be asked it. */
  async nextQuestion(): Promise<InputRequiredResult | undefined> {
    const request = this.#unasked;
    if (!request) return undefined;
    const { id, key, timeoutMs } = await this.#questions.put(request);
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
    const key = await this.#questions.keyOf(id);
    if (!key) return DENIED;
    const state = await this.#codec(key)
      .verify(signed, this.#context)
      .catch(() => undefined);
    // A no uses the question up too.
    if (!state || !(await this.#questions.redeem(id, state.expiresAtMs))) return DENIED;
    return isYes(inputResponses?.approval)
      ? { approved: state.questions, mayAsk: true }
      : { approved: state.questions.slice(0, -1), mayAsk: false };
  }

  #codec(key: string, timeoutMs = 0): RequestStateCodec<State> {
    const bind = (): string => JSON.stringify(this.#call, withSortedKeys);
    return createRequestStateCodec<State>({ key, bind, ttlSeconds: Math.ceil(timeoutMs / 1000) });
  }
}

/** A client need not keep the order of the arguments when it sends them again. */
function withSortedKeys(_name: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
