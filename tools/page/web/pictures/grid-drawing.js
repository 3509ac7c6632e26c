// Draws a grid of blocks, and the threads of a block as they fall into warps.
import { svg } from "#page/dom.js";
import {
  WARP_SIZE,
  dimensions,
  indexOf,
  indexText,
  range,
  threadsIn,
  volume,
} from "#page/pictures/lanes.js";
import {
  fitting,
  hatched,
  inset,
  label,
  labelIn,
  picture,
  rect,
  textWidth,
} from "#page/pictures/shapes.js";
import { abridged, sheetsOf, stripsOf } from "#page/pictures/tiling.js";

/** @typedef {import("#page/types.js").Dim3} Dim3 */
/** @typedef {import("#page/pictures/shapes.js").Box} Box */
/** @typedef {import("#page/pictures/tiling.js").Sheet} Sheet */
/** @typedef {{block: Dim3, warp: number, choose: (warp: number) => void}} Choice */

const AXIS = 22;
const GRID_ROWS = 6;
const SHEET_LEFT = 62;
const SHEET_GAP = 14;
const SHEET_HEIGHT = 380;
const CELL = { least: 20, most: 32 };

/**
 * The layer of the grid that holds the chosen block.
 * @param {{grid: Dim3, chosen: Dim3, choose: (index: Dim3) => void}} choice
 * @param {number} width
 */
export function drawGrid({ grid, chosen, choose }, width) {
  const flat = dimensions(grid) === 1;
  const left = flat ? 0 : textWidth(`y = ${grid[1]}`) + 8;
  const pitch = Math.max(40, textWidth(String(grid[0])) + 14);
  const height = flat ? 40 : 26;
  const xs = abridged(grid[0], chosen[0], Math.max(5, Math.floor((width - left) / pitch)));
  const ys = abridged(grid[1], chosen[1], GRID_ROWS);
  const top = flat ? 0 : AXIS;
  const cells = ys.flatMap((y, row) =>
    xs.map((x, column) => {
      const box = { x: left + column * pitch, y: top + row * height, width: pitch, height };
      if (x === null || y === null) {
        return labelIn("soft", box, x !== null ? "⋮" : y !== null ? "⋯" : "⋱");
      }
      const onclick = () => choose([x, y, chosen[2]]);
      const isChosen = x === chosen[0] && y === chosen[1];
      return svg(
        "g",
        { class: `block clickable${isChosen ? " chosen" : ""}`, onclick },
        rect("", inset(box, 2), `Block ${indexText([x, y, chosen[2]], grid)}`),
        labelIn("", box, flat ? x : isChosen ? "✓" : ""),
      );
    }),
  );
  /** @param {string} axis @param {number | null} index */
  const tick = (axis, index) => (index === 0 ? `${axis} = 0` : (index ?? ""));
  const axes = [
    ...xs.map((x, at) => label("soft", left + (at + 0.5) * pitch, 9, tick("x", x))),
    ...ys.map((y, at) => label("soft end", left - 6, top + (at + 0.5) * height, tick("y", y))),
  ];
  return picture(
    "The blocks of the grid",
    { width: Math.max(width, left + xs.length * pitch), height: top + ys.length * height },
    ...(flat ? [] : axes),
    ...cells,
  );
}

/** The indices that all threads of a sheet share. @param {Sheet} sheet @param {Dim3} block */
function sheetTitle({ first, folded }, block) {
  const [, y, z] = indexOf(first, block);
  const shared = [folded && block[1] > 1 ? `y = ${y}` : "", block[2] > 1 ? `z = ${z}` : ""];
  return shared.filter(Boolean).join(", ");
}

/**
 * The threads of a one-dimensional block show their index, since each row is a warp. The others
 * show their warp, and their index is on the axes.
 * @param {Sheet} sheet @param {Choice} choice @param {number} cell
 */
function drawStrips(sheet, { block, warp: chosen, choose }, cell) {
  const flat = dimensions(block) === 1;
  return stripsOf(sheet).map(({ warp, thread, row, column, length }) => {
    const box = { x: column * cell, y: row * cell, width: length * cell, height: cell };
    const threads = range(length).flatMap((at) => {
      const place = { ...box, x: box.x + at * cell, width: cell };
      const index = indexText(indexOf(thread + at, block), block);
      const tip = `Thread ${index}: warp ${warp}, lane ${(thread + at) % WARP_SIZE}`;
      const text = fitting(cell + 3, [String(flat ? thread + at : warp)]);
      return [rect("thread", inset(place, 1), tip), labelIn("small", place, text)];
    });
    const kind = `warp clickable${warp % 2 === 1 ? " odd" : ""}${warp === chosen ? " chosen" : ""}`;
    return svg("g", { class: kind, "data-warp": warp, onclick: () => choose(warp) }, threads);
  });
}

/** @param {Sheet} sheet @param {Dim3} block @param {number} cell */
function sheetAxes({ first, threads, columns, folded }, block, cell) {
  const flat = dimensions(block) === 1;
  const rows = range(Math.ceil(threads / columns)).map((row) => {
    const [x, y] = indexOf(first + row * columns, block);
    const text = flat ? `warp ${row}` : folded ? `x = ${x}` : row === 0 ? `y = ${y}` : y;
    return label("soft small end", -6, (row + 0.5) * cell, text);
  });
  if (folded) {
    return rows;
  }
  const xs = range(columns).map((x) => label("soft small", (x + 0.5) * cell, -9, x));
  return [...rows, label("soft small end", -6, -9, "x ="), ...xs];
}

/** @param {Box} box */
const absent = (box) =>
  svg(
    "g",
    {},
    hatched("absent", inset(box, 1)),
    labelIn("halo", box, fitting(box.width, ["no thread"])),
  );

/** The lanes that a one-dimensional block leaves empty. @param {Dim3} block @param {number} cell */
function emptyLanes(block, cell) {
  const used = volume(block) % WARP_SIZE;
  if (dimensions(block) > 1 || used === 0) {
    return null;
  }
  const y = Math.floor(volume(block) / WARP_SIZE) * cell;
  const box = { x: used * cell, y, width: (WARP_SIZE - used) * cell, height: cell };
  return absent(box);
}

/** @param {Choice} choice @param {number} room */
export function drawBlock(choice, room) {
  const { block } = choice;
  const sheets = sheetsOf(block);
  const { columns, threads, folded } = sheets[0];
  const rows = Math.ceil(threads / columns);
  const least = Math.max(CELL.least, dimensions(block) === 1 ? textWidth(String(threads - 1)) : 0);
  const fits = Math.min(CELL.most, SHEET_HEIGHT / rows, (room - SHEET_LEFT) / columns);
  const cell = Math.max(least, dimensions(block) === 1 ? (room - SHEET_LEFT) / columns : fits);
  const width = Math.max(room, SHEET_LEFT + columns * cell);
  const titled = sheetTitle(sheets[0], block) !== "";
  const top = (titled ? AXIS : 0) + (folded ? 0 : AXIS);
  const each = { width: SHEET_LEFT + columns * cell, height: top + rows * cell };
  const across = Math.max(1, Math.floor((width + SHEET_GAP) / (each.width + SHEET_GAP)));
  const drawn = sheets.map((sheet, index) => {
    const x = SHEET_LEFT + (index % across) * (each.width + SHEET_GAP);
    const y = top + Math.floor(index / across) * (each.height + SHEET_GAP);
    return svg(
      "g",
      { transform: `translate(${x} ${y})` },
      titled ? label("start", 0, 10 - top, sheetTitle(sheet, block)) : null,
      ...sheetAxes(sheet, block, cell),
      ...drawStrips(sheet, choice, cell),
      emptyLanes(block, cell),
    );
  });
  const height = Math.ceil(sheets.length / across) * (each.height + SHEET_GAP) - SHEET_GAP;
  return picture("The threads of the block, by warp", { width, height }, ...drawn);
}

/**
 * The 32 lanes of a warp, over the index of each one's thread.
 * @param {Choice} choice
 * @param {number} room
 */
export function drawWarp({ block, warp }, room) {
  const left = 92;
  const widest = textWidth(String(Math.max(...block) - 1));
  const pitch = Math.max(CELL.least, widest, (room - left) / WARP_SIZE);
  const height = 26;
  const threads = threadsIn(warp, block);
  const axes = ["x", "y", "z"].slice(0, dimensions(block));
  const lanes = range(WARP_SIZE).map((lane) => {
    const box = { x: left + lane * pitch, y: 0, width: pitch, height };
    const index = indexOf(warp * WARP_SIZE + lane, block);
    const numbers = lane < threads ? index.slice(0, axes.length) : [];
    return svg(
      "g",
      { class: lane < threads ? "lane" : "lane off" },
      rect("", inset(box, 1)),
      labelIn("small", box, lane),
      numbers.map((at, axis) => labelIn("small index", { ...box, y: (axis + 1) * height }, at)),
    );
  });
  const empty = {
    x: left + threads * pitch,
    y: height,
    width: (WARP_SIZE - threads) * pitch,
    height: axes.length * height,
  };
  return picture(
    "The lanes of the warp, and the thread in each",
    { width: left + WARP_SIZE * pitch, height: (axes.length + 1) * height },
    label("soft end", left - 6, height / 2, "lane"),
    ...axes.map((axis, at) =>
      label("soft end", left - 6, (at + 1.5) * height, `threadIdx.${axis}`),
    ),
    ...lanes,
    threads < WARP_SIZE ? absent(empty) : null,
  );
}
