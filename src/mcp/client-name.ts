const MAX_CHARS = 200;

/** From MCP's `clientInfo`, as a client wrote it. */
export function clientName(info: unknown): string | undefined {
  const { name, version } = Object(info) as Record<string, unknown>;
  if (typeof name !== "string" || name === "") return undefined;
  return (typeof version === "string" && version ? `${name}/${version}` : name).slice(0, MAX_CHARS);
}
