// The service at web.approver, which answers requests for approval whatever the client can do.
import type { Profile } from "../config/profile.js";
import { asToolError } from "../core/errors.js";
import { readBody } from "../net/body.js";
import type { HttpClient } from "../net/client.js";
import { loginOf } from "../search/endpoint.js";
import { ApproverFault } from "./approval.js";
import type { Approver } from "./callbacks.js";

const MAX_ANSWER_BYTES = 64 * 1024;

function verdictIn(bytes: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)).approve;
  } catch {
    return undefined;
  }
}

/** Only a 200 with `{"approve": true}` approves. It is asked once, and its redirects are not followed. */
export function approverAt({ url: address, token }: NonNullable<Profile["approver"]>, client: HttpClient): Approver {
  const url = new URL(address);
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    // A kept connection may turn out to be closed, and sending the question again could put it to a person twice.
    connection: "close",
    ...(token ? { authorization: `Bearer ${token}` } : loginOf(url)),
  };
  const unanswered = (error: unknown): never => {
    throw new ApproverFault(`web.approver gave no answer: ${asToolError(error).code}`);
  };
  return async (request, { signal }) => {
    const post = { url, method: "POST", headers, body: Buffer.from(JSON.stringify(request)) };
    const response = await client.sendToConfigured(post, signal).catch(unanswered);
    const { bytes, ending } = await readBody(response, { maxBytes: MAX_ANSWER_BYTES }, signal).catch(unanswered);
    if (response.status !== 200) throw new ApproverFault(`web.approver answered HTTP ${response.status}`);
    const verdict = ending === "whole" ? verdictIn(bytes) : undefined;
    if (typeof verdict !== "boolean") throw new ApproverFault("web.approver answered neither true nor false");
    return verdict;
  };
}
