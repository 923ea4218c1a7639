// The report's scripts are joined into one module. Crawled text only ever becomes text nodes.

const DRAWN = new Set(["svg", "line", "polyline", "rect", "text", "title"]);

function element(tag, attributes = {}, ...children) {
  const node = DRAWN.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return node;
}

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(share * 100)}%`;
const quiet = (text) => element("span", { class: "quiet" }, text);
const action = (text, onclick, kind) => element("button", { class: kind, onclick }, text);

function outwardLink(url) {
  return element("a", { href: /^https?:/.test(url) ? url : null, target: "_blank" }, url);
}

// The list is made when it is first opened: a large site has thousands of cases.
function fold(count, colour, title, cases, describe) {
  const summary = element("summary", {}, element("span", { class: `count ${colour}` }, counted(count)), title);
  const details = element("details", {}, summary);
  function open() {
    const more = count > cases.length && element("li", { class: "quiet" }, `and ${counted(count - cases.length)} more`);
    details.append(element("ul", { tabindex: 0 }, cases.map((each) => element("li", {}, describe(each))), more));
  }
  details.addEventListener("toggle", open, { once: true });
  return details;
}
