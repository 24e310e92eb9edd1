// Pages that are built to be costly, each of about the size that it is given.
const fill = (bytes, piece) => {
  const pieces = [];
  for (let size = 0, number = 0; size < bytes - 200; number++) size += pieces[pieces.push(piece(number)) - 1].length;
  return pieces.join("");
};
const pad = (number, width) => String(number % 10 ** width).padStart(width, "0");
const ssn = (n) => `${pad(n, 3)}-${pad(n, 2)}-${pad(n, 4)}`;
const shape = (type, megabytes, piece, head = "") => ({ type, make: () => head + fill(megabytes * 1e6, piece) });

export const SHAPES = {
  "Headings made of `[](\\)`": shape("text/markdown", 15, () => `# ${"[](\\)".repeat(390)}\n`),
  "Short headings": shape("text/markdown", 20, (n) => `# Zone ${n}\n`),
  "Empty code blocks": shape("text/markdown", 20, () => "```\n```\n"),
  "A CSV with numbers to redact": shape(
    "text/csv",
    15,
    (n) => `${n},Grower ${n},${ssn(n)},Drip lines,"North field, row ${n % 90}",${n % 977}.50\n`,
  ),
  "Lines holding `*`": shape("text/plain", 20, () => "*\n"),
  Stars: shape("text/plain", 20, () => "*".repeat(100)),
  Flags: shape("text/plain", 10, () => "🇩🇪".repeat(25)),
  "A list of links": shape("text/plain", 15, (n) => `https://docs.example.org/zones/${n}\n`),
  "HTML with links and ids": shape(
    "text/html",
    15,
    (n) => `<p id="z${n}">Zone ${n} opens at dawn: <a href="/zones/${n}">see its valve</a>.</p>`,
    "<title>Zones</title>",
  ),
  "An HTML table": shape(
    "text/html",
    20,
    (n) => `<tr><td>Zone ${n}</td><td>${n % 977}</td><td>open</td></tr>`,
    "<title>Zones</title><table>",
  ),
  "A title with no end": shape("text/html", 20, () => "Drip lines and ", "<title>"),
};

/** Every rule has wildcards, and almost matches a path of many `a`. */
export const SLOW_ROBOTS = `User-agent: *\n${fill(500_000, (n) => `Disallow: /${"*a".repeat(20)}*b${n}\n`)}`;
export const SLOW_PATH = "a".repeat(8_000);
