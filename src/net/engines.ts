/**
 * The first release of each whose `node:http` sends a request over the socket that it is given. Before it, Bun opens a
 * connection of its own, to an address that nobody has checked, and on Deno every request fails.
 */
const OLDEST = { Bun: "1.4.0", Deno: "2.7.13" };

/** Throws on a JavaScript runtime where a connection cannot be held to the checked address. */
export function checkEngine(versions: NodeJS.Dict<string> = process.versions): void {
  for (const [name, oldest] of Object.entries(OLDEST)) {
    const version = versions[name.toLowerCase()];
    if (version === undefined || !isOlder(version, oldest)) continue;
    throw new Error(
      `triggerfish-web needs ${name} ${oldest} or later: on ${version} a request cannot be held to the address that was checked.`,
    );
  }
}

function isOlder(version: string, other: string): boolean {
  return version.localeCompare(other, "en", { numeric: true }) < 0;
}
