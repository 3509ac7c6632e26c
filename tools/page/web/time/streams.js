// The timeline: a row for each stream, with a bar for each launch, library call and copy.
import { el } from "#page/dom.js";
import { legend, note, stepByKeys } from "#page/parts.js";
import { linearOver } from "#page/scale.js";
import { counted, duration, number } from "#page/words.js";

/**
 * @typedef {object} Bar
 * @property {"kernel" | "library" | "in" | "out" | "within"} kind
 * @property {string} name
 * @property {number} count More than 1 where neighbours are pooled.
 * @property {number} start_ns
 * @property {number} duration_ns
 * @property {number} [migration_ns] The part in which managed memory moves in.
 */

/**
 * @typedef {object} Timeline
 * @property {number} end_ns
 * @property {{name: string, bars: Bar[]}[]} tracks
 * @property {number} tracks_left_out
 * @property {number} untimed_launches
 */

/** @type {[kind: string, meaning: string][]} */
const KINDS = [
  ["kernel", "kernel"],
  ["library", "library call"],
  ["in", "copy to the GPU"],
  ["out", "copy from the GPU"],
  ["within", "other copy"],
  ["migration", "managed memory moving in"],
];
/** A narrower bar has no room for its name. */
const NAMED_SHARE = 0.06;

/** @param {Bar} bar */
function textOf({ name, count, start_ns, duration_ns, migration_ns }) {
  return (
    `${count > 1 ? `${number(count)} × ` : ""}${name}: ${duration(duration_ns)}, ` +
    `from ${duration(start_ns)}` +
    (migration_ns ? `, of which managed memory moves in for ${duration(migration_ns)}` : "")
  );
}

/**
 * @param {Bar} bar
 * @param {number} endNs
 */
function drawBar(bar, endNs) {
  const share = bar.duration_ns / endNs;
  const moving = (100 * (bar.migration_ns ?? 0)) / bar.duration_ns;
  return el(
    "span",
    {
      class: `activity kind-${bar.kind}`,
      style: `left: ${(100 * bar.start_ns) / endNs}%; width: ${100 * share}%`,
      title: textOf(bar),
    },
    moving > 0 && el("i", { class: "kind-migration", style: `width: ${moving}%` }),
    share >= NAMED_SHARE && el("span", {}, bar.name),
  );
}

/**
 * Lets the pointer and the arrow keys read the bars out.
 * @param {HTMLElement} frame
 * @param {HTMLElement} readout
 */
function makeReadable(frame, readout) {
  const bars = [...frame.querySelectorAll(".activity")];
  let chosen = -1;
  /** @param {number} index */
  const choose = (index) => {
    bars[chosen]?.classList.remove("chosen");
    chosen = index;
    bars[chosen]?.classList.add("chosen");
    readout.textContent = bars[chosen]?.getAttribute("title") ?? "";
  };
  bars.forEach((bar, index) => bar.addEventListener("pointerenter", () => choose(index)));
  stepByKeys(frame, bars.length, () => chosen, choose);
}

/** @param {Timeline} timeline */
export function streams({ end_ns: endNs, tracks, tracks_left_out, untimed_launches }) {
  const ticks = linearOver([endNs])
    .ticks.filter((ns) => ns <= endNs)
    .map((ns) => el("span", { style: `left: ${(100 * ns) / endNs}%` }, ns ? duration(ns) : "0"));
  const rows = tracks.map(({ name, bars }) => [
    el("span", { class: "stream-name" }, name),
    el(
      "div",
      { class: "stream" },
      bars.map((bar) => drawBar(bar, endNs)),
    ),
  ]);
  const label = "The launches and copies of each stream. The arrow keys read them.";
  const frame = el(
    "div",
    { class: "streams", tabindex: 0, role: "img", "aria-label": label },
    rows,
    el("div", { class: "stream-ticks" }, ticks),
  );
  const readout = el("p", { class: "stream-readout", "aria-live": "polite" });
  makeReadable(frame, readout);
  const remarks = [
    `The last ends at ${duration(endNs)}.`,
    tracks.some(({ bars }) => bars.some(({ count }) => count > 1)) &&
      "Short neighbours of one kind are drawn as one bar.",
    tracks_left_out > 0 && `Left out: ${counted(tracks_left_out, "further stream")}.`,
    untimed_launches > 0 &&
      `Left out: ${counted(untimed_launches, "launch", "launches")} without a start time.`,
  ];
  const shown = KINDS.filter(([kind]) => frame.querySelector(`.kind-${kind}`));
  return [
    legend(shown.map(([kind, meaning]) => [`kind-${kind}`, meaning])),
    frame,
    readout,
    note(remarks.filter(Boolean).join(" ")),
  ];
}
