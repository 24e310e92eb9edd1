import type { ReloadListener } from "../runtime/reloader.js";
import { type Admission, checkTokens } from "./http-admission.js";
import type { Log } from "./http-calls.js";
import type { Metrics } from "./metrics.js";

const NOBODY = "The config has neither tokens nor oidc any more, so every request is refused.";

/** What the HTTP server does about a reload. */
export function reloadListener(admission: Admission, metrics: Metrics, log: Log): ReloadListener {
  return {
    vet: checkTokens,
    applied(profile, warnings) {
      admission.note(profile);
      metrics.countReload("applied");
      log("info", "reloaded", { policyHash: profile.policy.hash });
      for (const warning of warnings) log("warn", "warning", warning);
      if (admission.refusesEveryone(profile)) log("warn", "warning", { message: NOBODY });
    },
    refused(message, kept) {
      metrics.countReload("refused");
      log("error", "reload_refused", { message, policyHash: kept.policy.hash });
    },
  };
}
