// Writes triggerfish.schema.json from the config's own validator. Build first.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../dist/config/schema.js";

writeFileSync("triggerfish.schema.json", JSON.stringify(configJsonSchema()));
execFileSync("npx", ["biome", "format", "--write", "triggerfish.schema.json"]);
