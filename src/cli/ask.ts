import type { CommonOptions } from "./context.js";

export async function ask(_question: string, _options: CommonOptions): Promise<number> {
  throw new Error("ask is not built yet.");
}
