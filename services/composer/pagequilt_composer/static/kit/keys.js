// A screen's single-key shortcuts. They can be turned off, as speech input would trigger them.
import { h, say } from "./dom.js";
import { infoDialog, tick } from "./forms.js";

const areOn = () => localStorage.getItem("keys") !== "off";

/** `keys` are a key, what it does in words, and its action. Returns what shows them to the user. */
export function useKeys(keys, signal) {
  const all = [...keys, ["?", "Show these keys", showKeys]];
  function showKeys() {
    const toggle = tick("Use these keys", "keys", areOn());
    toggle.onchange = ({ target }) => localStorage.setItem("keys", target.checked ? "on" : "off");
    return infoDialog("Keys", h("dl.keys", all.map(([key, meaning]) => [h("dt", h("kbd", key)), h("dd", meaning)])), toggle);
  }
  async function onKey(event) {
    const isTyping = event.target.closest?.("input:not([type=checkbox]), textarea, select, dialog");
    const [, , action] = all.find(([key]) => key === event.key) ?? [];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey || !areOn()) return;
    event.preventDefault();
    try {
      await action();
    } catch (error) {
      say(error.message);
    }
  }
  addEventListener("keydown", onKey, { signal });
  return showKeys;
}
