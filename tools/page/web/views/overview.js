// What matters most, in words.
import { el } from "#page/dom.js";
import { card } from "#page/parts.js";

/** @type {import("#page/types.js").View} */
export const view = {
  id: "overview",
  title: "Overview",
  applies: ({ report }) => report.profile !== undefined,
  render: ({ kernel }) =>
    el("div", {}, kernel?.advice.map((advice) => card(advice.name, advice.pattern))),
};
