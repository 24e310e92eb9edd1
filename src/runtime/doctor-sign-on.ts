import type { Profile } from "../config/profile.js";
import { messageOf } from "../core/errors.js";
import { oneLine } from "../core/text.js";
import type { Finding } from "./doctor-network.js";
import { outfitFor } from "./outfit.js";

/** Undefined if the config names no identity provider. */
export async function checkSignOn(profile: Profile): Promise<Finding | undefined> {
  const { oidc } = profile.callers;
  if (!oidc) return undefined;
  const outfit = outfitFor(profile, {});
  try {
    const { keys } = await (await import("./issuer-keys.js")).fetchKeys(oidc.issuer, outfit);
    return { status: "ok", detail: `${oidc.issuer} publishes ${keys.length} ${keys.length === 1 ? "key" : "keys"}.` };
  } catch (error) {
    const why = oneLine(profile.policy.secrets.scrub(messageOf(error)), 300);
    const remedy = "Set web.server.oidc.issuer to the iss of the provider's tokens, and check that it can be reached.";
    return { status: "failed", detail: `The keys of ${oidc.issuer} cannot be read: ${why}`, remedy };
  } finally {
    await outfit.client.close();
  }
}
