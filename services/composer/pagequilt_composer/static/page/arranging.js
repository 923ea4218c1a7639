// Moving and resizing tiles, by pointer or by arrow keys.
import { say } from "../kit/dom.js";
import { arrange } from "./live.js";
import { columnsOf, packTiles, spanOf } from "./packing.js";

const MAX_SPAN = 12;
const EDGE = 60; // pixels from the window's top or bottom within which a drag scrolls
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const within = (value, least, most) => Math.min(Math.max(value, least), most);

/** `save(tile, change)` stores a tile's new position or size. */
export function allowArranging(page, save) {
  const { grid } = page;
  const columns = () => columnsOf(grid);
  let saving = Promise.resolve();
  let unsaved = 0;

  function resize(tile, width, height) {
    // A narrow window shows fewer columns than the tile may have; that is no reason to lose them.
    const keepsWidth = width >= columns() && spanOf(tile, "width") >= columns();
    const size = { width: keepsWidth ? spanOf(tile, "width") : within(width, 1, columns()), height: within(height, 1, MAX_SPAN) };
    for (const side in size) tile.style.setProperty(`--${side}`, size[side]);
    return size;
  }

  function reordered(tile, position) {
    const others = [...grid.children].filter((each) => each !== tile);
    return others.toSpliced(position, 0, tile);
  }

  function commit(tile, change) {
    if ("position" in change) {
      const focused = document.activeElement;
      arrange(grid, reordered(tile, change.position));
      focused.focus();
    }
    packTiles(grid);
    page.isHeld = true;
    unsaved += 1;
    saving = saving
      .then(() => save(tile, change))
      .catch((error) => say(error.message))
      .then(() => {
        page.isHeld = --unsaved > 0 || grid.querySelector(".held") !== null;
        page.refresh();
      });
  }

  function dragToMove(tile) {
    let order = [...grid.children];
    let passed = null;
    return (event) => {
      const over = document.elementFromPoint(event.clientX, event.clientY)?.closest(".tile");
      // Tiles of unlike sizes would swap back and forth under a resting pointer.
      if (over && over !== tile && over !== passed) {
        order = reordered(tile, order.indexOf(over));
        order.forEach((each, n) => (each.style.order = n));
      }
      passed = over;
      return { position: order.indexOf(tile) };
    };
  }

  function dragToResize(tile, start) {
    // It may have grown into a hole, and the drag starts from the size that is seen.
    const across = grid.offsetWidth / columns();
    const width = Math.round(tile.offsetWidth / across);
    const height = +tile.style.getPropertyValue("--area").match(/span (\d+)/)[1];
    const down = tile.offsetHeight / height;
    return ({ pageX, pageY }) =>
      resize(tile, width + Math.round((pageX - start.pageX) / across), height + Math.round((pageY - start.pageY) / down));
  }

  grid.addEventListener("pointerdown", (start) => {
    const handle = start.target.closest(start.pointerType === "mouse" ? ".grip, .corner, .tile h2" : ".grip, .corner");
    if (!handle || start.button) return;
    const tile = handle.closest(".tile");
    const follow = handle.matches(".corner") ? dragToResize(tile, start) : dragToMove(tile);
    let change;
    page.isHeld = true;
    tile.classList.add("held");
    handle.setPointerCapture(start.pointerId);
    handle.onpointermove = (event) => {
      scrollBy(0, Math.min(0, event.clientY - EDGE) / 3 + Math.max(0, event.clientY - innerHeight + EDGE) / 3);
      change = follow(event);
      packTiles(grid);
    };
    handle.onpointerup = handle.onpointercancel = () => {
      handle.onpointermove = handle.onpointerup = handle.onpointercancel = null;
      tile.classList.remove("held");
      for (const each of grid.children) each.style.order = "";
      page.isHeld = unsaved > 0;
      if (change) commit(tile, change);
      else page.refresh();
    };
  });

  grid.addEventListener("keydown", (event) => {
    const [across, down] = ARROWS[event.key] ?? [];
    if (across === undefined || !event.target.matches(".grip, .corner")) return;
    event.preventDefault();
    const tile = event.target.closest(".tile");
    if (event.target.matches(".corner")) {
      const size = resize(tile, Math.min(spanOf(tile, "width"), columns()) + across, spanOf(tile, "height") + down);
      say(`${size.width} wide, ${size.height} high.`);
      return commit(tile, size);
    }
    const position = within([...grid.children].indexOf(tile) + across + down, 0, grid.children.length - 1);
    say(`Place ${position + 1} of ${grid.children.length}.`);
    commit(tile, { position });
  });
}
