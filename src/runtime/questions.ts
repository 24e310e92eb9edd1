import { randomBytes } from "node:crypto";
import { digest } from "../core/digest.js";
import { throwStoreFailure } from "../core/errors.js";
import { APPROVAL_TIMEOUT_MS } from "../gate/approval.js";
import type { ApprovalRequest } from "../gate/callbacks.js";
import { newRecord, recordable } from "../gate/record.js";
import type { Policy } from "../policy/policy.js";
import type { Provenance, Store } from "../store/store.js";
import { toolNamed } from "../tools/table.js";

const keyMark = (questionId: string): string => digest(`approval ${questionId}`);

/**
 * A session's requests for approval whose answers come back in a later call, perhaps at another replica. Each has a
 * signing key that is kept in the store, so replicas need no shared secret and no caller knows the key.
 */
export interface Questions {
  /** Audits the question, and gives it an id, a key and the time within which it must be answered. */
  put(request: ApprovalRequest): Promise<{ id: string; key: string; timeoutMs: number }>;
  keyOf(id: string): Promise<string | undefined>;
  /** Whether this is the first answer to the question, and in time. */
  redeem(id: string, expiresAtMs: number): Promise<boolean>;
}

export function questionsOf(
  sessionId: string,
  provenance: Provenance,
  { rules, rulesFor, secrets }: Policy,
  store: Store,
): Questions {
  return {
    async put({ callId, tool, rule, hook }) {
      const record = newRecord(sessionId, "approval_request", recordable({ callId, rule, hook }, secrets), "allowed");
      const [id, key] = [record.callId, randomBytes(32).toString("base64url")];
      await store
        .commit({ record: { ...record, ...provenance }, marks: new Map([[keyMark(id), key]]) })
        .catch(throwStoreFailure);
      const inForce = toolNamed(tool) ? rules : await rulesFor(tool);
      const asking = inForce.find((each) => each.name === rule && each.hook === hook);
      return { id, key, timeoutMs: asking?.approvalTimeoutMs ?? APPROVAL_TIMEOUT_MS };
    },
    keyOf: async (id) => (await store.marks(sessionId, [keyMark(id)])).get(keyMark(id)),
    async redeem(id, expiresAtMs) {
      const leftMs = expiresAtMs - Date.now();
      // The answer is remembered past its expiry, or a replica whose clock is behind could accept it again.
      const once = { key: keyMark(id), count: 1, windowMs: leftMs + APPROVAL_TIMEOUT_MS };
      return leftMs > 0 && (await store.take(sessionId, once)) === 0;
    },
  };
}
