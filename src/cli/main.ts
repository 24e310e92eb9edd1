#!/usr/bin/env node
import { CommanderError } from "commander";
import { codeOf, messageOf } from "../core/errors.js";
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

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? process.exitCode : report(error)));
process.stderr.on("error", () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
