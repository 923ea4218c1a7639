// The message that the alert in a form would send, kept up to date as the form changes.
import { api } from "../kit/api.js";
import { fill, h } from "../kit/dom.js";

const TYPING_PAUSE_MS = 300;

export function messagePreview() {
  const element = h("section.message-preview", { "aria-label": "Preview of the message", hidden: true });

  /** `draft()` gives the alert as `fields` now have it. */
  function follow(fields, draft) {
    let [asked, pause] = [0];
    async function show() {
      const turn = ++asked;
      const content = await previewOf(draft).catch((error) => h("p.faint", `No preview. ${error.message}`));
      if (turn !== asked) return;
      element.hidden = !content;
      fill(element, content);
    }
    fields.addEventListener("input", () => {
      clearTimeout(pause);
      pause = setTimeout(show, TYPING_PAUSE_MS);
    });
    show();
  }
  return { element, follow };
}

async function previewOf(draft) {
  const alert = await draft();
  if (alert.url !== undefined) return null;
  const { subject, text, is_example: isExample } = await api.post("/v1/subscriptions/preview", alert);
  return [
    h("p.faint", isExample ? "An example, since no recent change would have been sent" : "What it would have sent of recent changes"),
    h("div.message", { tabindex: 0 }, h("strong", { dir: "auto" }, subject), h("p", text)),
  ];
}
