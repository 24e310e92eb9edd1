import type { CDPSession, Page } from "playwright-core";
import { type Serialized, serialize } from "./serialize.js";

const MAX_FRAMES = 20;
const OBJECT_GROUP = "capture";

/** The page as it is shown at one moment, with its frames and open shadow roots in their places. */
export interface Capture extends Omit<Serialized, "pieces"> {
  readonly html: string;
}

interface Budget {
  chars: number;
  frames: number;
}

/** Serializes in an isolated world, where the page's scripts can neither break the code nor lift its bounds. */
async function serializeFrame(
  session: CDPSession,
  frameId: string,
  isFrame: boolean,
  budget: Budget,
): Promise<{ serialized: Serialized; childIds: (string | undefined)[] }> {
  const { executionContextId } = await session.send("Page.createIsolatedWorld", { frameId, worldName: OBJECT_GROUP });
  const { result, exceptionDetails } = await session.send("Runtime.callFunctionOn", {
    functionDeclaration: serialize.toString(),
    arguments: [isFrame, budget.chars, budget.frames].map((value) => ({ value })),
    executionContextId,
    objectGroup: OBJECT_GROUP,
  });
  if (exceptionDetails) throw new Error("The page could not be serialized.");
  const item = async (index: number, returnByValue: boolean) => {
    const functionDeclaration = `function () { return this[${index}]; }`;
    return (
      await session.send("Runtime.callFunctionOn", { functionDeclaration, objectId: result.objectId, returnByValue })
    ).result;
  };
  const serialized: Serialized = (await item(0, true)).value;
  const childIds = await Promise.all(
    serialized.pieces.slice(1).map(async (_, index) => {
      const { objectId } = await item(index + 1, false);
      return (await session.send("DOM.describeNode", { objectId })).node.frameId;
    }),
  );
  await session.send("Runtime.releaseObjectGroup", { objectGroup: OBJECT_GROUP });
  return { serialized, childIds };
}

export async function frameIdOf(session: CDPSession): Promise<string> {
  return (await session.send("Page.getFrameTree")).frameTree.frame.id;
}

/** A frame from another site lives in a process of its own, and only such a frame has a session. */
async function sessionsOfFrames(page: Page): Promise<Map<string, CDPSession>> {
  const opening = page
    .frames()
    .filter((frame) => frame !== page.mainFrame())
    .map(async (frame) => {
      const session = await page.context().newCDPSession(frame);
      return [await frameIdOf(session), session] as const;
    });
  return new Map((await Promise.allSettled(opening)).flatMap((one) => (one.status === "fulfilled" ? [one.value] : [])));
}

export async function capture(page: Page, top: CDPSession, topFrameId: string, maxChars: number): Promise<Capture> {
  const budget = { chars: maxChars, frames: MAX_FRAMES };
  const sessions = await sessionsOfFrames(page);

  const captureFrame = async (session: CDPSession, frameId: string): Promise<Capture> => {
    const { serialized, childIds } = await serializeFrame(session, frameId, frameId !== topFrameId, budget);
    const { pieces, url } = serialized;
    let { textLength, isLoading, wasCut } = serialized;
    budget.chars -= pieces.reduce((sum, piece) => sum + piece.length, 0);
    budget.frames -= childIds.length;
    let html = pieces[0] as string;
    for (const [index, id] of childIds.entries()) {
      // A frame may go, or move, while it is read.
      const child = id ? await captureFrame(sessions.get(id) ?? session, id).catch(() => undefined) : undefined;
      if (child && !child.url.startsWith("chrome-error:")) {
        html += child.html;
        textLength += child.textLength;
        isLoading ||= child.isLoading;
        wasCut ||= child.wasCut;
      }
      html += pieces[index + 1];
    }
    return { url, html, textLength, isLoading, wasCut };
  };
  try {
    return await captureFrame(top, topFrameId);
  } finally {
    for (const session of sessions.values()) session.detach().catch(() => {});
  }
}
