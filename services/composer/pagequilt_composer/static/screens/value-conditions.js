// The part of the alert form that is about a block's value, and those conditions in words.
import { api } from "../kit/api.js";
import { button, fill, h } from "../kit/dom.js";
import { choice, field, sideBySide, tick } from "../kit/forms.js";

const TYPING_PAUSE_MS = 250;
const MOVES = { falls: "falls", rises: "rises", either: "falls or rises" };
const NO_STOCK = "This block says nothing about stock now. If the shop says that elsewhere on the page, follow that line too, and set the alert on it.";
const plainly = (number) => number.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 8 });

/** `componentId()` gives the block that the alert is about, if it is about one. */
export function valueFields({ threshold, movement, new_lowest: newLowest, back_in_stock: backInStock }, componentId) {
  const named = threshold ?? movement;
  const label = field("Words before the number", "label", { value: named?.label, maxlength: 200, placeholder: "None: the block's value" });
  const mark = choice("Decimal mark", "decimal_mark", [["", "Work it out"], [".", "1,299.00"], [",", "1.299,00"]], { value: named?.decimal_mark });
  const [labelInput, markInput] = [label.querySelector("input"), mark.querySelector("select")];
  const reading = h("div.reading", { role: "status" });
  const restock = tick("Only when it is back in stock", "back_in_stock", backInStock);
  const noStock = h("div.no-stock", { role: "status" });
  async function warn() {
    const id = restock.firstChild.checked && componentId();
    const block = id && (await api.get(`/v1/components/${id}`));
    fill(noStock, restock.firstChild.checked && block?.state === "current" && block.in_stock === null ? NO_STOCK : null);
  }
  restock.onchange = warn;
  const limit = sideBySide(
    choice("When the value", "direction", [["below", "falls below"], ["above", "rises above"]], { value: threshold?.direction }),
    field("Threshold", "value", { type: "number", step: "any", value: threshold?.value }),
  );
  const passed = h("p.notice", { role: "status" });
  let present = null; // the block's number now
  limit.oninput = () => {
    const [direction, typed] = [...limit.querySelectorAll("[name]")].map((control) => control.value);
    const isPast = typed && present !== null && (direction === "below" ? present < +typed : present > +typed);
    passed.hidden = !isPast;
    fill(passed, isPast && `It is ${direction} ${typed} already. You are told when it has come back and passes ${typed} again.`);
  };
  const element = h(
    "div.stack",
    reading,
    limit,
    passed,
    sideBySide(
      choice("When it", "moves", [["", "moves or not"], ...Object.entries(MOVES)], { value: movement?.direction }),
      field("By at least", "amount", { type: "number", step: "any", min: 0, value: movement?.amount || null }),
      field("By at least, in %", "percent", { type: "number", step: "any", min: 0, value: movement?.percent || null }),
    ),
    tick("Only when it is the lowest so far", "new_lowest", newLowest),
    restock,
    noStock,
    sideBySide(label, mark),
  );

  let asked = 0;
  let question = null; // what the user must answer before a number can be watched
  async function read() {
    const [id, turn] = [componentId(), ++asked];
    const query = { label: labelInput.value, decimal_mark: markInput.value || null };
    const answer = id && (await api.get(`/v1/components/${id}/figure`, query));
    if (turn !== asked) return;
    const value = answer?.value;
    question = value?.readings && !value.decimal_mark ? `Say which number ${value.text} is.` : null;
    fill(reading, !answer ? null : question ? askAbout(value) : told(value, query.label));
    present = question ? null : (value?.number ?? null);
    limit.oninput();
    await warn();
    return Boolean(value);
  }

  function askAbout({ text, readings }) {
    const answers = Object.entries(readings).map(([each, number]) =>
      button(`It is about ${Math.round(number)}`, () => ((markInput.value = each), read()), ".small"));
    return h("div.actions", h("span", h("strong", h("bdi", text)), " can be read in two ways."), answers);
  }

  let pause;
  const readAgain = () => read().catch((error) => void fill(reading, error.message));
  labelInput.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(readAgain, TYPING_PAUSE_MS);
  };
  markInput.onchange = readAgain;

  async function conditions({ direction, value, moves, amount, percent, new_lowest, back_in_stock, ...values }) {
    const which = { label: values.label, decimal_mark: values.decimal_mark || null };
    const isMoved = moves || amount || percent;
    if (value !== null || isMoved) {
      await read();
      if (question) throw new Error(question);
    }
    return {
      threshold: value === null ? null : { direction, value, ...which },
      movement: isMoved ? { direction: moves || "either", amount: amount ?? 0, percent: percent ?? 0, ...which } : null,
      new_lowest,
      back_in_stock,
    };
  }
  return { element, conditions, readAgain };
}

function told(value, label) {
  if (!value) return label ? `No number follows “${label}” now.` : "This block has no value now.";
  const stock = value.in_stock === null ? null : value.in_stock ? "in stock" : "sold out";
  const number = value.number === null ? null : [plainly(value.number), value.currency, value.unit].filter(Boolean).join(" ");
  return ["The page says ", h("strong", h("bdi", value.text)), `, which is read as ${[number, stock].filter(Boolean).join(", ")}.`];
}

/** A phrase for each that is set. */
export function valueConditionsInWords({ threshold, movement, new_lowest: newLowest, back_in_stock: backInStock }) {
  const subject = ({ label }) => (label ? `the number after “${label}”` : "the value");
  const sizes = [movement?.amount, movement?.percent && `${movement.percent}%`].filter(Boolean).join(" and ");
  return [
    threshold && `${subject(threshold)} ${threshold.direction === "below" ? "falls below" : "rises above"} ${plainly(threshold.value)}`,
    movement && `${subject(movement)} ${MOVES[movement.direction]}${sizes && ` by at least ${sizes}`}`,
    newLowest && "the value is the lowest so far",
    backInStock && "it is back in stock",
  ].filter(Boolean);
}
