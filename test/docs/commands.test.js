import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { PAGES, pageWith, parsePage, ROOT } from "./pages.js";

const TOKEN = /#.*|\d?[<>]+&? *[^\s;|&)]+|[\n;|&()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|[^\s;|&()<>'"])+/g;
const BEFORE_A_COMMAND = /^(?:\w+=.*|exec|sudo|env|npx|bunx|if|then|do|while|until|!)$/;
/** What the reader or the shell fills in, such as `POSITION` or `$SESSION`. */
const PLACEHOLDER = /\$|^[A-Z_]+$/;
const PATH_IN_REPOSITORY = /^(?:bench|examples|scripts|src|test|training)\/[a-z\d./-]*$/;
const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** The words of each simple command of a script, without comments, redirections and quotes. */
function splitScript(script) {
  const commands = [[]];
  for (const token of script.replaceAll("\\\n", " ").match(TOKEN) ?? []) {
    if (/^[\n;|&()]$/.test(token)) commands.push([]);
    else if (!/^(?:#|\d?[<>])/.test(token))
      commands.at(-1).push(token.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"/g, "$1$2"));
  }
  return commands;
}

/** The arguments that a simple command gives to ours, as a list of none or one. */
function ourArguments(words) {
  const [program, ...args] = words.slice(words.findIndex((word) => !BEFORE_A_COMMAND.test(word)));
  const handedOn = args.includes("--") ? args.slice(args.indexOf("--") + 1) : [];
  if (program === "triggerfish-web") return [args];
  if (program === "npm" && args[0] === "start") return handedOn.length > 0 ? [handedOn] : [];
  return handedOn.length > 0 ? ourArguments(handedOn) : [];
}

/** An MCP client's settings name a `command` and its `args`. */
function commandsInJson(source) {
  const commands = [];
  JSON.parse(source, (_key, value) => {
    if (typeof value?.command === "string") commands.push([value.command, ...(value.args ?? [])]);
    return value;
  });
  return commands;
}

function commandsIn({ type, lang, value }) {
  // In a sentence, brackets mark what is optional.
  if (type === "inlineCode") return /[[…]/.test(value) ? [] : splitScript(value);
  if (lang === "console") return splitScript((value.match(/(?<=^\$ )(?:.*\\\n)*.*/gm) ?? []).join("\n"));
  if (lang === "json") return commandsInJson(value);
  return lang === "sh" ? splitScript(value) : [];
}

/** Leaves the real parser, with nothing to run or print. */
function disarm(command) {
  command.configureOutput({ writeOut() {}, writeErr() {} });
  // A command that only groups others has no action, and must go on refusing a name that is not among them.
  if (command._actionHandler) command.action(() => {});
  for (const input of [...command.options, ...command.registeredArguments]) {
    const parse = input.parseArg;
    if (parse) input.argParser((text, before) => (PLACEHOLDER.test(text) ? text : parse(text, before)));
  }
  command.commands.forEach(disarm);
  return command;
}

function faultOf(args, { isMention }) {
  try {
    disarm(createProgram()).parse(args, { from: "user" });
  } catch ({ code, exitCode, message }) {
    const isIncomplete = /^commander\.(?:help|missingArgument|optionMissingArgument)$/.test(code);
    if (exitCode !== 0 && !(isMention && isIncomplete)) return message;
  }
}

/** The files and npm scripts that a simple command names, and that the repository lacks. */
function missingFrom(words) {
  const [program, verb, script] = words.filter((word) => !word.startsWith("-"));
  const files = words.filter((word) => PATH_IN_REPOSITORY.test(word) && !existsSync(join(ROOT, word)));
  return program === "npm" && verb === "run" && script && !(script in scripts) ? [script, ...files] : files;
}

const faultsOf = ({ nodes }) =>
  nodes.flatMap((node) =>
    commandsIn(node).flatMap((words) =>
      [
        ...ourArguments(words).map((args) => faultOf(args, { isMention: node.type === "inlineCode" })),
        ...missingFrom(words).map((name) => `there is no ${name}`),
      ].flatMap((fault) => (fault ? [`${node.place}: ${words.join(" ")}: ${fault}`] : [])),
    ),
  );

test("each command line suits the command's parser, and names only files and scripts that exist", () => {
  expect(PAGES.flatMap(faultsOf)).toEqual([]);
});

test("each block names its language, by which the checks find it", () => {
  const unnamed = ({ nodes }) => nodes.filter(({ type, lang }) => type === "code" && !lang).map(({ place }) => place);
  expect(PAGES.flatMap(unnamed)).toEqual([]);
  expect(unnamed(pageWith("", "triggerfish-web fecth"))).toEqual(["docs/sample.md:1"]);
});

test.each([
  ["sh", "triggerfish-web fecth URL", /unknown command 'fecth'/],
  ["sh", "triggerfish-web session rise work INTERNAL", /unknown command 'rise'/],
  ["sh", "triggerfish-web fetch # URL", /missing required argument/],
  ["sh", "npm ci && npm start -s -- search 'a; b' --reed 5", /unknown option '--reed'/],
  ["bash", 'echo "a" |\n  A=$(date -u) triggerfish-web audit \\\n  --since "$DAY" --tail > log', /option '--tail'/],
  ["sh", "claude mcp add web -- triggerfish-web mcp --stdio", /unknown option '--stdio'/],
  ["sh", "npm run -s biuld && node bench/find.js CORPUS_DIR", /there is no biuld/],
  ["sh", "scripts/sealed-net node bench/none.js", /there is no bench\/none.js/],
  ["console", "$ triggerfish-web audit --verdict good\nTIME", /'good' is invalid/],
  ["json", '{ "web": { "command": "triggerfish-web", "args": ["serve"] } }', /unknown command 'serve'/],
])("the check finds the fault in the %s block %j", (language, code, fault) => {
  expect(faultsOf(pageWith(language, code))).toEqual([expect.stringMatching(fault)]);
});

test("a sentence may leave out a command's arguments, but not misname a flag", () => {
  const page = parsePage("a.md", "Run `triggerfish-web session raise` or `triggerfish-web doctor --all`.");
  expect(faultsOf(page)).toEqual([expect.stringMatching(/unknown option '--all'/)]);
});
