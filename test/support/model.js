import { json as readJson } from "node:stream/consumers";
import { json } from "./servers.js";
import { serve } from "./world.js";

export const searching = (query, more) => ({ name: "web_search", input: { query, ...more } });
export const fetching = (url, more) => ({ name: "web_fetch", input: { url, ...more } });

/** The tool results of a request in either wire format, in order. */
export function toolResults({ messages }) {
  return messages.flatMap(({ role, content }) => {
    if (role === "tool") return [content];
    return Array.isArray(content)
      ? content.filter(({ type }) => type === "tool_result").map((part) => part.content)
      : [];
  });
}

/** Every message that a run of the AI SDK made. In version 7, `response` holds only those of the last step. */
export const messagesOf = (result) => result.responseMessages ?? result.response.messages;

/** The real APIs refuse a conversation in which a call has no result. */
function unansweredCall({ messages }) {
  const parts = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const calls = [
    ...messages.flatMap(({ tool_calls }) => tool_calls ?? []),
    ...parts.filter(({ type }) => type === "tool_use"),
  ];
  const answered = [...messages, ...parts].map((item) => item.tool_call_id ?? item.tool_use_id);
  return calls.find(({ id }) => !answered.includes(id));
}

function chatCompletion({ text, calls, finish }, { model }) {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  const message = { role: "assistant", content: text ?? null, refusal: null, ...(calls.length > 0 && { tool_calls }) };
  return {
    id: `chatcmpl-${crypto.randomUUID()}`,
    object: "chat.completion",
    created: 1_760_000_000,
    model,
    choices: [{ index: 0, message, finish_reason: finish ?? (calls.length > 0 ? "tool_calls" : "stop") }],
    usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
  };
}

function anthropicMessage({ text, calls }, { model }) {
  return {
    id: `msg_${crypto.randomUUID()}`,
    type: "message",
    role: "assistant",
    model,
    content: [...(text ? [{ type: "text", text }] : []), ...calls.map((call) => ({ type: "tool_use", ...call }))],
    stop_reason: calls.length > 0 ? "tool_use" : "end_turn",
    stop_sequence: null,
    usage: { input_tokens: 10, output_tokens: 5 },
  };
}

const FORMATS = { "/v1/chat/completions": chatCompletion, "/v1/messages": anthropicMessage };

/**
 * A server that speaks OpenAI's chat completions and Anthropic's messages. It plays one turn a request, and the last
 * for ever. A turn is a text, a list of calls, `{ text, calls, finish }`, `{ http: handler }`, or a function from the
 * request's body to one of these.
 */
export async function scriptedModel(...turns) {
  const requests = [];
  const { origin } = await serve(async (request, response) => {
    const body = await readJson(request);
    const step = requests.push({ url: request.url, headers: request.headers, body });
    const format = FORMATS[request.url.split("?")[0]];
    const refuse = (status, message) => json({ error: { message } }, {}, status)(request, response);
    if (!format) return refuse(404, "Unknown request URL");
    if (unansweredCall(body)) return refuse(400, "A tool call has no result");
    const scripted = turns[Math.min(step, turns.length) - 1];
    const played = typeof scripted === "function" ? await scripted(body) : scripted;
    if (played.http) return played.http(request, response);
    const turn = typeof played === "string" ? { text: played } : Array.isArray(played) ? { calls: played } : played;
    const calls = (turn.calls ?? []).map((call, index) => ({ id: `call_${step}_${index}`, ...call }));
    json(format({ ...turn, calls }, body))(request, response);
  });
  return {
    origin,
    endpoint: `${origin}/v1`,
    requests,
    /** All that the model was ever sent. */
    seen: () => JSON.stringify(requests.map(({ body }) => body)),
    lastResults: () => toolResults(requests.at(-1).body),
  };
}
