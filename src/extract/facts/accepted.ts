import { type JsonLd, objectsOf, paragraphsOf, stringOf } from "../html/json-ld.js";
import { comparable } from "../html/title.js";
import { textOf } from "../html/tree.js";
import type { Block } from "../select/block.js";
import { textOfBlock } from "../select/outline.js";
import type { SignedPost } from "./posts.js";

const MAX_OPENING_SOURCE = 2000;
const OPENING_SIZE = 40;

/** Marks the answer that only JSON-LD calls accepted. It is the one reply that has that answer's opening words. */
export function withDeclaredAnswer(
  posts: SignedPost[],
  jsonLd: readonly JsonLd[],
  blocks: readonly Block[],
): SignedPost[] {
  const declared = jsonLd.flatMap(({ acceptedAnswer }) => objectsOf(acceptedAnswer));
  if (declared.length !== 1 || posts.some(({ isAccepted }) => isAccepted)) return posts;
  const { text, author } = declared[0] as JsonLd;
  const written = paragraphsOf(stringOf(text).slice(0, MAX_OPENING_SOURCE)).map((node) => textOf(node));
  const opening = comparable(written.join(" ")).slice(0, OPENING_SIZE);
  if (opening === "") return posts;
  const name = stringOf(objectsOf(author)[0]?.name);
  const matches = posts
    .slice(1)
    .filter(({ frame: { first, end } }) =>
      comparable(blocks.slice(first, end).map(textOfBlock).join(" ")).includes(opening),
    );
  // Others may quote it.
  const own = matches.length > 1 ? matches.filter((post) => post.author?.text === name) : matches;
  return own.length === 1 ? posts.map((post) => (post === own[0] ? { ...post, isAccepted: true } : post)) : posts;
}
