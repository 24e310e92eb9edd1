import { Command, Option } from "commander";
import { LEVELS, parseLevel } from "../core/labels.js";
import { withoutControls } from "../core/text.js";
import { VERSION } from "../core/version.js";
import { compileDomainPattern, FRESHNESS, VERDICTS } from "../runtime/exports.js";
import { checkSessionId } from "../runtime/session-id.js";
import { oneOf, parsedBy, pointInTime, pruningAge, wholeNumber } from "./values.js";

const AFTER_HELP = `
Examples:
  triggerfish-web fetch https://example.com/
  triggerfish-web fetch https://nodejs.org/api/fs.html --find "mkdir recursive"
  triggerfish-web search how often to rinse a drip filter --read 5
  triggerfish-web check https://example.com/ --taint CONFIDENTIAL

Content goes to stdout and status to stderr.
Exit status: 0 done, 1 failed, 2 bad usage or config, 3 blocked by a guard or by policy.`;

const sessionName = parsedBy(checkSessionId);
const level = parsedBy(parseLevel);

/** Each command's module loads only when it runs, and resolves to the exit status. */
function runs(command: Command, run: (args: Command["processedArgs"], options: object) => Promise<number>): void {
  command.action(async () => {
    process.exitCode = await run(command.processedArgs, command.optsWithGlobals());
  });
}

function addReading(program: Command): void {
  runs(
    program
      .command("search")
      .description("search the web")
      .argument("<query...>", "what to search for")
      .option("--max-results <n>", "how many results, from 1 to 20 (default: 5)", wholeNumber)
      .option("--freshness <period>", `only results from the last ${FRESHNESS.join(", ")} (default: any)`)
      .option("--read <n>", "also read this many results, up to 8, and show their best passages", wholeNumber),
    async ([words], options) => (await import("./calls.js")).search(words.join(" "), options),
  );
  runs(
    program
      .command("fetch")
      .description("read a page, PDF, Office file, feed, text file or image")
      .argument("<url>", "a #fragment starts the reading at that section")
      .option(
        "--mode <mode>",
        "readability (the main content), raw (the whole body), rendered (in a browser), full (all the text) or links",
      )
      .option("--find <words>", "only the passages that best match these words")
      .option("--more-urls <url...>", "up to 7 more pages; with --find, passages are ranked across them all")
      .option("--follow <n>", "with --find, also read this many pages of the same site, up to 8", wholeNumber)
      .option("--start <n>", "start at this character", wholeNumber)
      .option("--max-chars <n>", "at most this many characters (default: the whole document)", wholeNumber),
    async ([url], options) => (await import("./calls.js")).fetchUrl(url, options),
  );
  runs(
    program
      .command("extract")
      .description("read a saved file, with no network")
      .argument("<file>", "a path, or - for standard input")
      .option("--url <url>", "where the file came from, for its relative links")
      .option("--content-type <type>", "its Content-Type (default: by its name and content)")
      .option("--format <format>", "markdown (default) or text", oneOf(["markdown", "text"])),
    async ([file], options) => (await import("./extract.js")).extractFile(file, options),
  );
}

function addAgents(program: Command): void {
  runs(
    program
      .command("ask")
      .description("answer a question from the web, with the model set in web.ask")
      .argument("<question...>"),
    async ([words], options) => (await import("./ask.js")).ask(words.join(" "), options),
  );
  runs(
    program
      .command("mcp")
      .description("serve the two tools over MCP, on stdio or HTTP")
      .option("--http <[host:]port>", "serve Streamable HTTP at /mcp (default host: 127.0.0.1)")
      .option("--gateway", "also serve the tools of the config's MCP servers, under the same policy"),
    async (_args, options) => (await import("./mcp.js")).mcp(options),
  );
}

function addSessions(program: Command): void {
  const session = program.command("session").description("list, show and raise sessions");
  const named = (name: string, description: string): Command =>
    session.command(name).description(description).argument("<name>", "the session", sessionName);
  runs(session.command("list").description("list the sessions and their taint"), async (_args, options) =>
    (await import("./sessions.js")).listSessions(options),
  );
  runs(named("show", "show a session's taint, and a timeline of what it read and sent"), async ([name], options) =>
    (await import("./sessions.js")).showSession(name, options),
  );
  runs(
    named("raise", "raise a session's taint; it never falls")
      .argument("<level>", LEVELS.join(", "), level)
      .argument("[reason...]", "what the session has learned"),
    async ([name, to, words], options) =>
      (await import("./sessions.js")).raiseSession(name, to, words.join(" "), options),
  );
  runs(
    named("vouch", "let a session fetch these URLs under web.fetch.known_urls_only").argument("<url...>"),
    async ([name, urls], options) => (await import("./sessions.js")).vouchFor(name, urls, options),
  );
  runs(
    named("said", "tell a session the user's own words, from standard input; they name targets for acting tools"),
    async ([name], options) => (await import("./sessions.js")).userSaid(name, options),
  );
}

function addAudit(program: Command): void {
  const prune = new Option("--prune <age>", "remove all records older than this, such as 90d; taint stays")
    .argParser(pruningAge)
    .conflicts(["since", "until", "domain", "verdict", "follow", "after", "caller"]);
  const audit = program
    .command("audit")
    .description(
      "show the audit log, oldest first; --session filters it by a name or glob, and --json prints JSON lines",
    )
    .option("--since <time>", "from this time or age, such as 2026-03-01 or 2h", pointInTime)
    .option("--until <time>", "before this time or age", pointInTime)
    .option(
      "--domain <pattern>",
      "calls with a hop to this host, such as *.example.com",
      parsedBy(compileDomainPattern),
    )
    .option("--verdict <verdict>", VERDICTS.join(", "), oneOf(VERDICTS))
    .option("-f, --follow", "keep printing calls as they end")
    .addOption(prune)
    .option("--after <position>", "only records after this position, which --json gives with each", wholeNumber)
    .option("--caller <name>", "calls by this caller, or by those that match a glob")
    .summary("show, verify or prune the audit log");
  runs(audit, async (_args, options) => (await import("./audit.js")).audit(options));
  runs(
    audit
      .command("verify")
      .description("check the log's seals with web.audit.key, and print a checkpoint")
      .option("--checkpoint <value>", "an earlier checkpoint, which the log must still reach"),
    async (_args, options) => (await import("./audit-seals.js")).verify(options),
  );
  runs(
    audit.command("reseal").description("begin a new chain under web.audit.key; earlier records are then not proved"),
    async (_args, options) => (await import("./audit-seals.js")).reseal(options),
  );
}

function addOperating(program: Command): void {
  runs(
    program
      .command("check")
      .description("show what policy would decide, sending nothing")
      .argument("[url]", "a URL to fetch")
      .option("--query <words>", "a search, in place of a URL")
      .option("--tool <name>", "a call to this tool, such as mcp_files_write_file; no server is started")
      .option("--args <json>", "the arguments of --tool (default: {})")
      .option("--taint <level>", "judge at this level (default: that of --session, or PUBLIC)", level)
      .option(
        "--caller <name>",
        "judge for this token's name, with its groups and ceiling (default: that of --session)",
      )
      .option("--group <name...>", "judge for a caller in these groups")
      .option("--exposed", "judge as if the session had been given untrusted text"),
    async ([url], options) => (await import("./check.js")).check(url, options),
  );
  addAudit(program);
  runs(program.command("init").description("write a commented config file"), async (_args, options) =>
    (await import("./init.js")).init(options),
  );
  runs(
    program
      .command("doctor")
      .description("check the config, store, key, DNS, proxy, browser and MCP set-up")
      .option("--gateway", "fail, rather than warn, if the config's MCP servers cannot be served"),
    async (_args, options) => (await import("./doctor.js")).doctor(options),
  );
}

export function createProgram(): Command {
  const program = new Command("triggerfish-web")
    .description("Web search and fetch for AI agents, under policy.")
    .version(VERSION)
    .option(
      "--config <file>",
      "the config (default: $TRIGGERFISH_CONFIG, or triggerfish.yaml in $TRIGGERFISH_DATA_DIR or ~/.triggerfish)",
    )
    .option("--session <name>", "make or continue this session (default: a new one)", sessionName)
    .option("--json", "print the result as JSON")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (message, write) => write(withoutControls(message)) })
    .showHelpAfterError("Add --help for usage.")
    .addHelpText("after", AFTER_HELP)
    .exitOverride();
  addReading(program);
  addAgents(program);
  addSessions(program);
  addOperating(program);
  return program;
}
