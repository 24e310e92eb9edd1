import type { Level } from "../policy/levels.js";

/** The shape of `triggerfish.yaml`. Every key is described in docs/configuration.md; other sections are ignored. */
export interface Config {
  web?: {
    search?: {
      provider?: "brave" | "searxng" | "cloud";
      api_key?: string;
      endpoint?: string;
      max_results?: number;
      safe_search?: "off" | "moderate" | "strict";
      rate_limit?: number;
      clearance?: Level;
      country?: string;
      language?: string;
    };
    fetch?: {
      enabled?: boolean;
      default_mode?: "readability" | "raw" | "rendered";
      timeout?: number;
      max_content_length?: number;
      max_bytes?: number;
      rate_limit?: number;
      respect_robots?: boolean;
      user_agent?: string;
      proxy?: string;
      dns_servers?: string[];
      browser?: string;
      known_urls_only?: boolean;
    };
    domains?: {
      allowlist?: string[];
      denylist?: string[];
      classifications?: { pattern: string; classification: Level; clearance?: Level }[];
      headers?: { pattern: string; headers: Record<string, string>; allow_http?: boolean }[];
    };
    store?: string;
    ask?: { endpoint?: string; model?: string; api_key?: string; clearance?: Level };
    server?: { tokens?: { name: string; token: string; level?: Level }[] };
  };
  policy?: {
    default_action?: "ALLOW" | "BLOCK" | "DENY" | "REQUIRE_APPROVAL";
    mode?: "enforce" | "report";
    /** See docs/policy.md. */
    rules?: Record<string, unknown>[];
  };
  /** Tools whose calls need approval unless a rule decides them. */
  tool_approval?: string[];
}
