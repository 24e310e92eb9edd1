import type { Profile } from "../../config/profile.js";
import { ToolError } from "../../core/errors.js";
import { oneLine } from "../../core/text.js";
import { enclose } from "../boundary.js";
import { explainWarning } from "./header.js";
import type { FetchMode, Snapshot } from "./types.js";

const MAX_QUOTED_CHARS = 400;

function adviceFor(status: number): string {
  if (status === 404 || status === 410) return "There is no such page. Check the URL, or search for it.";
  if (status === 401 || status === 403) return "The site refuses access. Use another source.";
  if (status === 429) return "The site wants fewer requests. Wait before trying again.";
  return status >= 500
    ? "The site is failing. Try again later, or use another source."
    : "Check the URL, or use another source.";
}

/** The status, when to come back, and the start of what the server said, which is a page's text like any other. */
export function httpError({ status, page, url, retryAfter }: Snapshot, mode: FetchMode, profile: Profile): ToolError {
  const wait =
    retryAfter &&
    /^(?:\d{1,10}|\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT)$/.test(retryAfter) &&
    `Retry-After: ${retryAfter}`;
  const walls = page.warnings.filter(({ code }) => code.endsWith("_wall"));
  // A check for bots often comes as 503, and waiting does not lift it.
  const isWalled = !wait && walls.some(({ code }) => code === "bot_wall");
  const said = oneLine((page.content || page.title).slice(0, 8 * MAX_QUOTED_CHARS), MAX_QUOTED_CHARS);
  const lines = [
    `HTTP ${status} from ${oneLine(url, 300)}.${isWalled ? "" : ` ${adviceFor(status)}`}`,
    wait,
    // Mode "raw" would get the same status.
    ...walls.map((wall) => `Warning: ${explainWarning(wall, [mode, "raw"], profile)}`),
    said && enclose(said),
  ];
  const mayPass = status === 408 || status === 429 || (status >= 500 && status !== 501);
  return new ToolError("http_error", lines.filter(Boolean).join("\n"), { retryable: mayPass && !isWalled });
}
