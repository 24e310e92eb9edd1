import type { Policy } from "../../policy/policy.js";
import type { ProviderSettings } from "../../search/provider.js";
import type { callerSettings } from "../callers.js";
import type { ToolShape } from "../conditions.js";
import type { DenylistFile } from "../denylist-files.js";
import type { ValidConfig } from "../validate.js";
import type { ParameterValues } from "./samples.js";

/** A valid config, in each of the forms that the search for slips needs. */
export interface Subject extends ValidConfig {
  /** Before validation, which drops empty keys. It also knows its lines. */
  readonly written: unknown;
  readonly policy: Policy;
  /** With their references resolved. */
  readonly callers: Awaited<ReturnType<typeof callerSettings>>;
  readonly lists: readonly DenylistFile[];
  readonly providers: readonly ProviderSettings[];
  readonly tools: readonly ToolShape[];
  readonly values: ParameterValues;
  /** The gateway will serve some of its MCP servers. */
  readonly hasServers: boolean;
}
