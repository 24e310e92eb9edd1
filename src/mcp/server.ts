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

/** One text block and no `structuredContent`, which some clients show the model in place of the text. */
function textResult(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}

/** The two tools over one session, for one protocol era. */
export function createServer(runtime: Runtime, session: ServedSession, era: ProtocolEra): Server {
  const server = new Server(
    { name: "triggerfish-web", version: VERSION },
    { capabilities: { tools: {} }, instructions },
  );

  async function callTool(
    name: unknown,
    args: unknown,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { signal } = context.mcpReq;
    const isAskable = canAsk(server, context);
    const approvals =
      isAskable && era === "modern"
        ? new Approvals(runtime.questionsOf(session.id), [session.id, [name, args]], context)
        : undefined;
    const approve = isAskable ? (approvals?.approve ?? askDirectly(context)) : undefined;
    const result = await session.call(name as string, args, { signal, approve });
    if (!toolNamed(name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.error?.message ?? result.text);
    const question = result.error?.code === "policy_blocked" ? await approvals?.nextQuestion() : undefined;
    return question ?? textResult(result.text, !result.ok);
  }

  server.setRequestHandler("tools/list", () => ({
    tools: session.toolDefinitions.map((tool) => ({
      ...tool,
      title: toolNamed(tool.name)?.title,
      annotations: ANNOTATIONS,
    })),
  }));
  // For a registered tools/call handler the SDK refuses malformed calls itself, and they would never be audited.
  server.fallbackRequestHandler = async ({ method, params }, context) => {
    if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
    return callTool(params?.name, params?.arguments, context).catch((error: unknown) => {
      if (error instanceof ToolError) return textResult(`Error (${error.code}): ${error.message}`, true);
      throw error;
    });
  };
  return server;
}
