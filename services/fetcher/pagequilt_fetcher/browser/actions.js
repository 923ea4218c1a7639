// Called on one element. Returns why it cannot be used, or nothing.
// Events go to the element itself and not to a place, so whatever lies over it is never pressed.
function (action, text) {
  const page = this.ownerDocument;
  const view = page.defaultView;
  const root = this.getRootNode();
  const CONTROLS = "a[href], button, input, select, textarea, summary, label, [role=button], [role=tab]";
  const tell = (type) => this.dispatchEvent(new view.Event(type, { bubbles: true, composed: true }));

  if (!this.isConnected) return "it has left the page";
  if (this.matches(":disabled, [aria-disabled=true]")) return "it is disabled";
  view[Symbol.for("pagequilt")]?.expectChanges();

  if (action === "click") {
    this.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const { left, top, width, height } = this.getBoundingClientRect();
    const place = { clientX: left + width / 2, clientY: top + height / 2 };
    // A wrapper's click goes to its one control; among several, none is guessed at.
    const inner = this.matches(CONTROLS) ? [] : this.querySelectorAll(CONTROLS);
    const target = inner.length === 1 && inner[0].textContent.trim() === this.textContent.trim() ? inner[0] : this;
    const opener = target.closest("a[target]") ?? target.form;
    if (opener?.getAttribute("target") === "_blank") opener.removeAttribute("target");
    for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      const Kind = type.startsWith("mouse") ? view.MouseEvent : view.PointerEvent;
      const pointer = { pointerType: "mouse", isPrimary: true, detail: 1, buttons: Number(type.endsWith("down")) };
      target.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, view, ...place, ...pointer }));
      if (type === "mousedown") target.focus?.({ preventScroll: true });
    }
  } else if (action === "select") {
    if (this.localName !== "select") return "it is not a list to choose from";
    const plain = (words) => words.replace(/\s+/g, " ").trim().toLowerCase();
    const options = [...this.options];
    const option = options.find((each) => plain(each.label) === plain(text)) ?? options.find((each) => each.value === text);
    if (!option) return "it has no such option";
    if (option.matches(":disabled")) return "that option is disabled";
    option.selected = true;
    tell("input");
    tell("change");
  } else if (action === "focus") {
    if (!this.matches(":read-write")) return "it takes no text";
    this.focus();
  } else {
    if (root.activeElement !== this) return "something else holds the keyboard";
    if (this.select) this.select();
    else view.getSelection().selectAllChildren(this);
    page.execCommand(text ? "insertText" : "delete", false, text);
    // A snapshot has attributes, and not what a field holds.
    if ("defaultValue" in this && this.type !== "password") this.defaultValue = this.value;
    this.dispatchEvent(new view.KeyboardEvent("keyup", { bubbles: true, composed: true, key: text.slice(-1) }));
    tell("change");
  }
}
