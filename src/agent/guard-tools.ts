import type { InferToolInput, InferToolOutput, Tool, ToolExecutionOptions, ToolSet } from "ai";
import { messageOf } from "../core/errors.js";
import type { GuardOptions, ToolDefinition, ToolResult } from "../runtime/exports.js";
import type { Session } from "../runtime/session.js";
import { finalOutput, readable } from "./model-view.js";
import { sessionOfExecute } from "./own-tools.js";

type WebToolName = ToolDefinition["name"];
type Labels = Omit<GuardOptions, "name">;
type LabelsByName<Tools> = { readonly [Name in Exclude<keyof Tools, WebToolName> | "*"]?: Labels };
type Inputs<Given extends Tool> = Parameters<NonNullable<Given["execute"]>>;
type ContextKeys<Given extends Tool> = Inputs<Given>[1] extends { context: infer Context } ? keyof Context : string;
/** In version 7 of the SDK a tool may declare its context, which `Tool` in version 6 has no parameter for. */
type Guarded<Given extends Tool, Result> =
  string extends ContextKeys<Given>
    ? Tool<InferToolInput<Given>, Result>
    : Pick<Given, keyof Given & ("description" | "inputSchema" | "contextSchema")> & {
        execute(...inputs: Inputs<Given>): Promise<Result>;
      };
type GuardedTools<Tools extends ToolSet> = {
  [Name in keyof Tools]: Name extends WebToolName
    ? Tools[Name]
    : Guarded<Tools[Name], ToolResult<InferToolOutput<Tools[Name]>>>;
};

const EXAMPLE = '{ "*": { classification: "INTERNAL" } }';

/** Throws if the tool's calls or results would not pass through this process. */
function checkRunsHere(tool: Tool): void {
  // With an `execute` or without, nothing tells whether the provider runs such a tool itself.
  if (tool.type === "provider")
    throw new Error("a provider defines it, and may run it where policy cannot see. Leave it out of the set.");
  if (typeof tool.execute !== "function")
    throw new Error("it has no execute, so it runs where policy cannot see. Use session.guard where it runs.");
}

function guarded(session: Session, tool: Tool, options: GuardOptions): Tool {
  // Wrong labels must throw now, and not at the model's first call.
  session.guard(options, () => {});

  async function execute(input: object, given: ToolExecutionOptions): Promise<ToolResult<unknown>> {
    let output: unknown;
    const call = session.guard(options, async (admitted: object, { signal }) => {
      output = await finalOutput(tool, admitted, { ...given, abortSignal: signal });
      // It runs inside the gate, so that what is screened is what the model reads.
      return tool.toModelOutput
        ? readable(await tool.toModelOutput({ toolCallId: given.toolCallId, input: admitted, output }))
        : output;
    });
    const result = await call(input, { signal: given.abortSignal });
    return result.ok && tool.toModelOutput ? { ...result, data: output } : result;
  }

  // The schema describes the tool's own output, so the SDK would find that no result fits it.
  const { outputSchema: _, ...kept } = tool;
  return {
    ...kept,
    execute,
    toModelOutput: ({ output }: { output?: Partial<ToolResult<unknown>> }) =>
      // A stored conversation may hold outputs from before the tool was guarded.
      output?.callId && output.text !== undefined
        ? { type: output.ok ? "text" : "error-text", value: output.text }
        : { type: "error-text", value: "This result was withheld, since it did not pass through policy." },
  };
}

function underPolicy(session: Session, name: string, tool: Tool, labels: Map<string, Labels | undefined>): Tool {
  const owner = tool.execute && sessionOfExecute.get(tool.execute);
  if (owner !== undefined) {
    if (owner !== session.id) throw new Error("it belongs to another session, which would not share this one's taint.");
    if (labels.has(name)) throw new Error("it is one of the web tools, which the config labels. Remove its entry.");
    return tool;
  }
  checkRunsHere(tool);
  // An entry is never merged with "*", whose `acts: false` or `trusted: true` would loosen it unseen.
  const own = labels.get(labels.has(name) ? name : "*");
  if (own?.classification === undefined)
    throw new Error(`it has no classification. Give one in its own entry, or for all tools without one: ${EXAMPLE}.`);
  if ("name" in own) throw new Error("its labels have a name, but a tool is known by its key in the set.");
  return guarded(session, tool, { ...structuredClone(own), name });
}

/**
 * Puts each tool of a set under the session's policy. `labels` has an entry for each tool by its name, and `"*"` stands
 * for every tool that has none. The tools of `aiSdkTools` stay as they are. A step's `output` is the whole result, and
 * the model reads only its `text`. Throws a TypeError at once if a tool cannot be guarded or its labels are wrong.
 */
export function guardTools<Tools extends ToolSet>(
  session: Session,
  tools: Tools,
  labels: NoInfer<LabelsByName<Tools>>,
): GuardedTools<Tools> {
  const byName = new Map<string, Labels | undefined>(Object.entries(labels ?? {}));
  const stray = [...byName.keys()].find((name) => name !== "*" && !Object.hasOwn(tools, name));
  if (stray !== undefined) {
    const known = Object.keys(tools).join(", ");
    throw new TypeError(`guardTools has labels for "${stray}", but the tools are ${known}. For all, write ${EXAMPLE}.`);
  }
  const entries = Object.entries(tools).map(([name, tool]) => {
    try {
      return [name, underPolicy(session, name, tool as Tool, byName)];
    } catch (cause) {
      throw new TypeError(`guardTools cannot guard "${name}": ${messageOf(cause)}`, { cause });
    }
  });
  return Object.fromEntries(entries);
}
