// Fields, forms and dialogs.
import { button, h, whileBusy } from "./dom.js";
import { explain } from "./faults.js";

let fieldCount = 0;

function labelled(label, control, hint) {
  control.id = `field-${++fieldCount}`;
  if (hint) control.setAttribute("aria-describedby", `${control.id}-hint`);
  return h(
    "div.field",
    h("label", { for: control.id }, label),
    control,
    hint && h("span.faint", { id: `${control.id}-hint` }, hint),
  );
}

/**
 * A refusal finds its field by `name`, or by `sentAs` if the request calls it something else.
 * `unit` is how many of the API's units make one of the field's: 60 shows seconds as minutes.
 */
export function field(label, name, { hint, value, unit, sentAs, ...attributes } = {}) {
  const own = { value: unit && value ? value / unit : value, "data-unit": unit, "data-sent-as": sentAs };
  return labelled(label, h("input", { name, autocomplete: "off", ...own, ...attributes }), hint);
}

export function textArea(label, name, { hint, value, ...attributes } = {}) {
  const control = h("textarea", { name, rows: 2, spellcheck: "false", ...attributes }, value);
  return labelled(label, control, hint);
}

/** `options` are pairs of a value and its label. */
export function choice(label, name, options, { hint, value, ...attributes } = {}) {
  const items = options.map(([key, text]) => h("option", { value: key, selected: key === value }, text));
  return labelled(label, h("select", { name, ...attributes }, items), hint);
}

export function tick(label, name, checked = false) {
  return h("label.tick", h("input", { type: "checkbox", name, checked }), label);
}

export const sideBySide = (...fields) => h("div.side-by-side", fields);
export const linesOf = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export function valuesOf(form) {
  const values = {};
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type === "checkbox") values[control.name] = control.checked;
    else if (control.type === "file") values[control.name] = control.files[0];
    else if (control.type === "number") values[control.name] = control.value ? control.value * (control.dataset.unit ?? 1) : null;
    else values[control.name] = control.value;
  }
  return values;
}

/** A form that hands its values to `submit`, and keeps them, with the reason, if that fails. */
export function form(fields, label, submit, ...otherButtons) {
  const alert = h("p.notice.bad", { role: "alert" });
  const go = h("button.primary", label);
  const element = h("form", fields, alert, h("div.actions", otherButtons, go));
  element.onsubmit = (event) => {
    event.preventDefault();
    alert.textContent = "";
    for (const faulty of element.querySelectorAll("[aria-invalid]")) faulty.ariaInvalid = null;
    whileBusy(go, () => submit(valuesOf(element)), refuse);
  };
  function refuse(error) {
    const { message, controls } = explain(error, element);
    alert.textContent = message;
    for (const control of controls) {
      control.ariaInvalid = "true";
      unfold(control);
    }
    controls[0]?.focus({ preventScroll: true });
    alert.scrollIntoView({ block: "nearest" });
  }
  // The browser cannot point at a field that is folded away.
  element.addEventListener("invalid", ({ target }) => unfold(target), true);
  return element;
}

function unfold(control) {
  for (let fold = control.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

/** Show what `build(close)` returns. Resolves to what `close` was given; Escape gives undefined. */
export function dialog(title, build) {
  return new Promise((resolve) => {
    let result;
    const element = h("dialog", { "aria-label": title }, h("h2", title));
    const close = (value) => {
      result = value;
      element.close();
    };
    element.onclose = () => {
      element.remove();
      resolve(result);
    };
    element.append(...[build(close)].flat());
    document.body.append(element);
    element.showModal();
  });
}

/** Resolves to what `submit` returned, or true; undefined if cancelled. */
export function formDialog(title, fields, label, submit) {
  return dialog(title, (close) =>
    form(
      fields,
      label,
      async (values) => close((await submit(values)) ?? true),
      button("Cancel", () => close()),
    ),
  );
}

export function confirmDialog(title, consequence, label, action) {
  return formDialog(title, h("p", consequence), label, action);
}

export function renameDialog(title, present, save) {
  return formDialog(title, field("Name", "name", { value: present }), "Save", ({ name }) => save(name));
}

export function infoDialog(title, ...content) {
  return dialog(title, (close) => [
    h("div.stack", content, h("p.notice.bad", { role: "alert" })),
    h("div.actions", button("Done", () => close(), ".primary")),
  ]);
}

export function secretDialog(title, explanation, secret) {
  const shown = field("Copy it now: it is shown only once", "secret", { value: secret, readonly: true });
  const input = shown.querySelector("input");
  input.onfocus = () => input.select();
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(secret);
    copy.textContent = "Copied";
  });
  // Browsers offer the clipboard only over TLS and on localhost.
  return infoDialog(title, h("p", explanation), shown, navigator.clipboard && h("div.actions", copy));
}
