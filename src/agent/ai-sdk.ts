// Only types come from the SDK, so these tools work with whichever copy of it the user has.
import type { Schema, Tool } from "ai";
import type { FetchArguments, FetchData, SearchArguments, SearchData, ToolResult } from "../runtime/exports.js";
import type { Session } from "../runtime/session.js";
import { sessionOfExecute } from "./own-tools.js";

export { guardTools } from "./guard-tools.js";

type WebToolSet = {
  web_search: Tool<SearchArguments, ToolResult<SearchData>>;
  web_fetch: Tool<FetchArguments, ToolResult<FetchData>>;
};

/**
 * What the SDK's `jsonSchema` makes, which every copy knows by a shared symbol. With no validator, bad arguments reach
 * the session, which audits them and says what to mend.
 */
function uncheckedSchema(jsonSchema: object): Schema {
  return { [Symbol.for("vercel.ai.schema")]: true, jsonSchema, validate: undefined } as unknown as Schema;
}

/**
 * A session's two tools, for the `tools` of `generateText`, `streamText` or an agent. A step's `output` is the whole
 * result, and the model reads its `text`, and is shown a fetched image.
 */
export function aiSdkTools(session: Session): WebToolSet {
  const tools = session.toolDefinitions.map(({ name, description, inputSchema }) => {
    const tool: Tool<unknown, ToolResult<SearchData | FetchData>> = {
      description,
      inputSchema: uncheckedSchema(structuredClone(inputSchema)),
      // Some APIs are strict unless told otherwise, and then make a model fill in every optional parameter.
      strict: false,
      execute: (input, { abortSignal }) => session.call(name, input, { signal: abortSignal }),
      toModelOutput: ({ output: { ok, text, data } }) => {
        const image = data && "image" in data ? data.image : undefined;
        if (!image) return { type: ok ? "text" : "error-text", value: text };
        const shown = { type: "image-data" as const, data: image.base64, mediaType: image.mediaType };
        return { type: "content", value: [{ type: "text", text }, shown] };
      },
    };
    sessionOfExecute.set(tool.execute, session.id);
    return [name, tool];
  });
  return Object.fromEntries(tools) as WebToolSet;
}
