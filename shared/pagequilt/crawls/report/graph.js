// The link graph, on a canvas. Pages lie on rings by depth, in the wedge of the page that led to them.

const ALL_EDGES = 3000; // past this, only the links that led to each page are drawn unasked

function layOut(site) {
  const nodes = new Map(site.pages.map((page) => [page.number, { page, leaves: 0, ring: 0, used: 0 }]));
  const inOrder = [...nodes.values()];
  const [root, ...others] = inOrder;
  for (const node of others) {
    node.parent = (node.page.parent < node.page.number && nodes.get(node.page.parent)) || root;
    node.ring = node.parent.ring + 1;
  }
  // A parent is visited before its children, so two passes replace a recursion.
  for (const node of others.toReversed()) node.parent.leaves += node.leaves ||= 1;
  const rings = others.reduce((most, node) => Math.max(most, node.ring), 1);
  const crowds = new Array(rings + 1).fill(0);
  for (const node of others) crowds[node.ring] += 1;
  Object.assign(root, { start: 0, x: 0, y: 0 });
  for (const node of others) {
    node.start = node.parent.start + node.parent.used;
    node.parent.used += node.leaves;
    const angle = ((node.start + node.leaves / 2) / root.leaves) * 2 * Math.PI;
    // A crowded ring widens into a band.
    const band = Math.min(crowds[node.ring] / 1200, 0.7) * ((node.page.number * 0.618034) % 1);
    const radius = (node.ring - band) / rings;
    Object.assign(node, { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) });
  }
  return nodes;
}

function colourOf(page) {
  if (page.error || page.status >= 400) return "error";
  if (page.only_visitor) return "visitor";
  return page.only_crawler ? "crawler" : "plain";
}

function showGraph(site) {
  if (!site.pages.length) return fill(byId("graph"), "There are no pages.");
  const nodes = layOut(site);
  const edges = site.pages.reduce((sum, page) => sum + (page.links_to?.length ?? 0), 0);
  const canvas = element("canvas", { role: "img", "aria-label": "The link graph. The table below lists the same pages." });
  const hint = "Point at a page to see its links, and click for more. Drag to move; Ctrl and the wheel zoom.";
  const caption = element("p", { class: "quiet" }, hint);
  const view = { zoom: 1, x: 0, y: 0 };
  const backdrop = document.createElement("canvas");
  let pointed, dragged;

  const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
  const targetsOf = (node) => (node.page.links_to ?? []).map((number) => nodes.get(number)).filter(Boolean);

  function drawEdges(pen, pairs, name, alpha) {
    Object.assign(pen, { strokeStyle: colour(name), globalAlpha: alpha });
    for (const [from, to] of pairs) {
      pen.beginPath();
      pen.moveTo(from.left, from.top);
      pen.lineTo(to.left, to.top);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  function drawDot(pen, node, size) {
    pen.beginPath();
    pen.arc(node.left, node.top, size, 0, 2 * Math.PI);
    pen.fill();
  }

  function drawAll() {
    const { clientWidth: width, clientHeight: height } = canvas;
    for (const each of [canvas, backdrop]) {
      Object.assign(each, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      each.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const all = [...nodes.values()];
    const grain = Math.min(Math.max(22 / nodes.size ** 0.38, 0.9) * view.zoom ** 0.5, 5);
    for (const node of all) {
      node.left = width / 2 + view.x + node.x * (Math.min(width, height * 1.7) / 2 - 16) * view.zoom;
      node.top = height / 2 + view.y + node.y * (height / 2 - 16) * view.zoom;
      node.size = grain * (1 + Math.log10(1 + (node.page.linked_from ?? 0)) / 2);
    }
    const pen = backdrop.getContext("2d");
    if (edges <= ALL_EDGES) drawEdges(pen, all.flatMap((node) => targetsOf(node).map((to) => [node, to])), "quiet", 0.1);
    drawEdges(pen, all.slice(1).map((node) => [node.parent, node]), "quiet", Math.min(0.35, (4 * view.zoom ** 0.5) / nodes.size ** 0.5));
    for (const name of ["plain", "crawler", "visitor", "error"]) {
      pen.fillStyle = colour(name);
      for (const node of all) if (colourOf(node.page) === name) drawDot(pen, node, node.size);
    }
    drawPointed();
  }

  function drawPointed() {
    const pen = canvas.getContext("2d");
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(backdrop, 0, 0, canvas.clientWidth, canvas.clientHeight);
    fill(caption, pointed ? `${site.shortUrl(pointed.page.url)}  ·  ${pointed.page.title}` : hint);
    if (!pointed) return;
    drawEdges(pen, targetsOf(pointed).map((to) => [pointed, to]), "ink", 0.6);
    pen.fillStyle = colour("ink");
    drawDot(pen, pointed, pointed.size + 2);
  }

  let isDue = false;
  function redraw() {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      drawAll();
    });
  }

  function zoomBy(factor, x = 0, y = 0) {
    const zoom = Math.min(Math.max(view.zoom * factor, 1), 200);
    const moved = (from, about) => (zoom === 1 ? 0 : about + ((from - about) * zoom) / view.zoom);
    Object.assign(view, { x: moved(view.x, x), y: moved(view.y, y), zoom });
    redraw();
  }

  function pointAt({ offsetX, offsetY }) {
    let [nearest, least] = [null, 14];
    for (const node of nodes.values()) {
      const distance = Math.hypot(node.left - offsetX, node.top - offsetY);
      if (distance < least) [nearest, least] = [node, distance];
    }
    pointed = nearest;
    drawPointed();
  }

  canvas.addEventListener("pointerdown", () => (dragged = 0));
  canvas.addEventListener("pointermove", (event) => {
    if (!event.buttons) return pointAt(event);
    dragged += Math.hypot(event.movementX, event.movementY);
    Object.assign(view, { x: view.x + event.movementX, y: view.y + event.movementY });
    redraw();
  });
  canvas.addEventListener("click", (event) => {
    pointAt(event);
    if (pointed && dragged < 4) showPage(site, pointed.page);
  });
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(event.deltaY < 0 ? 1.2 : 1 / 1.2, event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2);
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

  const meanings = { plain: "page", visitor: "a visitor sees more", crawler: "has hidden content", error: "failed" };
  const legend = Object.entries(meanings).map(([name, meaning]) => element("span", { class: name }, meaning));
  const controls = [action("Zoom in", () => zoomBy(1.6)), action("Zoom out", () => zoomBy(1 / 1.6)), action("Fit", () => zoomBy(0))];
  fill(byId("graph"), element("div", { class: "bar" }, element("p", { class: "legend grow" }, legend), controls), canvas, caption);
  new ResizeObserver(redraw).observe(canvas);
}
