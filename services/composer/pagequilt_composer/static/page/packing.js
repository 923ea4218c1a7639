// Where each tile goes. A tile takes the first place that it fits, as in a dense CSS grid, and then
// tiles grow into the holes that are left. Their stored sizes stay as they are.

const FRAME_MARGIN = 16; // pixels
const MOST_GROWTH = 2; // rows
const MOST_STRETCH = 80; // pixels, within the room that page.css leaves a tile on a phone

export const spanOf = (tile, side) => +tile.style.getPropertyValue(`--${side}`);
export const columnsOf = (grid) => +getComputedStyle(grid).getPropertyValue("--columns");

export function packTiles(grid) {
  const tiles = [...grid.children].filter((tile) => !tile.hidden).sort((a, b) => a.style.order - b.style.order);
  const sizes = tiles.map((tile) => ({ width: spanOf(tile, "width"), height: spanOf(tile, "height") }));
  // Whoever drags a tile must see its true size.
  pack(sizes, columnsOf(grid), !grid.querySelector(".held")).forEach(({ x, y, width, height }, n) =>
    tiles[n].style.setProperty("--area", `${y + 1} / ${x + 1} / span ${height} / span ${width}`),
  );
  if (columnsOf(grid) === 1) fitFrames([...grid.querySelectorAll("iframe")]);
}

/** With no neighbour to line up with, a frame takes its block's height, unless that is far more. */
function fitFrames(frames) {
  for (const frame of frames) frame.style.removeProperty("--fitted");
  const spare = frames.map((frame) => {
    const block = frame.contentDocument?.querySelector("[data-pq=clip]")?.getBoundingClientRect();
    const needed = block?.height && block.bottom + frame.contentWindow.scrollY + FRAME_MARGIN;
    return needed && needed < frame.offsetHeight + MOST_STRETCH ? `${Math.ceil(needed)}px` : "";
  });
  frames.forEach((frame, n) => frame.style.setProperty("--fitted", spare[n]));
}

/** For each `{width, height}`, an area `{x, y, width, height}`. */
export function pack(sizes, columns, fillsHoles = true, retries = 24) {
  const taken = new Set();
  const floors = Array(columns).fill(0); // for each column, the row below its lowest tile
  const cellsOf = ({ x, y, width, height }) =>
    Array.from({ length: width * height }, (_, n) => [x + (n % width), y + Math.floor(n / width)]);
  const isFree = ([x, y]) => x >= 0 && x < columns && y >= 0 && !taken.has(y * columns + x);
  const isHole = (cell) => isFree(cell) && cell[1] < floors[cell[0]];

  function take(area) {
    for (const [x, y] of cellsOf(area)) {
      taken.add(y * columns + x);
      floors[x] = Math.max(floors[x], y + 1);
    }
    return area;
  }

  function place({ width, height }) {
    for (let cell = 0; ; cell++) {
      if (taken.has(cell)) continue;
      const area = { x: cell % columns, y: Math.floor(cell / columns), width: Math.min(width, columns), height };
      if (cellsOf(area).every(isFree)) return take(area);
    }
  }

  function grow(area, [across, down]) {
    const { x, y, width, height } = area;
    const edge = across
      ? { x: across < 0 ? x - 1 : x + width, y, width: 1, height }
      : { x, y: down < 0 ? y - 1 : y + height, width, height: 1 };
    if (!cellsOf(edge).every(isFree) || !cellsOf(edge).some(isHole)) return false;
    take(edge);
    return Object.assign(area, { x: Math.min(x, edge.x), y: Math.min(y, edge.y), width: width + Math.abs(across), height: height + Math.abs(down) });
  }

  const areas = sizes.map(place);
  if (!fillsHoles) return areas;

  function fillHoles(mostRows) {
    for (const side of [[0, 1], [1, 0], [0, -1], [-1, 0]]) {
      areas.forEach((area, n) => {
        while ((side[0] || area.height < sizes[n].height + mostRows) && grow(area, side));
      });
    }
  }

  // A tile that grew by many rows would be mostly blank, so the wide tile under a deep hole gives up a column.
  fillHoles(MOST_GROWTH);
  const floor = areas.findIndex((area) => area.width > 1 && cellsOf({ ...area, y: area.y - 1, height: 1 }).some(isHole));
  if (floor < 0 || !retries) {
    fillHoles(Infinity);
    return areas;
  }
  return pack(sizes.with(floor, { ...sizes[floor], width: Math.max(1, Math.min(sizes[floor].width, columns) - 1) }), columns, true, retries - 1);
}
