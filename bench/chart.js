// Draws extractors' quality against their speed as one SVG, on its own white ground so that it reads on any page.
const [WIDTH, HEIGHT] = [720, 420];
const PLOT = { left: 70, right: WIDTH - 24, top: 56, bottom: HEIGHT - 60 };
const [INK, GRID, OURS, OTHERS] = ["#1f2328", "#d8dee4", "#0b5cad", "#6e7781"];
const F1_STEP = 0.05;
/** Ticks of a log scale. */
const SPEEDS = [0.01, 0.1, 1, 10, 100, 1000, 10_000].flatMap((decade) => [decade, 2 * decade, 5 * decade]);

const text = (x, y, content, style = "") => `<text x="${x}" y="${y}" ${style}>${content}</text>`;
const line = (x1, y1, x2, y2) => `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${GRID}"/>`;

/** Each point has a `label`, its `pagesPerSecond` and `f1`, and `isOurs`. */
export function drawChart(points, subtitle) {
  const speeds = points.map(({ pagesPerSecond }) => pagesPerSecond);
  const xTicks = SPEEDS.filter((speed) => speed > Math.min(...speeds) / 3 && speed < Math.max(...speeds) * 3);
  const steps = points.map(({ f1 }) => f1 / F1_STEP);
  const lowest = Math.max(0, Math.floor(Math.min(...steps) - 0.5));
  const highest = Math.min(1 / F1_STEP, Math.ceil(Math.max(...steps) + 0.5));
  const yTicks = Array.from({ length: highest - lowest + 1 }, (_, i) => (lowest + i) * F1_STEP);
  const scale = (value, from, to, start, end) => Math.round(start + ((value - from) / (to - from)) * (end - start));
  const xOf = (speed) => scale(Math.log(speed), Math.log(xTicks[0]), Math.log(xTicks.at(-1)), PLOT.left, PLOT.right);
  const yOf = (f1) => scale(f1, yTicks[0], yTicks.at(-1), PLOT.bottom, PLOT.top);

  const drawPoint = ({ label, pagesPerSecond, f1, isOurs }) => {
    const [x, y] = [xOf(pagesPerSecond), yOf(f1)];
    const figures = `F1 ${f1.toFixed(3)}, ${Number(pagesPerSecond.toPrecision(2))} pages/s`;
    return [
      `<circle cx="${x}" cy="${y}" r="${isOurs ? 7 : 5}" fill="${isOurs ? OURS : OTHERS}"/>`,
      text(x, y - 14, label, `font-weight="bold"${isOurs ? ` fill="${OURS}"` : ""}`),
      text(x, y + 23, figures, 'font-size="12"'),
    ];
  };
  const title = "Extraction: quality against speed";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" text-anchor="middle" fill="${INK}">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="6" fill="#fff"/>`,
    text(PLOT.left, 24, title, 'text-anchor="start" font-size="16" font-weight="bold"'),
    text(PLOT.left, 43, subtitle, 'text-anchor="start" font-size="12"'),
    ...xTicks.flatMap((speed) => [
      line(xOf(speed), PLOT.top, xOf(speed), PLOT.bottom),
      text(xOf(speed), PLOT.bottom + 19, speed),
    ]),
    ...yTicks.flatMap((f1) => [
      line(PLOT.left, yOf(f1), PLOT.right, yOf(f1)),
      text(PLOT.left - 8, yOf(f1) + 4, f1.toFixed(2), 'text-anchor="end"'),
    ]),
    text((PLOT.left + PLOT.right) / 2, HEIGHT - 16, "Pages per second of CPU time (log scale)"),
    text(-(PLOT.top + PLOT.bottom) / 2, 22, "WCXB F1", 'transform="rotate(-90)"'),
    ...points.flatMap(drawPoint),
    "</svg>\n",
  ].join("\n");
}
