// What the pictures are made of: shapes, and a frame that follows the page's width. A picture's
// unit is a sixteenth of a rem, so it grows with the text.
import { el, svg } from "#page/dom.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** About the width of a character in a picture's labels. */
const CHARACTER_WIDTH = 7.6;
const HATCH_PITCH = 7;
const UNITS_PER_REM = 16;
const SWATCH = { x: 1, y: 1, width: 20, height: 14 };

/** @param {string} text */
export const textWidth = (text) => text.length * CHARACTER_WIDTH;

/** The first of the texts that fits, or none. @param {number} width @param {string[]} texts */
export const fitting = (width, texts) => texts.find((text) => textWidth(text) <= width) ?? "";

/** @param {string} kind Its classes. @param {Box} box @param {string} [tip] */
export const rect = (kind, box, tip) =>
  svg("rect", { class: kind, ...box }, tip ? svg("title", {}, tip) : null);

/** @param {string} kind @param {string} d */
export const path = (kind, d) => svg("path", { class: kind, d });

/**
 * Text that is centred on `y`, and on `x` too unless its classes hold `start` or `end`.
 * @param {string} kind @param {number} x @param {number} y @param {string | number} text
 */
export const label = (kind, x, y, text) => svg("text", { class: kind, x, y }, String(text));

/** @param {string} kind @param {Box} box @param {string | number} text */
export const labelIn = (kind, { x, y, width, height }, text) =>
  label(kind, x + width / 2, y + height / 2, text);

/** @param {Box} box @param {number} by @returns {Box} */
export const inset = ({ x, y, width, height }, by) => ({
  x: x + by,
  y: y + by,
  width: Math.max(width - 2 * by, by),
  height: Math.max(height - 2 * by, by),
});

/** A box of waste, striped so that it needs no colour. @param {string} kind @param {Box} box */
export function hatched(kind, box) {
  const { x, y, width, height } = box;
  let stripes = "";
  for (let along = HATCH_PITCH / 2; along < width + height; along += HATCH_PITCH) {
    const [right, down] = [Math.min(along, width), Math.min(along, height)];
    stripes += `M${x + right} ${y + along - right}L${x + along - down} ${y + down}`;
  }
  return svg("g", { class: `hatched ${kind}` }, rect("", box), path("", stripes));
}

/**
 * @param {string} description For those who cannot see it.
 * @param {{width: number, height: number}} size
 * @param {...(Node | null)} shapes
 */
export function picture(description, { width, height }, ...shapes) {
  const attributes = {
    class: "picture",
    viewBox: `0 0 ${width} ${height}`,
    style: `width: ${width / UNITS_PER_REM}rem`,
    role: "img",
    "aria-label": description,
  };
  return svg("svg", attributes, shapes);
}

/**
 * A sample for a legend.
 * @param {(box: Box) => Node | Node[]} draw
 */
export function swatch(draw) {
  const node = picture("", { width: 22, height: 16 }, ...[draw(SWATCH)].flat());
  node.setAttribute("aria-hidden", "true");
  return node;
}

/**
 * Holds a picture that is laid out for the width at hand. One that needs more scrolls.
 * @param {(width: number) => Node} draw
 */
export function frame(draw) {
  const node = el("div", { class: "picture-frame" });
  let drawnAt = 0;
  const redraw = () => {
    drawnAt = node.clientWidth;
    if (drawnAt > 0) {
      const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
      node.replaceChildren(draw(Math.floor(((drawnAt - 1) * UNITS_PER_REM) / rem)));
      node.classList.toggle("overflows", node.scrollWidth > drawnAt);
    }
  };
  // A view is put on the page right after it is made, and only then has a width.
  queueMicrotask(redraw);
  new ResizeObserver(() => {
    if (node.clientWidth !== drawnAt) {
      // Drawing changes the frame's height, which an observer must not do.
      requestAnimationFrame(redraw);
    }
  }).observe(node);
  return { node, redraw };
}
