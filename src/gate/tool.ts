import type { ToolShape } from "../config/conditions.js";
import type { Profile } from "../config/profile.js";
import type { ErrorCode } from "../core/errors.js";
import type { Labelled, Level } from "../core/labels.js";
import type { ToolParameters } from "../policy/rules.js";
import type { Outcome, PageSeen } from "../store/store.js";
import type { ToolName } from "./callbacks.js";
import type { Gate } from "./gate.js";

type ParameterSchema = {
  type: "string" | "integer" | "array";
  description: string;
  enum?: string[];
  items?: { type: "string" };
};

export interface ToolDefinition {
  name: ToolName;
  description: string;
  /** JSON Schema. */
  inputSchema: {
    type: "object";
    properties: Record<string, ParameterSchema>;
    required: string[];
    additionalProperties: false;
  };
}

/** All that a call needs of a tool. `Resources` is what the tool needs besides the gate. */
export interface Runnable<Resources, Parameters extends ToolParameters = ToolParameters, Data = unknown> {
  readonly name: string;
  /** Left out, it is `web.fetch.timeout`. */
  readonly timeoutMs?: number;
  /** It changes or sends something, so a call that may have reached it is never said to be worth repeating. */
  readonly acts?: boolean;
  /** Set if arguments are sent as typed. The audit log then does not mask `user:password@` in them. */
  readonly sendsArgumentsAsWritten?: boolean;
  /** Throws `invalid_arguments`. */
  parse(written: unknown, profile: Profile): Parameters;
  run(parameters: Parameters, gate: Gate, resources: Resources): Promise<Labelled<Answer<Data>>>;
}

/** One of our own tools. */
export interface Tool<Resources, Parameters extends ToolParameters = ToolParameters, Data = unknown>
  extends Runnable<Resources, Parameters, Data>,
    ToolShape {
  readonly name: ToolName;
  /** Shown in an MCP client's list of tools. */
  readonly title: string;
  /** The verb of a progress line, such as "Reading". The first parameter follows it. */
  readonly activity: string;
  /** As a profile offers the tool, or with the defaults. */
  definition(profile?: Profile): ToolDefinition;
}

/** What a tool hands back. The session keeps `sources` and `marks` when the call is committed. */
export interface Answer<Data> extends Pick<Outcome, "sources" | "marks"> {
  readonly data: Data;
  readonly text: string;
  readonly pages?: readonly PageSeen[];
  /** What `web.audit.keep_pages` keeps of `text`. It never has a search result in it. */
  readonly pageText?: string;
}

export interface ToolFailure {
  code: ErrorCode;
  message: string;
  /** Whether the same call may succeed later. */
  retryable: boolean;
  /** The guard, rule or hook that refused the call. Only refusals have one. */
  rule?: string;
}

export type ToolResult<Data> = {
  /** What the model reads. */
  text: string;
  /** Finds the call in the audit log. */
  callId: string;
  /** The session's taint after this call. */
  taint: Level;
  /** Whether the session has been given untrusted text, by this call or an earlier one. */
  exposed: boolean;
} & ({ ok: true; data: Data; error?: undefined } | { ok: false; error: ToolFailure; data?: undefined });
