// The functions that a host program may give us, and what they are told.
import type { Level } from "../core/labels.js";
import type { Omissions } from "../extract/document.js";
import type { Caller } from "../policy/caller.js";
import type { HookName } from "../policy/rules.js";

/** For the public types only. Code finds a tool in the table of tools. */
export type ToolName = "web_search" | "web_fetch";

/** What PRE_TOOL_CALL is told, before a search, each hop of a fetch, and a guarded tool's call. */
export interface HookCall {
  /** One of ours, or a guarded tool's name. */
  tool: ToolName | (string & {});
  sessionId: string;
  callId: string;
  /** The call's arguments, validated and with their defaults. */
  // biome-ignore lint/suspicious/noExplicitAny: each tool has its own, and a hook must be able to read them
  arguments: Readonly<Record<string, any>>;
  /** The session's taint when the call began. */
  taint: Level;
  /** Whether the session had been given untrusted text by then. */
  exposed: boolean;
  /** The destination's level. */
  classification: Level;
  /** Set if the session has one. Its `maxLevel` is the ceiling that counts, its groups' included. */
  caller?: Caller;
  /** This hop's URL, for a fetch. */
  url?: string;
  /** Its host in lower case and punycode, with no trailing dot. */
  domain?: string;
  query?: string;
}

export interface FetchedImage {
  /** By its bytes: image/png, image/jpeg, image/gif or image/webp. */
  mediaType: string;
  base64: string;
}

/** What POST_TOOL_RESPONSE is told. `url` is the final one, and `classification` the highest of the chain. */
export interface HookResponse extends HookCall, Omissions {
  title: string;
  /**
   * The whole document, the body of an HTTP error, or the search results, after the redactions of rules. In mode
   * "links", the list and then the page's text as mode "full" gives it.
   */
  content: string;
  /** Only under `web.fetch.images: true`. `content` is then empty, and a redaction does nothing to the image. */
  image?: FetchedImage;
  /** The HTTP status, for a fetch. */
  status?: number;
}

export type CallVerdict = { action: "ALLOW" } | { action: "BLOCK"; reason?: string };

/** A `classification` can raise the response's level, never lower it. */
type ResponseVerdict =
  | { action: "BLOCK"; reason?: string }
  | { action?: "ALLOW"; classification?: Level }
  | { action: "REDACT"; pattern: string | RegExp | (string | RegExp)[]; replacement?: string; classification?: Level };

// biome-ignore lint/suspicious/noConfusingVoidType: a hook with no return statement must fit
type OrNothing<Verdict> = Verdict | void;
export type Hook<Input, Verdict> = (
  input: Input,
  options: { signal: AbortSignal },
) => OrNothing<Verdict> | Promise<OrNothing<Verdict>>;

/** Returning nothing allows. A hook that throws, takes over five seconds or returns anything else blocks the call. */
export interface Hooks {
  PRE_TOOL_CALL?: Hook<HookCall, CallVerdict>;
  POST_TOOL_RESPONSE?: Hook<HookResponse, ResponseVerdict>;
}

export interface ApprovalRequest extends HookCall {
  /** PRE_TOOL_CALL asks whether to send; POST_TOOL_RESPONSE asks whether to show what came back. */
  hook: HookName;
  rule: string;
  reason?: string;
  /** What exposed the session, such as "read https://example.org/page". */
  exposure?: string;
  /** Set if a yes also covers this host, or this tool with the same targets, for the rest of the session. */
  remember?: "session";
}

/** Only `true` approves, and only that one call unless the request has `remember`. The signal aborts when the answer is no longer wanted. */
export type Approver = (request: ApprovalRequest, options: { signal: AbortSignal }) => boolean | Promise<boolean>;
