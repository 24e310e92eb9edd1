import type { CommonOptions } from "./context.js";

export async function mcp(_options: CommonOptions): Promise<number> {
  throw new Error("mcp is not built yet.");
}
