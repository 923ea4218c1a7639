// A bookmark that opens the picker on the page in front of the user, at the words that they selected.
import { h, say } from "../kit/dom.js";

/** Any site can link here. Only the bookmarklet knows this key, so only it needs no further click. */
function key() {
  if (!localStorage.getItem("bookmarklet")) localStorage.setItem("bookmarklet", crypto.getRandomValues(new Uint32Array(4)).join(""));
  return localStorage.getItem("bookmarklet");
}

export const isFromBookmarklet = (query) => query.has("url") && query.get("key") === key();

export function bookmarklet() {
  const query = `new URLSearchParams({url:location.href,find:String(getSelection()).trim().slice(0,80),key:'${key()}'})`;
  const onclick = (event) => {
    event.preventDefault();
    say("Drag it to your bookmarks bar, and click it there when you are on another site.");
  };
  const href = `javascript:void open('${location.origin}/#/add?'+${query},'_blank','noopener')`;
  return h("a.button.small", { href, onclick }, "Add to pagequilt");
}
