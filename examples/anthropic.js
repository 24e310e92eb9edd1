// ANTHROPIC_API_KEY=… MODEL=… node examples/anthropic.js "a question"
import Anthropic from "@anthropic-ai/sdk";
import { createWebTools, instructions, loadConfig } from "triggerfish-web";

const anthropic = new Anthropic({ baseURL: process.env.ANTHROPIC_BASE_URL });
const web = await createWebTools({ config: await loadConfig() });
const session = await web.createSession();

const tools = session.toolDefinitions.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema }));
const request = { model: process.env.MODEL, max_tokens: 4096, system: instructions, tools };
const messages = [{ role: "user", content: process.argv[2] }];

let text = "";
for (let stepsLeft = 10; stepsLeft > 0; stepsLeft--) {
  const tool_choice = { type: stepsLeft > 1 ? "auto" : "none" };
  const { content } = await anthropic.messages.create({ ...request, messages, tool_choice });
  text = content.map((block) => block.text ?? "").join("");
  const calls = content.filter(({ type }) => type === "tool_use");
  if (calls.length === 0) break;
  const results = calls.map(async ({ id, name, input }) => {
    const result = await session.call(name, input);
    const { mediaType: media_type, base64: data } = result.data?.image ?? {};
    const image = data && { type: "image", source: { type: "base64", media_type, data } };
    const content = image ? [{ type: "text", text: result.text }, image] : result.text;
    return { type: "tool_result", tool_use_id: id, content, is_error: !result.ok };
  });
  messages.push({ role: "assistant", content }, { role: "user", content: await Promise.all(results) });
}

console.log(text);
console.log(JSON.stringify(await session.checkCitations(text)));
await web.close();
