// Charts grow into place, and a canvas does so without a change to the DOM.

const GROWING_MS = 2500; // a drawing that changes for longer is an animation
const REST_MS = 800; // after which a stroke begins a new picture
const ICON_PIXELS = 48;
const MOST_PIXEL_CHARACTERS = 2_000_000; // for all canvases of a frame
const LARGE_PNG_CHARACTERS = 100_000;
const strokes = new WeakMap(); // for each drawing, when its last pictures were begun
const animated = new WeakSet();
const outermostSvg = (part) => (part.ownerSVGElement ? outermostSvg(part.ownerSVGElement) : part);

function noteStroke(drawing) {
  const time = now();
  const { starts, last } = strokes.get(drawing) ?? { starts: [], last: -Infinity };
  if (time - last > REST_MS) starts.splice(0, starts.push(time) - 3);
  strokes.set(drawing, { starts, last: time });
  const ticks = Math.abs(starts[0] + starts[2] - 2 * starts[1]) < 200; // evenly, as a clock does
  if (ticks || time - starts.at(-1) > GROWING_MS) animated.add(drawing);
  if (!animated.has(drawing)) lastChange = time;
}

let watchesStrokes = false;
HTMLCanvasElement.prototype.getContext = new Proxy(HTMLCanvasElement.prototype.getContext, {
  apply(original, canvas, [kind, options]) {
    if (!watchesStrokes) watchStrokes();
    // WebGL would discard each picture once it is on the screen.
    const kept = /webgl/.test(kind) ? { ...options, preserveDrawingBuffer: true } : options;
    return original.call(canvas, kind, kept);
  },
});

function watchStrokes() {
  watchesStrokes = true;
  const note = ({ canvas }) => canvas.isConnected && noteStroke(canvas);
  for (const name of ["clearRect", "fillRect", "fill", "stroke", "drawImage", "putImageData"]) {
    spyOn(CanvasRenderingContext2D.prototype, name, note);
  }
  for (const kind of [WebGLRenderingContext, WebGL2RenderingContext]) spyOn(kind.prototype, "clear", note);
}

/** Empty if it is blank, or holds another site's picture, which no script may read. */
function pixelsOf(canvas) {
  const blank = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
  try {
    const png = canvas.toDataURL();
    if (png === blank.toDataURL()) return "";
    return png.length > LARGE_PNG_CHARACTERS ? canvas.toDataURL("image/webp", 0.85) : png;
  } catch {
    return "";
  }
}

function writeDownDrawings() {
  let room = MOST_PIXEL_CHARACTERS;
  for (const drawing of all("canvas, svg:not(svg svg)")) {
    const { width, height } = drawing.getBoundingClientRect();
    const isAnimated = drawing.toggleAttribute("data-pagequilt-animated", animated.has(drawing));
    if (drawing.localName === "canvas") {
      const isWallpaper = isAnimated && width >= innerWidth - 20 && getComputedStyle(drawing).position !== "static";
      const pixels = width && !isWallpaper && pixelsOf(drawing);
      if (!pixels || pixels.length > room) continue;
      room -= pixels.length;
      drawing.setAttribute("data-pagequilt-pixels", pixels);
    } else if (Math.max(width, height) <= ICON_PIXELS || !Math.min(width, height)) continue;
    drawing.setAttribute("data-pagequilt-drawing", `${Math.round(width)} ${Math.round(height)}`);
  }
}
