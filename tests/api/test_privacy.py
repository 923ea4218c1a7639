"""Walks every route of the OpenAPI document, as everyone who must get nothing from it.

A new route is covered by itself if its parameters and body are known here. Otherwise this fails,
and says what to add.
"""

import io
import re

from PIL import Image

from pagequilt.records.assets import url_key
from pagequilt.records.imports import ImportedWatch
from pagequilt.records.sources import Source
from pagequilt.records.steps import Step
from tests.api.town import town
from tests.support.waiting import eventually

SECRET = "Xyzzy"  # in everything that the owner has
OPEN = {
    "GET /healthz",
    "GET /readyz",
    "GET /asyncapi.json",
    "GET /feeds/{token}",
    "POST /v1/session",
    "POST /v1/session/link",
}
OPENED_BY_A_LINK = {
    "GET /p/{page_id}",
    "GET /v1/pages/{page_id}",
    "GET /v1/pages/{page_id}/live",
    "GET /v1/components/{component_id}/clips/{clip}",
    "GET /v1/assets/{name}",
}
FOR_ADMINISTRATORS = re.compile(
    r"\w+ /v1/users.*|(POST|PATCH|DELETE) /v1/(catalogue|notification-targets|proxies)(/\{\w+\})?"
    r"|GET /v1/notification-targets/.+|\w+ /v1/mail-server.*"
)
PRIVATE_IDS = re.compile(
    r"\{(source_id|component_id|page_id|token_id|subscription_id|feed_id|crawl_id|group_id|name"
    r"|import_id)\}"
)
# Each of these takes other things with it, so they are deleted last and in this order.
HOLDERS = [
    "DELETE /v1/groups/{group_id}",
    "DELETE /v1/pages/{page_id}",
    "DELETE /v1/components/{component_id}",
    "DELETE /v1/sources/{source_id}",
    "DELETE /v1/session",
    "DELETE /v1/users/{user_id}",
]


def picture():
    file = io.BytesIO()
    Image.new("RGB", (40, 40), "teal").save(file, "PNG")
    return file.getvalue()


def mail_server(site):
    """The site fails a TLS handshake at once, so no mail goes."""
    return {"host": "127.0.0.1", "port": site.port, "security": "tls", "sender": "a@example.org"}


async def furnish(owner, admin, site):
    """Give the owner one of everything, and return a value for each parameter."""
    image = site.publish(picture(), "/sky.png", content_type="image/png")

    def publish(forecast):
        html = town(f"{SECRET} {forecast} <img src=/sky.png>")
        return site.publish(html, f"/{SECRET}")

    source = await owner.add_source(publish("Sun"), title=SECRET)
    component = await owner.pin(source, "#weather")
    first_clip = (await owner.component(component))["clip"]
    publish("Snow")
    await owner.refresh(source)
    page = await owner.post("/v1/pages", {"title": SECRET, "components": [component]})
    link = await owner.post(f"/v1/pages/{page['id']}/links", {"name": SECRET})
    group = await owner.post("/v1/groups", {"title": SECRET, "components": [component]})
    await owner.post(f"/v1/pages/{page['id']}/tables", {"group_id": group["id"]})
    hook = site.publish("", f"/{SECRET}-hook")
    subscription = await owner.post("/v1/subscriptions", {"url": hook, "source_id": source})
    delivery = await owner.post(f"/v1/subscriptions/{subscription['id']}/test")
    feed = await owner.post("/v1/feeds", {"name": SECRET, "component_id": component})
    crawl_draft = {"url": publish("Snow"), "mode": "static", "max_pages": 1}
    crawl = await owner.post("/v1/crawls", crawl_draft)
    target = {"name": "Chat", "url": f"json://127.0.0.1:{site.port}/chat"}
    await admin.call("PUT", "/v1/mail-server", mail_server(site))

    async def asset():
        return re.search(r"/v1/assets/(\w+)", (await owner.component(component))["html"])

    async def crawled():
        return (await owner.get(f"/v1/crawls/{crawl['id']}/pages"))["items"]

    imported = await owner.post("/v1/import/urls", publish("Snow") + "?again")

    async def is_imported():
        return (await owner.get(f"/v1/imports/{imported['id']}"))["counts"]["imported"]

    await eventually(is_imported)
    asset_name = (await eventually(asset))[1]
    # Stored directly, which spares a check in the browser.
    step = Step(id="step", do="click", selector="h2", label=SECRET)
    await admin.runtime.store.update(Source, source, lambda stored: stored.but(steps=[step]))
    (row,) = await admin.runtime.store.find(ImportedWatch, {"import_id": imported["id"]})
    await admin.runtime.store.update(ImportedWatch, row.id, lambda now: now.but(source_id=source))
    return {
        "source_id": source,
        "watch_id": row.id,
        "step_id": step.id,
        "component_id": component,
        "clip": (await owner.component(component))["clip"],
        "from": first_clip,
        "selector": "#weather",
        "part": "h2",
        "name": asset_name,
        "image": url_key(image),
        "page_id": page["id"],
        "group_id": group["id"],
        "column_id": group["columns"][0]["id"],
        "link_id": link["id"],
        "note_id": (await owner.post(f"/v1/pages/{page['id']}/notes", {"text": SECRET}))["id"],
        "key": link["key"],
        "token_id": (await owner.post("/v1/tokens", {"name": SECRET}))["id"],
        "subscription_id": subscription["id"],
        "delivery_id": delivery["id"],
        "feed_id": feed["id"],
        "token": feed["id"],  # knowing a feed's id must not open it
        "crawl_id": crawl["id"],
        "number": (await eventually(crawled))[0]["number"],
        "format": "jsonl",
        "tool": "urls",
        "import_id": imported["id"],
        "user_id": owner.id,
        "entry_id": (await admin.post("/v1/catalogue", {"url": site.url, "title": "A"}))["id"],
        "proxy_id": (await admin.post("/v1/proxies", {"name": "A", "url": site.origin}))["id"],
        "target_id": (await admin.post("/v1/notification-targets", target))["id"],
    }


def bodies_for(values, site):
    """Valid bodies, so that no refusal is merely about the body."""
    source, component = values["source_id"], values["component_id"]
    return {
        "POST /v1/sources": {"url": site.url, "render": "never"},
        "POST /v1/sources/{source_id}/components": {"selector": "#news"},
        "POST /v1/sources/{source_id}/steps": {"do": "fill", "selector": "#news", "text": "A"},
        "PATCH /v1/sources/{source_id}/steps/{step_id}": {"optional": False},
        "POST /v1/sources/{source_id}/waiting-watches/{watch_id}/blocks": {
            "component_ids": [component]
        },
        "POST /v1/sources/bulk": {"ids": [], "action": "pause"},
        "POST /v1/catalogue/{entry_id}/follow": {},
        "POST /v1/changes/read": {},
        "POST /v1/changes/unread": {"ids": []},
        "POST /v1/groups": {"components": [component]},
        "POST /v1/groups/{group_id}/rows": {"addresses": site.url},
        "POST /v1/groups/{group_id}/follow": {},
        "POST /v1/groups/{group_id}/columns": {"component_id": component},
        "PATCH /v1/groups/{group_id}/columns/{column_id}": {"title": "A"},
        "POST /v1/pages/{page_id}/tables": {"group_id": values["group_id"]},
        "POST /v1/pages": {},
        "POST /v1/pages/{page_id}/tiles": {"component_id": component},
        "POST /v1/pages/{page_id}/visits": {},
        "POST /v1/pages/{page_id}/links": {},
        "POST /v1/pages/{page_id}/notes": {"text": "A"},
        "POST /v1/subscriptions": {"url": site.url},
        "POST /v1/subscriptions/{subscription_id}/replay": {"source_id": source, "after": 0},
        "POST /v1/subscriptions/preview": {"mail": True},
        "PUT /v1/mail-server": mail_server(site),
        "POST /v1/mail-server/test": {"to": "b@example.org"},
        "PUT /v1/me/mail": {"address": "b@example.org"},
        "POST /v1/me/mail/confirm": {"code": "1"},
        "POST /v1/notification-targets": {"name": "B", "url": f"json://127.0.0.1:{site.port}/"},
        "POST /v1/proxies": {"name": "B", "url": site.origin},
        "POST /v1/feeds": {"component_id": component},
        "POST /v1/crawls": {"url": site.url, "mode": "static", "max_pages": 1, "products": True},
        "PUT /v1/crawls/{crawl_id}/schedule": {"repeat_seconds": 86_400},
        "POST /v1/session": {"name": "owner", "password": "a guess"},
        "POST /v1/session/link": {"token": values["token_id"]},
        "PUT /v1/me/password": {"password": "a long password"},
        "POST /v1/tokens": {"name": "A"},
        "PATCH /v1/tokens/{token_id}": {"name": "A"},
        "POST /v1/users": {"name": "newcomer"},
        "POST /v1/catalogue": {"url": site.url, "title": "B"},
        "POST /v1/import": {"version": 1},
        "POST /v1/import/{tool}": site.url,
    }


def requests_for(document, values, bodies):
    """By route, in an order in which nothing is deleted before it is used."""
    requests = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {path}"
            needed = {
                p["name"]: p["in"] for p in operation.get("parameters", []) if p.get("required")
            }
            assert needed.keys() <= values.keys(), f"add the parameters of {route} to furnish()"
            body = bodies.get(route, {} if method == "patch" else None)
            assert body is not None or "requestBody" not in operation, (
                f"add {route} to bodies_for()"
            )
            query = {name: values[name] for name, place in needed.items() if place == "query"}
            requests[route] = method, path.format_map(values), query, body

    def stage(route):
        holder = HOLDERS.index(route) if route in HOLDERS else -1
        return not route.startswith("GET"), route.startswith("DELETE"), holder, -len(route)

    return {route: requests[route] for route in sorted(requests, key=stage)}


async def send(client, request, **more):
    """The status and the text. An event stream is not read."""
    method, path, query, body = request
    async with client.api.stream(method, path, params=query | more, json=body) as response:
        is_stream = response.headers.get("content-type", "").startswith("text/event-stream")
        text = "" if is_stream else (await response.aread()).decode(errors="replace")
        return response.status_code, text


async def test_no_route_gives_or_changes_anything_of_another_user(quilt, site, invite, stranger):
    owner, other = await invite("owner"), await invite("other")
    values = await furnish(owner, quilt, site)
    document = await stranger.get("/openapi.json")
    requests = requests_for(document, values, bodies_for(values, site))
    marks = [SECRET, *(values[name] for name in values if PRIVATE_IDS.match(f"{{{name}}}"))]
    assert requests.keys() >= OPEN | OPENED_BY_A_LINK

    for route, request in requests.items():
        status, text = await send(stranger, request)
        assert status == 401 or route in OPEN, f"{route} answers a stranger {status}"
        assert SECRET not in text, route
        status, text = await send(stranger, request, key=values["key"])
        if route in OPENED_BY_A_LINK:
            assert status == 200, route
        elif route not in OPEN:
            assert status in (401, 404), f"{route} answers a link's holder {status}"

    # An administrator manages accounts, and is like anyone else to their contents.
    token = (await other.post("/v1/tokens", {"name": "outlasts signing out"}))["token"]
    other.api.headers["Authorization"] = f"Bearer {token}"
    for client in (other, quilt):
        for route, request in requests.items():
            if FOR_ADMINISTRATORS.fullmatch(route):
                assert client is quilt or (await send(client, request))[0] in (403, 404), route
                continue
            status, text = await send(client, request)
            if PRIVATE_IDS.search(route):
                assert status == 404, f"{route} answers another user {status}"
            else:
                assert status < 500 and (status != 401 or route in OPEN), route
            assert not any(mark in text for mark in marks), route

    # The same requests succeed for those who may make them, so the refusals above were real.
    for route, request in requests.items():
        if route not in OPEN:
            status, text = await send(
                quilt if FOR_ADMINISTRATORS.fullmatch(route) else owner, request
            )
            assert status not in (401, 403, 404) and status < 500, f"{route}: {status} {text}"


async def test_no_body_can_name_what_another_user_owns(quilt, site, invite):
    owner, other = await invite("owner"), await invite("other")
    source = await owner.add_source(site.publish(town()))
    component = await owner.pin(source, "#weather")
    page = (await owner.post("/v1/pages", {"components": [component]}))["id"]
    own_page = f"/v1/pages/{(await other.post('/v1/pages', {}))['id']}"
    own_hook = (
        f"/v1/subscriptions/{(await other.post('/v1/subscriptions', {'url': site.url}))['id']}"
    )
    scopes = [{"source_id": source}, {"component_id": component}, {"page_id": page}]
    group = {"group_id": (await owner.post("/v1/groups", {"components": [component]}))["id"]}
    tile = {"component_id": component}
    for method, path, body in [
        ("POST", "/v1/pages", {"components": [component]}),
        ("POST", "/v1/groups", {"components": [component]}),
        ("POST", f"{own_page}/tables", group),
        ("PATCH", own_hook, group),
        ("PATCH", own_page, {"tiles": [tile]}),
        ("POST", f"{own_page}/tiles", tile),
        ("PATCH", f"{own_page}/tiles/{component}", {}),
        ("POST", "/v1/import", {"version": 1, "pages": [{"title": "A", "tiles": [tile]}]}),
        ("POST", f"{own_hook}/replay", {"source_id": source, "after": 0}),
        *(("POST", "/v1/subscriptions", {"url": site.url} | scope) for scope in scopes),
        *(("PATCH", own_hook, scope) for scope in scopes),
        *(("POST", "/v1/feeds", scope) for scope in scopes[1:]),
    ]:
        response = await other.api.request(method, path, json=body)
        assert response.status_code in (404, 422), f"{method} {path} {body}"
