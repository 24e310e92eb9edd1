import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, messageOf } from "../core/errors.js";
import { installedFile } from "../core/installation.js";
import { defaultConfigPath, findConfig } from "../runtime/exports.js";
import type { CommonOptions } from "./context.js";
import { EXIT, print, printJson } from "./output.js";

const TEMPLATE = `
# Every key is optional. Try a change with "triggerfish-web check URL" and "triggerfish-web doctor".
web:
  search:
    provider: brave             # or tavily, exa, or searxng with an endpoint
    # api_key: env:BRAVE_API_KEY  # the key itself, env:NAME, file:PATH or secret:KEY (the OS keychain)
    # endpoint: http://localhost:8888
    max_results: 5
    safe_search: moderate       # off, moderate or strict
    clearance: PUBLIC           # the highest taint at which a session may still search
    # Tried in turn when the provider before fails. Each has its own api_key and clearance.
    # fallback: [{ provider: searxng, endpoint: "http://localhost:8888" }]

  fetch:
    default_mode: readability   # or full, or raw
    timeout: 30000              # milliseconds for a whole call
    max_content_length: 20000   # characters in one answer
    # browser: auto             # turns on mode: rendered, with this machine's Chromium or Chrome
    # images: false             # never pass a fetched image to the model
    # known_urls_only: true     # fetch only URLs met in search results or pages

  domains:
    # When it has entries, only these hosts are fetched. "*.example.com" covers example.com too.
    # allowlist: ["*.example.com"]
    denylist:
      # - "*.tracker.example"
    # Reading a host raises the session to its level: PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED.
    # From then on the session can send nothing to a lower one.
    classifications:
      # - { pattern: "wiki.example.com", classification: CONFIDENTIAL }

  # store: ~/state/web.db       # or postgres://user@host/database

policy:
  mode: enforce                 # report records what rules would do, without doing it
  rules:
    # - id: no-admin-pages
    #   hook: PRE_TOOL_CALL
    #   conditions:
    #     - url: "*/admin*"
    #   action: BLOCK
    #   reason: admin pages are not for agents

# "triggerfish-web mcp --gateway" serves these servers' tools under the same policy, as mcp_files_read_file and so on.
mcp_servers:
  # files:
  #   command: npx
  #   args: [-y, "@modelcontextprotocol/server-filesystem", /home/me/work]
  #   classification: CONFIDENTIAL  # the level of what it returns; a server without one is not started
  #   root: /home/me/work
  #   tools:                        # the first match counts
  #     - { match: ["read_*", "list_*", "search_*", "get_*", directory_tree], acts: false }
  #     - { match: [write_file, edit_file], targets: [path] }
`;

export async function init(options: CommonOptions): Promise<number> {
  const path = findConfig(options.config) ?? defaultConfigPath();
  const pointer = `# yaml-language-server: $schema=${installedFile("triggerfish.schema.json")}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, pointer + TEMPLATE, { flag: "wx", mode: 0o600 }).catch((error: unknown) => {
    const exists = "already exists, and is left as it is. To write another, pass --config FILE.";
    throw new Error(`${path} ${codeOf(error) === "EEXIST" ? exists : `cannot be written: ${messageOf(error)}`}`);
  });
  const use = path === findConfig() ? "" : " Use it with --config, or name it in TRIGGERFISH_CONFIG.";
  await (options.json ? printJson({ path }) : print(`Wrote ${path}.${use}`));
  return EXIT.done;
}
