// The views, in the order of their tabs. The page opens on the first that has something to show.
import { view as overview } from "#page/views/overview.js";

/** @type {import("#page/types.js").View[]} */
export const views = [
  overview,
];
