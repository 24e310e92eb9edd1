import * as z from "zod";
import { LEVELS } from "../core/labels.js";
import { flag, isSettableHeader, listOf, oneOf, section, text, wholeNumber } from "./fields.js";

const SECRET = "A value may be env:NAME, file:PATH, secret:KEY or keychain:KEY.";
const PROTOCOL_HEADERS = /^(?:content-type|last-event-id|mcp-.*)$/i;

/** Passed on as it is, so it may be empty or end in a space. YAML reads `8080` and `true` as other things than text. */
const word = z.preprocess(
  (value) => (typeof value === "number" || typeof value === "boolean" ? String(value) : value),
  z.string({ error: "must be text; put it in quotes" }).refine((value) => !value.includes("\0"), "holds a NUL"),
);

function namedValues(what: string, isName: (name: string) => boolean) {
  return z.record(z.string(), word, { error: "must be a map of names and values" }).superRefine((map, context) => {
    for (const name of Object.keys(map)) {
      if (!isName(name)) context.addIssue({ code: "custom", path: [name], message: `is not ${what} that can be set` });
    }
  });
}

const level = oneOf(LEVELS);
const labels = {
  classification: level.optional().describe("The level of what a tool returns. A server without one is not started."),
  clearance: level.optional().describe("The highest taint at which a tool may be called. Default: its classification."),
  trusted: flag().optional().describe("Results hold no third party's text, and do not expose. Default: false."),
  acts: flag().optional().describe("A tool changes or sends something. Default: true."),
  targets: listOf(text()).optional().describe("Every argument that chooses whom or what a tool acts on."),
  root: text().optional().describe("A folder. A target inside it is also named by its part below it."),
};

const toolEntry = section({
  match: listOf(text(undefined, "a tool's name, a glob or a list of them"))
    .refine((globs) => globs.length > 0, "is empty, so it would match no tool")
    .describe("Globs over the server's own names for its tools."),
  enabled: flag().optional().describe("Default: true."),
  ...labels,
});

const serverShape = {
  command: text().optional().describe("A program on the PATH, or its path. It speaks MCP on stdio."),
  args: listOf(word).optional().describe(SECRET),
  env: namedValues("a variable", (name) => /^[^=\0]+$/.test(name))
    .optional()
    .describe(`With PATH, the program's whole environment. ${SECRET}`),
  cwd: text().optional().describe("The program's working directory. Default: the config file's folder."),
  url: text().optional().describe(`A Streamable HTTP endpoint. ${SECRET}`),
  headers: namedValues("a header", (name) => isSettableHeader(name) && !PROTOCOL_HEADERS.test(name))
    .optional()
    .describe(SECRET),
  enabled: flag().optional().describe("Default: true."),
  timeout: wholeNumber(1, 2 ** 31 - 1)
    .optional()
    .describe("Milliseconds for one call. Default: web.fetch.timeout."),
  ...labels,
  tools: listOf(toolEntry).optional().describe("Labels for some of the tools. The first match counts."),
  groups: listOf(text()).optional().describe("Only callers in one of these groups may use its tools."),
};

export const SERVER_KEYS = Object.keys(serverShape);

const serverEntry = section(serverShape, { shared: true });
const servers = z
  .record(z.string(), serverEntry.nullable(), { error: "must be a map of server names and their settings" })
  .describe("MCP servers whose tools `mcp --gateway` serves.");

export type ServerEntry = z.output<typeof serverEntry>;
export type WrittenLabels = Pick<ServerEntry, keyof typeof labels>;

/** The two top-level keys that hold servers. They are checked only for the gateway, and must not fail another start. */
export const serverSections = {
  mcp: section({ servers: servers.optional() }, { shared: true }).optional(),
  mcp_servers: servers.optional(),
};
