// What the owner can do on a personal page. The buttons are in the server's markup.
import { api, loadSession } from "../kit/api.js";
import { say, whileBusy } from "../kit/dom.js";
import { showNavigation } from "../kit/navigation.js";
import { allowArranging } from "./arranging.js";
import { page } from "./main.js";

const VISIT_EVERY_MS = 60_000;

const path = `/v1/pages/${page.id}`;
const signedIn = loadSession();
const dialogs = () => import("./dialogs.js");
const notes = () => import("./notes.js");
const actions = {
  "page-settings": async () => (await dialogs()).editPage(path).then(() => showNavigation(page.id)),
  share: async () => (await dialogs()).sharePage(path),
  "mark-read": () => api.post(`${path}/visits`, { mark_read: true }),
  "tile-settings": async (tile) => (await dialogs()).editTile(path, tile.id),
  "add-note": async () => (await notes()).addNote(path, "text"),
  "add-links": async () => (await notes()).addNote(path, "links"),
  "note-settings": async (tile) => (await notes()).editNote(path, tile.id),
  "table-settings": async (tile) => (await import("./table-settings.js")).editTable(path, tile.id),
  confirm: (tile, { selector, snapshot }) =>
    api.patch(`/v1/components/${tile.id}`, { selector, snapshot: +snapshot, confirms: true }),
};
document.addEventListener("click", ({ target }) => {
  const pressed = target.closest("[data-action]");
  if (!pressed) return;
  const act = async () => {
    await signedIn;
    await actions[pressed.dataset.action](pressed.closest(".tile"), pressed.dataset);
    await page.refresh();
  };
  whileBusy(pressed, act, (error) => say(error.message));
});
const pathOf = (tile) => `${path}/${tile.matches(".note") ? "notes" : tile.matches(".table") ? "tables" : "tiles"}/${tile.id}`;
allowArranging(page, (tile, change) => signedIn.then(() => api.patch(pathOf(tile), change)));
page.addEventListener("sort", ({ detail }) => signedIn.then(() => api.patch(pathOf(detail.tile), detail.order)).catch((error) => say(error.message)));

const markRead = document.querySelector("[data-action=mark-read]");
page.addEventListener("change", () => (markRead.hidden = !page.grid.querySelector("mark")));
localStorage.setItem("page", page.id);
setInterval(() => document.hidden || api.post(`${path}/visits`).catch(() => {}), VISIT_EVERY_MS);
if (await signedIn) await showNavigation(page.id);
