import type { CommonOptions } from "./context.js";

export async function doctor(_options: CommonOptions): Promise<number> {
  throw new Error("doctor is not built yet.");
}
