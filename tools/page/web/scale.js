// Maps a chart's values to shares of an axis, and chooses round values for its ticks.

/**
 * @typedef {object} Scale
 * @property {(value: number) => number} share 0 at the axis's start, and 1 at its end.
 * @property {number[]} ticks Ascending.
 */

const STEPS = 4;

/**
 * @param {number} first
 * @param {number} last
 */
function whole(first, last) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/**
 * From `low` to `high` exactly.
 * @param {number} low
 * @param {number} high
 * @param {number[]} ticks
 * @returns {Scale}
 */
export function linear(low, high, ticks) {
  return { share: (value) => (high === low ? 0.5 : (value - low) / (high - low)), ticks };
}

/**
 * Equal ratios are equally long. All values must be positive.
 * @param {number} low
 * @param {number} high
 * @param {number[]} ticks
 * @returns {Scale}
 */
export function logarithmic(low, high, ticks) {
  const { share } = linear(Math.log(low), Math.log(high), []);
  return { share: (value) => share(Math.log(value)), ticks };
}

/**
 * Holds 0 and all the values, and ends on round numbers.
 * @param {number[]} values
 */
export function linearOver(values) {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values) || (low < 0 ? 0 : 1);
  const rough = (high - low) / STEPS;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  const ticks = whole(first, last).map((index) => index * step);
  return linear(first * step, last * step, ticks);
}

/**
 * Holds all the values, which must be positive, and ends on powers of ten.
 * @param {number[]} values
 */
export function logarithmicOver(values) {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.max(first + 1, Math.ceil(Math.log10(Math.max(...values))));
  const ticks = whole(first, last).map((power) => 10 ** power);
  return logarithmic(10 ** first, 10 ** last, ticks);
}

/** From 0% to 100%. */
export const percentages = linear(0, 100, [0, 25, 50, 75, 100]);

/**
 * Side by side, for values that are no numbers: 0 stands for the first.
 * @param {number} count
 */
export function categories(count) {
  return linear(-0.5, count - 0.5, whole(0, count - 1));
}
