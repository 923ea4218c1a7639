// Using the page in the picker: each click, text or choice becomes a step of the source.
import { api, withQuery } from "../kit/api.js";
import { button, h } from "../kit/dom.js";
import { choice, field, formDialog, tick } from "../kit/forms.js";
import { hint } from "../kit/parts.js";
import { stepList } from "../screens/source-steps.js";
import { Stage } from "./stage.js";

const CONTROLS = "a, button, input, select, textarea, summary, label, [role=button], [role=tab], [role=option], [role=menuitem]";
const TEXT_FIELDS = "textarea, input:not([type=submit], [type=button], [type=reset], [type=image], [type=checkbox], [type=radio], [type=file], [type=range], [type=color])";
const CONSENT = "[id*=consent i], [class*=consent i], [id*=cookie i], [class*=cookie i], [id*=gdpr i], [id*=onetrust i]";
const SHARED = "You follow blocks of this page already. They are read after these steps too, so a new step may change what they show.";

/** `edit(request)` runs a change of the source, and shows the page after it. */
export function pageUser(source, signal, edit) {
  const { id, snapshot } = source;
  const stage = new Stage(withQuery(`/v1/sources/${id}/snapshot/page`, { snapshot }), signal);
  const status = h("p.unseen", { role: "status" });
  let pointed = null;

  function point(element) {
    pointed = element;
    stage.outline({ pointed: [element] });
  }

  function controlAt(event) {
    const exact = stage.elementAt(event);
    const control = exact?.closest(CONTROLS) ?? exact;
    const labelled = control?.control;
    return labelled?.matches(`select, ${TEXT_FIELDS}`) ? labelled : control;
  }

  function moveBy(step) {
    const controls = [...stage.pickable().values()].filter((each) => each.matches(CONTROLS) && each.checkVisibility());
    point(controls.at((controls.indexOf(pointed) + step) % controls.length) ?? null);
    if (!pointed) return;
    stage.reveal(pointed);
    status.textContent = nameOf(pointed);
  }

  async function use(element) {
    if (!element?.dataset.pqSelector) return;
    const add = (step) => api.post(`/v1/sources/${id}/steps`, { ...step, selector: element.dataset.pqSelector, snapshot });
    if (await askFor(element, add)) edit(async () => {});
  }

  stage.element.classList.add("using");
  stage.element.ariaLabel = "The page. Arrow keys go from one control to the next, and Enter uses it.";
  stage.element.onpointermove = (event) => point(controlAt(event));
  stage.element.onpointerleave = () => point(null);
  stage.element.onclick = (event) => use(controlAt(event));
  const keys = { ArrowRight: () => moveBy(1), ArrowDown: () => moveBy(1), ArrowLeft: () => moveBy(-1), ArrowUp: () => moveBy(-1), Enter: () => use(pointed) };
  stage.element.onkeydown = (event) => {
    if (!keys[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  stage.loaded.then(() => stage.element.classList.add("ready"));

  async function apart() {
    const copy = await api.post("/v1/sources", { url: source.url, render: source.render, proxy_id: source.proxy_id });
    location.hash = location.hash.replace(id, copy.id);
  }

  const render = () => edit(() => api.patch(`/v1/sources/${id}`, { render: "always" }));
  return h(
    "div.picker",
    stage.element,
    h(
      "section.card.panel",
      { "aria-label": "Steps" },
      h("h2", "Steps"),
      hint("Click a tab, a button, a field or a list. Each step is taken again at every check, and found again after a redesign."),
      stepList(source, edit),
      source.pinned > 0 && h("div.notice.remedied", h("span", SHARED), button("Use a separate source", apart)),
      !source.rendered && [hint("Is something missing, such as a consent box? This copy was fetched without the page's scripts."), h("div.actions", button("Fetch it with a browser", render))],
      status,
    ),
  );
}

function nameOf(element) {
  const label = element.labels?.[0]?.firstChild?.textContent;
  const text = element.matches("select, textarea") ? "" : element.innerText;
  const names = [label, text, element.ariaLabel, element.placeholder, element.title, element.value];
  return names.map((name) => name?.trim().slice(0, 60)).find(Boolean) ?? "this";
}

/** A click is confirmed too, since it is made on the real site, and again at each check. */
function askFor(element, add) {
  const name = `“${nameOf(element)}”`;
  const optional = tick("Skip this step when it is not there", "optional", Boolean(element.closest(`body :is(${CONSENT})`)));
  if (element.matches("select")) {
    const options = [...element.options].map(({ label }) => [label, label]);
    return formDialog(`Choose in ${name}`, [choice("Option", "text", options), optional], "Choose", (values) => add({ do: "select", ...values }));
  }
  if (element.matches(TEXT_FIELDS)) {
    const text = field("Text", "text", { hint: "It is shown and exported, so never a password." });
    return formDialog(`Type in ${name}`, [text, tick("Then press Enter", "enter"), optional], "Type", (values) => add({ do: "fill", ...values }));
  }
  return formDialog(`Click ${name}`, optional, "Click", (values) => add({ do: "click", ...values }));
}
