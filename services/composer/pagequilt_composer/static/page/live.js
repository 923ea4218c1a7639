// Keeps a personal page current. The server alone draws tiles: when its stream tells of a change,
// the page is fetched again and only what differs is swapped in, so other frames do not reload.
import { updateAges } from "../kit/time.js";

const RECONNECT_MS = 5000;

export class LivePage extends EventTarget {
  grid = document.querySelector(".tiles");
  id = this.grid.dataset.page;
  isHeld = false; // while the user drags, nothing may move under the pointer
  #drawn = new WeakMap(); // each part of a tile, as the server sent it
  #stream;
  #loading = null;
  #isStale = false;

  constructor() {
    super();
    for (const tile of this.grid.children) this.#adopt(tile);
    updateAges();
    // Browsers allow six connections to a server, so tabs in the background give theirs up.
    document.addEventListener("visibilitychange", () => this.#connect());
    this.#connect();
  }

  async refresh() {
    this.#isStale = true;
    this.#loading ??= this.#catchUp().finally(() => (this.#loading = null));
    return this.#loading;
  }

  #connect() {
    this.#stream?.close();
    if (document.hidden) return;
    const stream = (this.#stream = new EventSource(`/v1/pages/${this.id}/live${location.search}`));
    const notice = document.querySelector("#connection");
    const refresh = () => this.refresh().catch(() => {}); // the stream reports the outage
    for (const name of ["page", "tile", "gone"]) stream.addEventListener(name, refresh);
    stream.onopen = () => (notice.textContent = "");
    stream.onerror = () => {
      notice.textContent = "pagequilt cannot be reached, so these tiles may be out of date.";
      if (stream.readyState !== EventSource.CLOSED) return;
      refresh();
      setTimeout(() => stream === this.#stream && this.#connect(), RECONNECT_MS);
    };
  }

  async #catchUp() {
    while (this.#isStale && !this.isHeld) {
      this.#isStale = false;
      const response = await fetch(location.href);
      // Its owner has deleted it, here or in another tab.
      if (response.status === 404 && "owner" in this.grid.dataset) return location.replace("/");
      // What is being typed is kept. Saving it asks the user to sign in.
      if (response.status === 401 && document.querySelector("dialog[open]")) return;
      if ([401, 404].includes(response.status)) return location.reload();
      if (!response.ok) return;
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      await this.#preloadClips(fresh);
      if (!this.isHeld) this.#apply(fresh);
    }
  }

  /** With the new clip in the cache, a tile does not go blank while it is swapped. */
  #preloadClips(fresh) {
    const addressIn = (tile) => tile?.querySelector("iframe")?.getAttribute("src");
    const replaced = [...fresh.querySelectorAll(".tile")].filter((next) => {
      const present = addressIn(document.getElementById(next.id));
      return present && addressIn(next) && addressIn(next) !== present;
    });
    return Promise.allSettled(replaced.map((next) => fetch(addressIn(next)).then((clip) => clip.blob())));
  }

  #apply(fresh) {
    document.title = fresh.title;
    document.querySelector("h1").textContent = fresh.querySelector("h1").textContent;
    document.querySelector(".empty").hidden = fresh.querySelector(".empty").hidden;
    const tiles = [...fresh.querySelectorAll(".tile")].map((next) => {
      const tile = document.getElementById(next.id);
      return tile ? this.#update(tile, next) : this.#adopt(next);
    });
    arrange(this.grid, tiles);
    updateAges();
    this.dispatchEvent(new Event("change"));
  }

  #adopt(tile) {
    for (const part of tile.children) this.#drawn.set(part, part.outerHTML);
    tile.addEventListener("load", () => markNewItems(tile), true);
    markNewItems(tile);
    return tile;
  }

  #update(tile, next) {
    for (const { name, value } of next.attributes) tile.setAttribute(name, value);
    const present = new Map([...tile.children].map((part) => [this.#drawn.get(part), part]));
    const parts = [...next.children].map((part) => {
      const markup = part.outerHTML;
      this.#drawn.set(part, markup);
      return present.get(markup) ?? part;
    });
    arrange(tile, parts);
    markNewItems(tile);
    return tile;
  }
}

/** Make `children` the parent's, moving as few as may be: a frame that moves loads again. */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  children.forEach((child, n) => {
    const there = parent.children[n] ?? null;
    if (there === child) return;
    if (child.parentNode === parent && parent.moveBefore) parent.moveBefore(child, there);
    else parent.insertBefore(child, there);
  });
}

/** The titles of these items in a clip. An older item may have the same title, but seldom the same link. */
function elementsOf(items, clip) {
  if (!items.length) return [];
  const bare = (element) => element.textContent.replace(/\s+/g, "");
  const namesakes = new Map(items.map((item) => [bare(item), []]));
  for (const element of clip.querySelectorAll("*")) {
    const found = namesakes.get(bare(element));
    if (found?.at(-1)?.contains(element)) found.pop();
    found?.push(element);
  }
  return items.flatMap((item) => {
    const found = namesakes.get(bare(item));
    const link = item.querySelector("a")?.href;
    const linked = found.filter((each) => link && each.closest("a")?.href === link);
    if (linked.length) return linked;
    return found.length <= items.filter((each) => bare(each) === bare(item)).length ? found : [];
  });
}

/** Highlight, in the clip itself, the items that the tile lists as new. */
function markNewItems(tile) {
  const clip = tile.querySelector("iframe")?.contentDocument?.body;
  if (!clip) return;
  for (const marked of clip.querySelectorAll("[data-pq-new]")) {
    marked.style.removeProperty("box-shadow");
    delete marked.dataset.pqNew;
  }
  for (const element of elementsOf([...tile.querySelectorAll(".new-items li")], clip)) {
    element.dataset.pqNew = "";
    element.style.setProperty("box-shadow", "inset 0 0 0 100vmax #ffd43b4d", "important");
  }
}
