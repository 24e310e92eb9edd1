import { randomBytes } from "node:crypto";
import { storeFailure } from "../core/errors.js";
import { APPROVAL_TIMEOUT_MS } from "../gate/approval.js";
import type { ApprovalRequest } from "../gate/host.js";
import { newRecord, recordable } from "../gate/record.js";
import type { Policy } from "../policy/policy.js";
import type { Store } from "../store/store.js";
import { digest } from "../tools/marks.js";

const keyMark = (questionId: string): string => digest(`approval ${questionId}`);

/**
 * A session's requests for approval whose answers come back in a later call, perhaps at another replica. Each has a
 * signing key that is kept in the store, so replicas need no shared secret and no caller knows the key.
 */
export class Questions {
  readonly #sessionId: string;
  readonly #policy: Policy;
  readonly #store: Store;

  constructor(sessionId: string, policy: Policy, store: Store) {
    this.#sessionId = sessionId;
    this.#policy = policy;
    this.#store = store;
  }

  /** Audits the question, and gives it an id, a key and the time within which it must be answered. */
  async put({ callId, rule, hook }: ApprovalRequest): Promise<{ id: string; key: string; timeoutMs: number }> {
    const { rules, secrets } = this.#policy;
    const record = newRecord(
      this.#sessionId,
      "approval_request",
      recordable({ callId, rule, hook }, secrets),
      "allowed",
    );
    const [id, key] = [record.callId, randomBytes(32).toString("base64url")];
    await this.#store.commit({ record, marks: new Map([[keyMark(id), key]]) }).catch((error: unknown) => {
      throw storeFailure(error);
    });
    const asking = rules.find((each) => each.name === rule && each.hook === hook);
    return { id, key, timeoutMs: asking?.approvalTimeoutMs ?? APPROVAL_TIMEOUT_MS };
  }

  async keyOf(id: string): Promise<string | undefined> {
    return (await this.#store.marks(this.#sessionId, [keyMark(id)])).get(keyMark(id));
  }

  /** Whether this is the first answer to the question, and in time. */
  async redeem(id: string, expiresAtMs: number): Promise<boolean> {
    const leftMs = expiresAtMs - Date.now();
    // The answer is remembered past its expiry, or a replica whose clock is behind could accept it again.
    const once = { key: keyMark(id), count: 1, windowMs: leftMs + APPROVAL_TIMEOUT_MS };
    return leftMs > 0 && (await this.#store.take(this.#sessionId, once)) === 0;
  }
}
