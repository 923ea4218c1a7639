// What a script adds to a personal page. A read-only link gets the live updates alone.
import { keepFitted } from "./fitting.js";
import { LivePage } from "./live.js";

const page = new LivePage();
keepFitted(page.grid);
if ("owner" in page.grid.dataset) (await import("./owner.js")).offerEditing(page);
