// OPENAI_API_KEY=… MODEL=… node examples/openai.js "a question"
import OpenAI from "openai";
import { createWebTools, instructions, loadConfig } from "triggerfish-web";

const openai = new OpenAI({ baseURL: process.env.OPENAI_BASE_URL });
const web = await createWebTools({ config: await loadConfig() });
const session = await web.createSession();

// A strict schema requires every parameter, so the optional ones take null. The session reads null as left out.
function strictSchema({ properties, required, ...schema }) {
  const entries = Object.entries(properties).map(([name, property]) => [
    name,
    required.includes(name) ? property : { anyOf: [property, { type: "null" }] },
  ]);
  return { ...schema, properties: Object.fromEntries(entries), required: Object.keys(properties) };
}

const tools = session.toolDefinitions.map(({ name, description, inputSchema }) => ({
  type: "function",
  function: { name, description, parameters: strictSchema(inputSchema), strict: true },
}));
const messages = [
  { role: "system", content: instructions },
  { role: "user", content: process.argv[2] },
];

let text = "";
for (let stepsLeft = 10; stepsLeft > 0; stepsLeft--) {
  const tool_choice = stepsLeft > 1 ? "auto" : "none";
  const { choices } = await openai.chat.completions.create({ model: process.env.MODEL, messages, tools, tool_choice });
  const { message } = choices[0];
  text = message.content ?? "";
  if (!message.tool_calls?.length) break;
  const results = message.tool_calls.map(async ({ id, function: call }) => {
    const result = await session.call(call.name, call.arguments);
    return { role: "tool", tool_call_id: id, content: result.text };
  });
  messages.push(message, ...(await Promise.all(results)));
}

console.log(text);
console.log(JSON.stringify(await session.checkCitations(text)));
await web.close();
