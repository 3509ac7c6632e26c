// The views, in the order of their tabs. The page opens on the first that has something to show.
import { view as grid } from "#page/views/grid.js";
import { view as memory } from "#page/views/memory.js";
import { view as overview } from "#page/views/overview.js";
import { view as warp } from "#page/views/warp.js";
import { view as source } from "#page/views/source.js";

/** @type {import("#page/types.js").View[]} */
export const views = [
  overview,
  warp,
  memory,
  grid,
  source,
];
