import {
  type CallToolResult,
  type InputRequiredResult,
  type ProtocolEra,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ToolError } from "../core/errors.js";
import { VERSION } from "../core/version.js";
import { instructions, toolNamed } from "../runtime/exports.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Session } from "../runtime/session.js";
import { Approvals, askDirectly, canAsk } from "./approval.js";

const ANNOTATIONS = { readOnlyHint: true, openWorldHint: true };

/** What one MCP server instance serves. `call` may also reject, with a ToolError or a ProtocolError. */
export type ServedSession = Pick<Session, "id" | "toolDefinitions" | "call">;

/** The calls in one HTTP request that a later request can cancel. */
export interface Cancellable {
  /** By JSON-RPC id. */
  readonly signals: ReadonlyMap<unknown, AbortSignal>;
  readonly isBatch: boolean;
}

/** One text block and no `structuredContent`, which some clients show the model in place of the text. */
function textResult(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}

/** The two tools over one session, for one protocol era. */
export function createServer(
  runtime: Runtime,
  session: ServedSession,
  era: ProtocolEra,
  cancellable?: Cancellable,
): Server {
  const server = new Server(
    { name: "triggerfish-web", version: VERSION },
    { capabilities: { tools: {} }, instructions },
  );

  async function callTool(
    name: unknown,
    args: unknown,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { id, signal: ownSignal } = context.mcpReq;
    const cancelled = cancellable?.signals.get(id);
    const signal = cancelled ? AbortSignal.any([ownSignal, cancelled]) : ownSignal;
    const isAskable = canAsk(server, context);
    const approvals =
      isAskable && era === "modern"
        ? new Approvals(runtime.questionsOf(session.id), [session.id, [name, args]], context)
        : undefined;
    const approve = isAskable ? (approvals?.approve ?? askDirectly(context)) : undefined;
    const result = await session.call(name as string, args, { signal, approve });
    // A cancelled call is owed no answer, and closing ends its stream without one. A batch's other calls need the stream.
    if (cancelled?.aborted && !cancellable?.isBatch) await server.close();
    if (!toolNamed(name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.error?.message ?? result.text);
    const question = result.error?.code === "policy_blocked" ? await approvals?.nextQuestion() : undefined;
    if (question) return question;
    const answer = textResult(result.text, !result.ok);
    const image = result.ok && "image" in result.data ? result.data.image : undefined;
    if (image) answer.content.push({ type: "image", data: image.base64, mimeType: image.mediaType });
    return answer;
  }

  server.setRequestHandler("tools/list", () => ({
    tools: session.toolDefinitions.map((tool) => ({
      ...tool,
      title: toolNamed(tool.name)?.title,
      annotations: ANNOTATIONS,
    })),
  }));
  // Not a registered handler, for which the SDK refuses malformed calls itself, so that they would never be audited.
  // Nor the fallback handler, with which the SDK no longer answers an unknown method as each revision wants.
  server.use("tools/call", ({ params }, context) =>
    callTool(params?.name, params?.arguments, context).catch((error: unknown) => {
      if (error instanceof ToolError) return textResult(`Error (${error.code}): ${error.message}`, true);
      throw error;
    }),
  );
  return server;
}
