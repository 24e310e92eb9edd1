// `npm start` gives the tour, and `npm start -- ARGS` runs the command.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

// An install with --ignore-scripts has not built anything.
if (!existsSync(new URL("../dist/cli/main.js", import.meta.url)))
  execSync("npm run --silent build", { stdio: ["ignore", 2, 2] });

// npm moves to the package's folder, but paths were typed where the user stands.
process.chdir(process.env.INIT_CWD ?? ".");
await import(process.argv.length > 2 ? "../dist/cli/main.js" : "./tour.js");
