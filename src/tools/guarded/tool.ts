// The way of a guarded tool: admit the arguments, call it, release what it returns.
import { asToolError, ToolError } from "../../core/errors.js";
import type { Labelled } from "../../core/labels.js";
import { clip } from "../../core/text.js";
import type { HookResponse } from "../../gate/callbacks.js";
import type { Gate } from "../../gate/gate.js";
import type { Inbound } from "../../gate/release.js";
import type { Answer, Runnable } from "../../gate/tool.js";
import type { ToolLabels } from "../../policy/guarded.js";
import type { ToolParameters } from "../../policy/rules.js";
import { textsIn, withTexts } from "../../policy/values.js";
import { enclose } from "../boundary.js";
import type { FetchResources } from "../fetch/types.js";
import { tellingOfHeldPages } from "../held.js";
import { readArguments } from "./arguments.js";

/** What a tool gave, or what it said when it failed. */
export interface Returned<Data> {
  /** All of it that the model may come to see, in the shapes that JSON has. */
  readonly visible: unknown;
  readonly isFailure: boolean;
  readonly image?: HookResponse["image"];
  textOf(visible: unknown): string;
  /** Given `visible` itself if policy changed nothing. */
  dataOf(visible: unknown): Data;
  /** For a result whose shape did not survive redaction. */
  dataOfText(text: string): Data;
}

export interface Guarded<Data> {
  readonly name: string;
  readonly labels: ToolLabels;
  /** Left out, it is `web.fetch.timeout`. */
  readonly timeoutMs?: number;
  /** It is called at most once for a call. What it throws holds none of the tool's text, and says if it may have acted. */
  invoke(args: ToolParameters, gate: Gate): Promise<Returned<Data>>;
}

interface Body {
  readonly visible: unknown;
  /** A match ran over several values, so all that is left is one text. */
  readonly isFlat?: boolean;
}

const MAX_FAILURE_CHARS = 1_500;

/** Once a tool that acts has been called, no failure may invite the model to call it again. */
export function afterCalling(thrown: unknown, { name, labels }: Pick<Guarded<unknown>, "name" | "labels">): ToolError {
  const error = asToolError(thrown);
  const { code, message, rule, label } = error;
  if (!labels.acts || code === "tool_failed") return error;
  const said = code === "timeout" ? "The call did not finish in time." : message;
  const warning = `${name} was called, and may have acted: find out before calling it again.`;
  return new ToolError(code, `${said} ${warning}`, { rule, label, cause: error });
}

function releaseOf<Data>(
  returned: Returned<Data>,
  { name, labels }: Guarded<Data>,
  gate: Gate,
): Promise<Labelled<Answer<Data>>> {
  const reason = `called ${name}`;
  const textOf = ({ visible, isFlat }: Body): string => (isFlat ? String(visible) : returned.textOf(visible));
  const bounded = (text: string): string => (labels.trusted ? text : enclose(text));
  const inbound: Inbound<Body> = {
    body: { visible: returned.visible },
    label: { level: labels.classification, reason, ...(!labels.trusted && { exposure: reason }) },
    reason,
    textsOf: ({ visible }) => ({ texts: textsIn(visible) }),
    withTexts: (body, { texts }) => ({ ...body, visible: withTexts(body.visible, texts) }),
    asOneText: {
      textsOf: (body) => ({ texts: [textOf(body)] }),
      withTexts: (_body, { texts: [text] }) => ({ visible: text, isFlat: true }),
    },
    summary: (body) => ({ title: "", content: textOf(body), ...(returned.image && { image: { ...returned.image } }) }),
  };
  return gate.release(inbound, (body) => {
    const text = textOf(body);
    if (returned.isFailure)
      throw new ToolError("tool_failed", `${name} failed:\n${bounded(clip(text, MAX_FAILURE_CHARS))}`);
    return { data: body.isFlat ? returned.dataOfText(text) : returned.dataOf(body.visible), text: bounded(text) };
  });
}

export function guardedTool<Data>(tool: Guarded<Data>): Runnable<FetchResources, ToolParameters, Data> {
  return {
    name: tool.name,
    timeoutMs: tool.timeoutMs,
    acts: tool.labels.acts,
    parse: readArguments,
    run: tellingOfHeldPages(async (_parameters, anyGate) => {
      const ruled = await anyGate.underOwnRules(tool.labels);
      const parameters = await ruled.admitArguments(tool.labels);
      const gate = ruled.asIf(parameters);
      gate.deadline.signal.throwIfAborted();
      // A copy, since rules on the response still read the arguments.
      const returned = await tool.invoke(structuredClone(parameters), gate);
      return releaseOf(returned, tool, gate).catch((error: unknown) => {
        throw afterCalling(error, tool);
      });
    }),
  };
}
