import type { Tool } from "@modelcontextprotocol/server";
import type { ToolDefinition } from "../tools/definitions.js";
import { VERSION } from "../version.js";

export const SERVER_INFO = { name: "triggerfish-web", version: VERSION };
export const CAPABILITIES = { tools: {} };

const TITLES = { web_search: "Search the web", web_fetch: "Read a web page" };

export function listTools(definitions: readonly ToolDefinition[]): { tools: Tool[] } {
  const annotations = { readOnlyHint: true, openWorldHint: true };
  return { tools: definitions.map((definition) => ({ ...definition, title: TITLES[definition.name], annotations })) };
}
