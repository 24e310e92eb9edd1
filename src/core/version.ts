import { createRequire } from "node:module";

export const { version: VERSION } = createRequire(import.meta.url)("triggerfish-web/package.json") as {
  version: string;
};
