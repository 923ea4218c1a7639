import json

import pytest

from tests.signing_in.club import NAME, PASSWORD, SIGN_IN, TOTP
from tests.support.browser import require_browser
from tests.support.site import Answer, document

pytestmark = pytest.mark.settings(render_timeout=120)

APP = """<div id=app></div><script>
const show = (html) => (app.innerHTML = html);
async function start() {
  const answer = await fetch("/api/tab", { headers: { token: localStorage.token ?? "" } });
  if (answer.ok) return show(await answer.text());
  show("<h1>Sign in</h1><input id=who type=email><button id=next disabled>Next</button>");
  who.oninput = () => (next.disabled = false);
  next.onclick = () => askPassword(who.value);
}
function askPassword(name) {
  show("<h1>Sign in</h1><input id=word type=password><button id=go>Continue</button><p id=note>");
  go.onclick = async () => {
    const answer = await fetch("API", { method: "POST", body: JSON.stringify([name, word.value]) });
    if (!answer.ok) return (note.textContent = "Wrong password.");
    localStorage.token = await answer.text();
    start();
  };
}
start();
</script>"""


@pytest.fixture(autouse=True)
def _browser():
    require_browser()


def publish_app(club, api="/api/session"):
    def session(request):
        club.tries.append(json.loads(request.body))
        is_right = club.tries[-1] == [NAME, club.password]
        return Answer(club.new_session()) if is_right else Answer(status=401)

    def tab(request):
        is_known = request.headers["token"] in club.sessions
        return Answer(club.members_page()) if is_known else Answer(status=401)

    club.site.publish(session, "/api/session")
    club.site.publish(tab, "/api/tab")
    return club.site.publish(document(APP.replace("API", api)))


async def test_an_app_that_keeps_its_token_in_storage(quilt, club):
    source = await quilt.add_source(publish_app(club), render="auto", sign_in=SIGN_IN)
    tab = await quilt.pin(source, "#tab")
    await quilt.refresh(source)
    assert club.tries == [[NAME, PASSWORD]]

    club.sessions.clear()
    assert (await quilt.refresh(source))["state"] == "ok"
    assert "£12.50" in await quilt.text_of(tab)
    assert await quilt.events(source) == []

    club.sessions.clear()
    club.password = "changed"
    await quilt.refresh(source)
    assert (await quilt.refresh(source))["problem"]["code"] == "sign_in_refused"
    assert len(club.tries) == 3


async def test_after_a_scripted_form_the_checks_are_plain_requests(quilt, club):
    club.has_code = True
    club.fields += """<input type=hidden id=proof><script>document.forms[2].onsubmit = () => {
        proof.name = "proof" }</script>"""
    source = await quilt.add_source(club.url, render="auto", sign_in=SIGN_IN | {"totp": TOTP})
    assert [b"proof" in each.body for each in club.site.requests_for("/login")] == [True]
    club.site.requests.clear()

    assert (await quilt.refresh(source))["state"] == "ok"
    assert [request.path for request in club.site.requests] == ["/account"]


async def test_the_browser_takes_over_a_session_from_http(quilt, club):
    source = await quilt.add_source(club.url, render="always", sign_in=SIGN_IN)

    assert (await quilt.refresh(source))["state"] == "ok"
    assert len(club.tries) == 1


@pytest.mark.parametrize("way", ["script", "307"])
async def test_a_page_cannot_send_the_password_elsewhere(quilt, club, other_site, way):
    there = other_site.publish("", "/take")
    if way == "script":
        url = publish_app(club, there)
    else:
        url, club.action = club.url, club.site.redirect("/on", there, 307)
        club.fields += "<script>document.forms[2].onsubmit = () => true</script>"
    source = await quilt.add_source(url, render="auto", sign_in=SIGN_IN)

    assert (await quilt.source(source))["problem"]["code"] == "sign_in_elsewhere"
    assert other_site.requests_for("/take") == []
