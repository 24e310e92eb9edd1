import type { Settings } from "../config/settings.js";
import type { FetchData, SearchData, ToolFailure, ToolResult } from "../tools/results.js";
import { type CommonOptions, openFor, sessionFor } from "./context.js";
import { EXIT, note, print, printJson } from "./output.js";
import { terminalControls } from "./terminal.js";

interface SearchOptions extends CommonOptions {
  maxResults?: number;
  freshness?: string;
}

interface FetchOptions extends CommonOptions {
  mode?: string;
  find?: string;
  start?: number;
  maxChars?: number;
}

function statusOf({ code, rule }: ToolFailure): number {
  if (rule) return EXIT.blocked;
  if (code === "cancelled") return EXIT.interrupted;
  return code === "invalid_arguments" ? EXIT.usage : EXIT.failed;
}

async function runTool<Data>(
  call: { tool: string; args: object; adjust?: (settings: Settings) => Settings },
  options: CommonOptions,
  show: (data: Data, text: string) => Promise<void>,
): Promise<number> {
  const gateway = await openFor(options, call.adjust);
  const session = sessionFor(gateway, options);
  const result = (await session.call(call.tool, call.args, terminalControls())) as ToolResult<Data>;
  await gateway.close();
  if (options.json) await printJson(result);
  else if (result.ok) await show(result.data, result.text);
  else note(result.text, "red");
  if (!options.json && options.session && result.taint !== "PUBLIC")
    note(`Session ${session.id} is ${result.taint}.`, "yellow");
  return result.ok ? EXIT.done : statusOf(result.error);
}

export function search(query: string, options: SearchOptions): Promise<number> {
  const args = { query, max_results: options.maxResults, freshness: options.freshness };
  return runTool<SearchData>({ tool: "web_search", args }, options, (_data, text) => print(text));
}

function extentOf({ content, start = 0, nextStart, totalChars, passages }: FetchData): string | undefined {
  if (passages) return `Found: ${passages.length} of the passages in ${totalChars} characters.`;
  if (content.length === totalChars) return undefined;
  const onward = nextStart === undefined ? "This is the end." : `Continue with --start ${nextStart}.`;
  return `Characters ${start} to ${start + content.length} of ${totalChars}. ${onward}`;
}

async function showPage(data: FetchData): Promise<void> {
  const { describePage } = await import("../tools/present.js");
  for (const line of [...describePage(data), extentOf(data)]) {
    if (line) note(line, line.startsWith("Warning") ? "yellow" : "dim");
  }
  await print(data.content);
}

export function fetchUrl(url: string, options: FetchOptions): Promise<number> {
  const { mode, find, start, maxChars } = options;
  // The configured page size is for a model's context. A pipe takes the whole document.
  const unlimited = (settings: Settings): Settings => ({
    ...settings,
    fetch: { ...settings.fetch, maxChars: Number.MAX_SAFE_INTEGER },
  });
  const adjust = find && maxChars === undefined ? undefined : unlimited;
  return runTool(
    { tool: "web_fetch", args: { url, mode, find, start, max_chars: maxChars }, adjust },
    options,
    showPage,
  );
}
