// OPENAI_BASE_URL=http://localhost:11434/v1 MODEL=… node examples/ai-sdk.js "a question"
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs } from "ai";
import { createWebTools, instructions, loadConfig } from "triggerfish-web";
import { aiSdkTools } from "triggerfish-web/ai-sdk";

const { OPENAI_BASE_URL: baseURL = "http://localhost:11434/v1", OPENAI_API_KEY: apiKey, MODEL = "" } = process.env;
const web = await createWebTools({ config: await loadConfig() });
const session = await web.createSession();

const { text } = await generateText({
  model: createOpenAICompatible({ name: "example", baseURL, apiKey })(MODEL),
  system: instructions,
  prompt: process.argv[2],
  tools: aiSdkTools(session),
  stopWhen: stepCountIs(10),
  // Optional: also audits the calls that the SDK refuses by itself, such as those with broken JSON.
  experimental_repairToolCall: ({ toolCall }) => session.call(toolCall.toolName, toolCall.input).then(() => null),
});

console.log(text);
console.log(JSON.stringify(await session.checkCitations(text)));
await web.close();
