"""A page that shows its facts only to someone who uses it, and reports every press."""

from tests.support.site import document

CONSENT = """<div class=consent style="position:fixed;inset:auto 0 0;padding:2em;background:#eee">
    We use cookies. <button id=accept>Accept all</button> <button>Reject</button></div>"""
TABS = "<div><button id=t1>Overview</button> <button id=t2>Delivery</button></div>"
_SCRIPT = """<script>
addEventListener("click", ({ target }) => {
  const name = target.textContent.trim();
  fetch("/pressed?" + encodeURIComponent(name));
  if (name === "Accept all") target.closest(".consent").remove();
  if (name === "Delivery") setTimeout(() => (panel.innerHTML = `<form onsubmit="return quote()">
    <label>Postcode <input id=code></label>
    <label>Size <select id=size onchange=quote()><option>Small<option value=l>Large</select></label>
    </form>`), 200);
});
function quote() {
  offer.innerHTML = `<h2>Your quote</h2><p>${size.value} to ${code.value} costs PRICE</p>`;
  return false;
}
</script>"""


def kettle_page(tabs=TABS, consent=CONSENT, price="£4"):
    body = f"""<main><h1>Kettle</h1><p>A fine kettle for tea.</p>{tabs}<div id=panel>It boils.</div>
        <section id=offer></section></main>{consent}{_SCRIPT.replace("PRICE", price)}"""
    return document(body, "Kettle")


def pressed(site):
    paths = [request.path for request in site.requests if request.path.startswith("/pressed")]
    site.requests.clear()
    return [path.partition("?")[2] for path in paths]
