import { createRequire } from "node:module";

/** The bundle has the number itself in place of this module. */
export const { version: VERSION } = createRequire(import.meta.url)("triggerfish-web/package.json") as {
  version: string;
};
