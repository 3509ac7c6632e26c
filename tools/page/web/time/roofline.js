// The roofline: each kernel's speed against its operations for each byte, under the GPU's peaks.
import { chart } from "#page/chart.js";
import { el } from "#page/dom.js";
import { note } from "#page/parts.js";
import { logarithmicOver } from "#page/scale.js";
import { SECTOR_BYTES } from "#page/time/memory-chart.js";
import { counted, number } from "#page/words.js";

/** @typedef {import("#page/types.js").Kernel} Kernel */
/** @typedef {import("#page/chart.js").Series} Series */
/** @typedef {import("#page/views/time.js").Machine} Machine */

const OPERATIONS = ["flops_fp16", "flops_fp32", "flops_fp64", "tensor_operations"];
const LONGEST_LABEL = 28;
/** Room to the right of the last ridge for the flat roofs' captions, as a factor. */
const FLAT_ROOM = 10;

/** @type {{key: "dram" | "l2", name: string, style: number}[]} */
const LEVELS = [
  { key: "dram", name: "DRAM", style: 0 },
  { key: "l2", name: "L2", style: 2 },
];

const short = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** @param {Kernel} kernel */
function operationsOf({ metrics }) {
  return OPERATIONS.reduce((sum, name) => sum + (metrics[name] ?? 0), 0);
}

/**
 * Nothing where the kernel moves no bytes at that level.
 * @param {Kernel} kernel
 * @param {(typeof LEVELS)[number]} level
 * @param {boolean} labelled
 * @returns {import("#page/chart.js").Point[]}
 */
function pointsOf(kernel, { key, name }, labelled) {
  const { metrics } = kernel;
  const moved = SECTOR_BYTES * (metrics[`${key}_read_sectors`] + metrics[`${key}_write_sectors`]);
  const x = operationsOf(kernel) / moved;
  const y = operationsOf(kernel) / metrics.duration_ns;
  const text = `${kernel.name}: ${short.format(y)} GFLOP/s at ${short.format(x)} operations for each byte of ${name}`;
  const label =
    kernel.name.length > LONGEST_LABEL ? `${kernel.name.slice(0, LONGEST_LABEL)}…` : kernel.name;
  return Number.isFinite(x * y) && x * y > 0 ? [{ x, y, text, ...(labelled && { label }) }] : [];
}

/**
 * The peaks of the kinds of arithmetic that these kernels do. Single precision is always there.
 * @param {Kernel[]} kernels
 * @param {Machine} machine
 */
function peaksFor(kernels, machine) {
  const used = (/** @type {string} */ name) => kernels.some(({ metrics }) => metrics[name] > 0);
  return [
    { name: "float", rate: machine.fp32, below: false },
    ...(used("flops_fp64") ? [{ name: "double", rate: machine.fp64, below: true }] : []),
    ...(used("tensor_operations") ? [{ name: "tensor", rate: machine.tensor, below: false }] : []),
  ];
}

/**
 * @param {Kernel[]} kernels
 * @param {Kernel | undefined} chosen
 * @param {Machine} machine
 */
export function roofline(kernels, chosen, machine) {
  const isPlaced = (/** @type {Kernel} */ kernel) =>
    LEVELS.some((level) => pointsOf(kernel, level, false).length > 0);
  const placed = kernels.filter(isPlaced);
  if (placed.length === 0) {
    return undefined;
  }
  // The chosen kernel comes first, so that its label wins where two would touch.
  /** @type {Series[]} */
  const marks = [true, false].flatMap((isChosen) =>
    LEVELS.map((level) => ({
      name: `${isChosen ? "This kernel" : "Others"}, by bytes of ${level.name}`,
      style: level.style,
      hollow: !isChosen,
      points: placed
        .filter((kernel) => (kernel === chosen) === isChosen)
        .flatMap((kernel) =>
          pointsOf(kernel, level, level.key === "l2" || pointsOf(kernel, LEVELS[1], false).length === 0),
        ),
    })),
  );
  const points = marks.flatMap((series) => series.points);
  const peaks = peaksFor(placed, machine);
  const top = Math.max(...peaks.map(({ rate }) => rate));
  const fastest = Math.max(machine.dram, machine.l2);
  const x = logarithmicOver([
    ...points.map((point) => point.x),
    ...peaks.map(({ rate }) => rate / fastest / FLAT_ROOM),
    (FLAT_ROOM * top) / machine.dram,
  ]);
  const [left, right] = [x.ticks[0], x.ticks[x.ticks.length - 1]];
  const y = logarithmicOver([...points.map((point) => point.y), left * machine.dram, 1.5 * top]);

  /** @type {Series[]} */
  const slopes = LEVELS.map(({ key, name, style }) => ({
    style,
    line: "roof",
    caption: { text: `${name}: ${number(machine[key], 0)} GB/s`, below: machine[key] < fastest },
    points: [
      { x: left, y: left * machine[key] },
      { x: top / machine[key], y: top },
    ],
  }));
  /** @type {Series[]} */
  const flats = peaks.map(({ name, rate, below }) => ({
    style: 3,
    line: "roof",
    caption: { text: `${name}: ${number(rate, 0)} GFLOP/s`, below },
    points: [
      { x: rate / fastest, y: rate },
      { x: right, y: rate },
    ],
  }));
  const absent = kernels.length - placed.length;
  return [
    el(
      "p",
      {},
      "No kernel can rise above the roofs. Under a sloping one, moving bytes sets the speed, and ",
      "under a flat one arithmetic does. A kernel far below its roofs is held up by something else.",
    ),
    chart({
      label: "Speed against operations for each byte, under the GPU's peaks",
      x: { title: "Operations for each byte", scale: x, format: short.format },
      y: { title: "GFLOP/s (billions of operations a second)", scale: y, format: short.format },
      series: [...slopes, ...flats, ...marks],
      height: 24,
    }),
    note(
      "Hold each mark against the roof of its colour. A kernel whose data stays in L2 has no mark for DRAM.",
      absent > 0 &&
        ` Not placed, for lack of floating-point operations, traffic or a time: ${counted(absent, "kernel")}`,
      absent > 0 && (chosen && !isPlaced(chosen) ? ", including this one." : "."),
    ),
  ];
}
