import type { Block } from "./block.js";
import type { Selection } from "./selection.js";

const MIN_RECORDS = 4;
const MAX_RECORD_SIZE = 800;
const MAJORITY = 0.6;

/** A field that most cards of a grid keep is kept in all that are kept at all, so that none seems to lack it. */
export function alignRecords(selection: Selection): void {
  const { survey, blocks, kept, genre } = selection;
  if (genre.isReport || survey.claims.isThread) return;
  const keptSize = selection.keptSize();
  const isInKeptRecord: boolean[] = [];
  for (const box of survey.boxes) {
    const isRecord = box.alike >= MIN_RECORDS && box.end - box.first > 1 && box.size <= MAX_RECORD_SIZE;
    isInKeptRecord.push((isRecord && keptSize.within(box) > 0) || isInKeptRecord[box.parent?.index ?? 0] === true);
  }
  const fields = new Map<number, number[]>();
  for (let i = 0; i < blocks.length; i++) {
    const { box } = blocks[i] as Block;
    if (!isInKeptRecord[box.index]) continue;
    const field = fields.get(box.path);
    if (field) field.push(i);
    else fields.set(box.path, [i]);
  }
  for (const field of fields.values()) {
    const count = field.filter((i) => kept[i]).length;
    if (field.length >= MIN_RECORDS && count >= MAJORITY * field.length) for (const i of field) kept[i] = 1;
  }
}
