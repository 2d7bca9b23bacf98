// Makes one of the engine's pictures lighter. Most of its weight is the coordinates of thousands of small boxes and
// lines that stand in grids. As one path with relative moves, a grid repeats itself, and gzip finds that.

const BOX = /^<rect (class="\w+" )?x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)" rx="(\S+)" (fill="#.*)\/>$/;
const LINE = /^<path (class="\w+" )?d="M(\S+) (\S+)Q(\S+) (\S+) (\S+) (\S+)" (.*)\/>$/;

// Lengths are in pixels. Corners and bends below these cannot be seen.
const MAX_SQUARE_RADIUS = 0.6;
const MAX_STRAIGHT_BEND = 0.2;
// See-through lines darken where they cross, but not within one path. Lines as short as this seldom cross.
const MAX_SHORT_LINE = 14;

/** @typedef {{ paint: string, start: number[], end: number[], drawing: string }} Piece */

/** @param {number[]} values */
function numbers(...values) {
  return values.map((value) => Number(value.toFixed(2))).join(" ");
}

/** @param {string} element @returns {Piece | undefined} */
function box(element) {
  const match = BOX.exec(element);
  if (!match) return undefined;
  const [x, y, width, height, radius] = match.slice(2, 7).map(Number);
  const paint = (match[1] ?? "") + match[7];
  if (radius <= MAX_SQUARE_RADIUS) return { paint, start: [x, y], end: [x, y], drawing: `h${width}v${height}h${-width}z` };
  const round = Math.min(radius, width / 2, height / 2);
  const start = [x + round, y];
  return { paint, start, end: start, drawing: roundedOutline(width, height, round) };
}

/** Clockwise, from the left end of the top edge. @param {number} width @param {number} height @param {number} radius */
function roundedOutline(width, height, radius) {
  const across = width - 2 * radius;
  const down = height - 2 * radius;
  /** @param {number} right @param {number} below */
  const corner = (right, below) => `a${numbers(radius, radius, 0, 0, 1, right * radius, below * radius)}`;
  const edges = [`h${numbers(across)}`, `v${numbers(down)}`, `h${numbers(-across)}`, `v${numbers(-down)}`];
  return `${edges[0]}${corner(1, 1)}${edges[1]}${corner(-1, 1)}${edges[2]}${corner(-1, -1)}${edges[3]}${corner(1, -1)}z`;
}

/** @param {string} element @returns {Piece | undefined} */
function straightLine(element) {
  const match = LINE.exec(element);
  if (!match) return undefined;
  const [fromX, fromY, viaX, viaY, toX, toY] = match.slice(2, 8).map(Number);
  const bend = Math.hypot((fromX + toX) / 2 - viaX, (fromY + toY) / 2 - viaY);
  const isShort = Math.hypot(toX - fromX, toY - fromY) <= MAX_SHORT_LINE;
  if (bend > MAX_STRAIGHT_BEND || (element.includes("opacity") && !isShort)) return undefined;
  const drawing = `l${numbers(toX - fromX, toY - fromY)}`;
  return { paint: (match[1] ?? "") + match[8], start: [fromX, fromY], end: [toX, toY], drawing };
}

/** @param {Piece[]} pieces They have the same paint. */
function asOnePath(pieces) {
  let data = "";
  let [penX, penY] = [0, 0];
  for (const { start, end, drawing } of pieces) {
    data += `m${numbers(start[0] - penX, start[1] - penY)}${drawing}`;
    [penX, penY] = end;
  }
  return `<path ${pieces[0].paint} d="${data}"/>`;
}

/** @param {string} svg It has one shape a line. */
export function compact(svg) {
  const lines = [];
  /** @type {Piece[]} */
  let run = [];
  for (const element of svg.split("\n")) {
    const piece = box(element) ?? straightLine(element);
    if (run.length > 0 && piece?.paint !== run[0].paint) {
      lines.push(asOnePath(run));
      run = [];
    }
    if (piece) run.push(piece);
    else lines.push(element);
  }
  return lines.join("\n");
}
