import { randomUUID } from "node:crypto";
import { ToolError } from "../core/errors.js";
import type { Level } from "../core/labels.js";
import { withGroupCeilings } from "../runtime/callers.js";
import type { Asker, ToolResult } from "../runtime/exports.js";
import type { Runtime, Visitor } from "../runtime/runtime.js";
import type { DoorOptions, Session } from "../runtime/session.js";

/** What one MCP server instance serves. Its functions throw if the visitor is no longer admitted. */
export interface ServedSession {
  readonly id: string;
  /** With the groups and the ceiling that the caller has now. */
  asker(): Asker;
  call(tool: string, args: unknown, options: DoorOptions): ReturnType<Session["call"]>;
}

/** For a call that never began. All that is known of its session is the token's level. */
function unbegun({ code, message, retryable }: ToolError, taint: Level): ToolResult<never> {
  const text = `Error (${code}): ${message}`;
  return { ok: false, text, callId: randomUUID(), taint, exposed: false, error: { code, message, retryable } };
}

export function servedTo(runtime: Runtime, visitor: Visitor): ServedSession {
  return {
    id: visitor.sessionId,
    asker() {
      const { caller } = visitor.accessUnder(runtime.profile);
      return { caller: caller && withGroupCeilings(caller, runtime.profile), client: visitor.client };
    },
    call: (name, args, options) =>
      runtime
        .asVisitor(visitor, (session) => session.call(name, args, options))
        .catch((error: unknown) => {
          if (error instanceof ToolError) return unbegun(error, visitor.accessUnder(runtime.profile).level);
          throw error;
        }),
  };
}
