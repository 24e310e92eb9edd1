#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, messageOf } from "../core/errors.js";
import { checkHost } from "../runtime/check-host.js";
import { ConfigError } from "../runtime/exports.js";
import { EXIT, note, UsageError } from "./output.js";
import { createProgram } from "./program.js";

function report(error: unknown): number {
  // Commander has already printed its message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  note(`Error: ${messageOf(error)}`, "red");
  const isUsage = error instanceof UsageError || error instanceof ConfigError || codeOf(error) === "invalid_arguments";
  return isUsage ? EXIT.usage : EXIT.failed;
}

let isServer = false;
let outputStatus: number | undefined;

process.stdout.on("error", (error) => {
  // A reader that has had enough, such as `head`, is no failure.
  if (codeOf(error) !== "EPIPE") outputStatus ??= report(error);
  // The MCP server stops by itself, once it has cancelled and recorded the calls that are running.
  if (!isServer) process.exit(outputStatus ?? process.exitCode);
});
process.stderr.on("error", () => {});

try {
  await createProgram()
    .hook("preAction", (_program, command) => {
      // Not every command opens a Runtime, and `doctor` sends requests without one.
      checkHost();
      isServer = command.name() === "mcp";
    })
    .parseAsync();
  if (outputStatus !== undefined) process.exitCode = outputStatus;
} catch (error) {
  process.exitCode = report(error);
}
