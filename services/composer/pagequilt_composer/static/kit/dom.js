// Building elements. Strings only ever become text nodes, so nothing fetched can be markup.

/** `h("a.button", {href, onclick}, "Open")`. Children that are false, null or "" are left out. */
export function h(name, ...content) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, ...content);
}

export function fill(element, ...content) {
  element.replaceChildren(...content.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const announcer = document.body.appendChild(h("div.toast", { role: "status" }));
let quiet;

/** Show a passing message, which screen readers speak too. */
export function say(message) {
  announcer.textContent = message;
  clearTimeout(quiet);
  quiet = setTimeout(() => announcer.replaceChildren(), 3000 + 40 * message.length);
}

/** A button that runs `action` once at a time, and says why if it fails. */
export function button(label, action, kind = "", attributes = {}) {
  const element = h(`button${kind}`, { type: "button", ...attributes }, label);
  element.onclick = () => whileBusy(element, action, (error) => showFailure(element, error));
  return element;
}

export async function whileBusy(element, action, onFailure) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onFailure(error);
  } finally {
    element.ariaBusy = "false";
  }
}

function showFailure(element, error) {
  // Outside an open dialog, the message would be hidden behind it.
  const alert = element.closest("dialog[open]")?.querySelector("[role=alert]");
  if (alert) alert.textContent = error.message;
  else say(error.message);
}
