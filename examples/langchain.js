// OPENAI_API_KEY=… MODEL=… node examples/langchain.js "a question"
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { createWebTools, instructions, loadConfig } from "triggerfish-web";

const model = new ChatOpenAI({ model: process.env.MODEL, configuration: { baseURL: process.env.OPENAI_BASE_URL } });
const web = await createWebTools({ config: await loadConfig() });
const session = await web.createSession();

const tools = session.toolDefinitions.map(({ name, description, inputSchema }) =>
  tool(async (args, { signal }) => (await session.call(name, args, { signal })).text, {
    name,
    description,
    // LangChain writes its own notes into a schema, so it gets a copy.
    schema: structuredClone(inputSchema),
  }),
);
const agent = createAgent({ model, tools, systemPrompt: instructions });
const { messages } = await agent.invoke({ messages: [{ role: "user", content: process.argv[2] }] });
const { text } = messages.at(-1);

console.log(text);
console.log(JSON.stringify(await session.checkCitations(text)));
await web.close();
