import { type Box, boundsOf, boxAt, heightOf, type Turn, widthOf } from "./geometry.js";
import type { Pdfium } from "./pdfium.js";

/** What a page shows besides text. */
export interface Drawing {
  /** Straight lines along or across the text, as boxes with next to no height or no width. */
  rules: Box[];
  /** Rectangles of colour. */
  fills: Box[];
  /** Curves and slanted lines. */
  shapes: Box[];
  images: Box[];
}

type Matrix = readonly [number, number, number, number, number, number];

const OBJECT = { path: 2, image: 3, form: 5 };
const SEGMENT = { line: 0, curve: 1, move: 2 };
const MAX_RULE_THICKNESS = 3.2;
/** A map or a plot can have millions of segments. This many are enough for any table. */
const MAX_STEPS = 60_000;
const MAX_DEPTH = 8;

export function readDrawing(pdfium: Pdfium, page: number, turn: Turn): Drawing {
  const { api, out } = pdfium;
  const drawing: Drawing = { rules: [], fills: [], shapes: [], images: [] };
  let steps = 0;

  const matrixOf = (object: number, [a, b, c, d, e, f]: Matrix): Matrix => {
    api.FPDFPageObj_GetMatrix(object, out);
    const at = (index: number): number => pdfium.float(index);
    const x = (index: number): number => at(index) * a + at(index + 1) * c;
    const y = (index: number): number => at(index) * b + at(index + 1) * d;
    return [x(0), y(0), x(2), y(2), x(4) + e, y(4) + f];
  };

  const pointAt = ([a, b, c, d, e, f]: Matrix, u: number, v: number): Box => {
    const x = a * u + c * v + e;
    const y = b * u + d * v + f;
    return boxAt(turn, x, y, x, y);
  };

  const isWhite = (): boolean => pdfium.int(3) === 0 || Math.min(pdfium.int(0), pdfium.int(1), pdfium.int(2)) > 250;

  function readPath(path: number, matrix: Matrix): void {
    api.FPDFPath_GetDrawMode(path, out, out + 4);
    const isFilled = pdfium.int(0) !== 0;
    const isStroked = pdfium.int(1) !== 0;
    const isBlank = api.FPDFPageObj_GetFillColor(path, out, out + 4, out + 8, out + 12) !== 0 && isWhite();
    let points: Box[] = [];
    let isCurved = false;
    const finish = (): void => {
      if (points.length > 1 && (isStroked || isFilled)) addOutline(drawing, points, { isCurved, isStroked, isBlank });
      points = [];
      isCurved = false;
    };
    const total = api.FPDFPath_CountSegments(path);
    for (let index = 0; index < total && steps++ < MAX_STEPS; index++) {
      const segment = api.FPDFPath_GetPathSegment(path, index);
      const type = api.FPDFPathSegment_GetType(segment);
      if (type === SEGMENT.move) finish();
      isCurved ||= type === SEGMENT.curve;
      api.FPDFPathSegment_GetPoint(segment, out, out + 4);
      points.push(pointAt(matrix, pdfium.float(0), pdfium.float(1)));
    }
    finish();
  }

  function visit(object: number, outer: Matrix, depth: number): void {
    const type = api.FPDFPageObj_GetType(object);
    if (type !== OBJECT.path && type !== OBJECT.image && type !== OBJECT.form) return;
    if (steps++ > MAX_STEPS) return;
    const matrix = matrixOf(object, outer);
    if (type === OBJECT.path) {
      readPath(object, matrix);
    } else if (type === OBJECT.image) {
      // Some programs draw a rule as a stretched image of one pixel.
      const box = boundsOf([pointAt(matrix, 0, 0), pointAt(matrix, 1, 1)]);
      (isThin(box) ? drawing.rules : drawing.images).push(box);
    } else if (depth < MAX_DEPTH) {
      const total = api.FPDFFormObj_CountObjects(object);
      for (let index = 0; index < total; index++) visit(api.FPDFFormObj_GetObject(object, index), matrix, depth + 1);
    }
  }

  const total = api.FPDFPage_CountObjects(page);
  for (let index = 0; index < total; index++) visit(api.FPDFPage_GetObject(page, index), [1, 0, 0, 1, 0, 0], 0);
  return drawing;
}

const isThin = (box: Box): boolean => Math.min(widthOf(box), heightOf(box)) <= MAX_RULE_THICKNESS;
const isStraight = (box: Box): boolean => Math.min(widthOf(box), heightOf(box)) < 0.6;

function addOutline(
  drawing: Drawing,
  points: Box[],
  { isCurved, isStroked, isBlank }: Record<"isCurved" | "isStroked" | "isBlank", boolean>,
): void {
  const bounds = boundsOf(points);
  if (isThin(bounds)) {
    drawing.rules.push(bounds);
    return;
  }
  const sides = points.slice(1).map((point, index) => boundsOf([points[index] as Box, point]));
  // Rounded corners leave a frame a frame.
  const isCorner = (side: Box): boolean => isCurved && Math.max(widthOf(side), heightOf(side)) < 6;
  const straight = sides.filter((side) => isStraight(side) && !isCorner(side));
  if (straight.length === 0 || !sides.every((side) => isStraight(side) || isCorner(side))) drawing.shapes.push(bounds);
  else if (isStroked) for (const side of straight) drawing.rules.push(side);
  else if (!isBlank) drawing.fills.push(bounds);
}
