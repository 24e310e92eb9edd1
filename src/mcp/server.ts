import {
  type CallToolResult,
  type InputRequiredResult,
  type ProtocolEra,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { ToolError } from "../errors.js";
import type { Session } from "../session.js";
import { instructions } from "../tools/definitions.js";
import type { Gateway } from "../tools/gateway.js";
import { Approvals, askDirectly, canAsk } from "./approval.js";
import { CAPABILITIES, listTools, SERVER_INFO } from "./listing.js";

/** What one MCP server instance serves. `call` may also reject, with a ToolError or a ProtocolError. */
export type ServedSession = Pick<Session, "id" | "toolDefinitions" | "call">;

/** One text block and no `structuredContent`, which some clients show the model in place of the text. */
function textResult(text: string, isError: boolean): CallToolResult {
  return { content: [{ type: "text", text }], isError };
}

/** The two tools over one session, for one protocol era. */
export function createServer(gateway: Gateway, session: ServedSession, era: ProtocolEra): Server {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES, instructions });

  async function callTool(
    name: unknown,
    args: unknown,
    context: ServerContext,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { signal } = context.mcpReq;
    const isAskable = canAsk(server, context);
    const approvals =
      isAskable && era === "modern" ? new Approvals(gateway, session.id, [name, args], context) : undefined;
    const approve = isAskable ? (approvals?.approve ?? askDirectly(context)) : undefined;
    const result = await session.call(name as string, args, { signal, approve });
    if (!session.toolDefinitions.some((tool) => tool.name === name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, result.error?.message ?? result.text);
    const question = result.error?.code === "policy_blocked" ? await approvals?.nextQuestion(result.callId) : undefined;
    return question ?? textResult(result.text, !result.ok);
  }

  server.setRequestHandler("tools/list", () => listTools(session.toolDefinitions));
  // The SDK would turn a malformed call away before a handler registered for it, and so before the audit log.
  server.fallbackRequestHandler = async ({ method, params }, context) => {
    if (method !== "tools/call") throw new ProtocolError(ProtocolErrorCode.MethodNotFound, "Method not found");
    return callTool(params?.name, params?.arguments, context).catch((error: unknown) => {
      if (error instanceof ToolError) return textResult(`Error (${error.code}): ${error.message}`, true);
      throw error;
    });
  };
  return server;
}
