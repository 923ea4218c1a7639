// What a script adds to a personal page. The owner's page has owner.js, which adds the editing.
import { keepFitted } from "./fitting.js";
import { LivePage } from "./live.js";
import { packTiles } from "./packing.js";
import { allowSearching } from "./searching.js";
import { allowSorting } from "./tables.js";

export const page = new LivePage();
keepFitted(page.grid);
const pack = () => packTiles(page.grid);
pack();
addEventListener("resize", pack);
page.addEventListener("change", pack);
page.grid.addEventListener("load", pack, true);
allowSearching(page);
allowSorting(page);
