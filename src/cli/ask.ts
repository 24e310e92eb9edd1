import { flagUnread, withBareUrls } from "../agent/answer.js";
import { clearanceHooks } from "../agent/clearance.js";
import type { Findings, Researcher } from "../agent/research.js";
import { defaultStorePath } from "../config/files.js";
import { resolveSettings, type Settings } from "../config/settings.js";
import { messageOf, ToolError } from "../errors.js";
import type { Secrets } from "../policy/secrets.js";
import { recordOf } from "../search/endpoint.js";
import type { Session } from "../session.js";
import { openStore } from "../store/open.js";
import { oneLine } from "../text.js";
import type { Approver } from "../tools/approval.js";
import { Gateway } from "../tools/gateway.js";
import { type CommonOptions, sessionFor } from "./context.js";
import { EXIT, note, print, printJson, UsageError } from "./output.js";
import { readConfig } from "./read-config.js";
import { terminalControls } from "./terminal.js";

const EXAMPLE = `web:
  ask:
    endpoint: http://localhost:11434/v1   # any OpenAI-compatible API; this is Ollama's
    model: qwen3                          # one that can call tools
    # api_key: env:OPENAI_API_KEY         # if the endpoint wants one`;

const CUT_SHORT = {
  steps: "The model reached the limit of steps, and answered from what it had read.",
  length: "The answer is cut off: the model reached its limit of tokens.",
};

function modelIn({ ask: { endpoint, model, ...rest } }: Settings): Researcher["model"] {
  if (endpoint && model) return { endpoint, model, ...rest };
  const missing = [!endpoint && "web.ask.endpoint", !model && "web.ask.model"].filter(Boolean).join(" and ");
  throw new UsageError(
    `ask needs a model. Set ${missing} in the config (triggerfish-web init writes one):\n\n${EXAMPLE}`,
  );
}

/** The session, telling stderr what it does and asking the person at the terminal for approvals. */
function withProgress(session: Session, secrets: Secrets, approve: Approver | undefined): Session {
  const safe = (text: string): string => oneLine(secrets.scrub(oneLine(text)), 400);
  return {
    ...session,
    async call(tool, args, options) {
      const [doing, subject] =
        tool === "web_search" ? ["Searching", recordOf(args).query] : ["Reading", recordOf(args).url];
      if (typeof subject === "string") note(`${doing}: ${safe(subject)}`);
      const result = await session.call(tool, args, { ...options, approve });
      const { error } = result;
      if (error && error.code !== "cancelled") {
        const said = safe(error.message.split("\n", 1).join(""));
        note(error.rule ? said : `Failed (${error.code}): ${said}`, "yellow");
      }
      return result;
    },
  };
}

async function show({ text, cutShortBy }: Findings, session: Session, options: CommonOptions): Promise<void> {
  const bare = withBareUrls(text);
  const citations = await session.checkCitations(bare);
  const answer = flagUnread(bare, citations);
  const { level: taint } = await session.taint();
  if (cutShortBy) note(CUT_SHORT[cutShortBy], "yellow");
  if (options.json) return printJson({ ok: true, answer, sources: await session.sources(), citations, taint });
  await print(answer);
  if (citations.read.length === 0) note("The answer cites no page that was read.", "yellow");
  if (taint !== "PUBLIC") note(`The session is ${taint}: mind where you paste the answer.`, "yellow");
}

async function fail(thrown: unknown, { signal, secrets }: Researcher, options: CommonOptions): Promise<number> {
  const { code, rule } = thrown instanceof ToolError ? thrown : { code: "ask_failed", rule: undefined };
  const error = signal.aborted
    ? { code: "cancelled", message: "Cancelled." }
    : { code, message: secrets.scrub(messageOf(thrown)), rule };
  if (options.json) await printJson({ ok: false, error });
  else note(signal.aborted ? error.message : `Error: ${error.message}`, "red");
  if (signal.aborted) return EXIT.interrupted;
  return rule ? EXIT.blocked : EXIT.failed;
}

export async function ask(question: string, options: CommonOptions): Promise<number> {
  if (!question.trim()) throw new UsageError("The question is empty.");
  const settings = await resolveSettings(await readConfig(options));
  const model = modelIn(settings);
  const { secrets } = settings.policy;
  const { signal, approve } = terminalControls();
  const { research } = await import("../agent/research.js");
  // The SDK would print its warnings to stdout, among the answer.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const store = await openStore(settings.store ?? defaultStorePath());
  const gateway = new Gateway(settings, store, { hooks: clearanceHooks(model.clearance) });
  const session = withProgress(sessionFor(gateway, options), secrets, approve);
  const researcher = { session, model, client: gateway.client, secrets, signal };
  try {
    await show(await research(question, researcher), session, options);
    return EXIT.done;
  } catch (error) {
    return await fail(error, researcher, options);
  } finally {
    await gateway.close();
  }
}
