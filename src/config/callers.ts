// Who may call the HTTP server, and who is asked to approve their calls.
import type { Credentials } from "./credentials.js";
import type { Config } from "./schema.js";

export async function callerSettings({ web }: Config, credentials: Credentials) {
  const { tokens: written = [], oidc, groups = [] } = web?.server ?? {};
  const tokens = [];
  for (const [index, { name, token, level = "PUBLIC", groups = [], max_level: maxLevel }] of written.entries()) {
    const resolved = await credentials.key(["web", "server", "tokens", index, "token"], token);
    tokens.push({ name, token: resolved, level, groups, maxLevel });
  }
  return {
    tokens,
    oidc: oidc && {
      issuer: oidc.issuer,
      audience: oidc.audience,
      groupsClaim: oidc.groups_claim ?? "groups",
      maxLevel: oidc.max_level ?? "PUBLIC",
    },
    groups: groups.map(({ name, max_level: maxLevel }) => ({ name, maxLevel })),
  };
}

export async function approverSettings({ web }: Config, credentials: Credentials) {
  if (!web?.approver) return undefined;
  const { url, token } = web.approver;
  return {
    url: await credentials.url(["web", "approver", "url"], url),
    token: token && (await credentials.key(["web", "approver", "token"], token)),
  };
}
