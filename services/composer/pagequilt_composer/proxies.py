"""/v1/proxies: administrators define them, and every user may choose one for a source."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from pagequilt.encryption import Keyring
from pagequilt.errors import InputError
from pagequilt.ids import new_id
from pagequilt.proxies import Proxy
from pagequilt.records.accounts import User
from pagequilt.records.proxies import NamedProxy
from pagequilt.records.revocations import note_revoked
from pagequilt.service.runtime import Runtime
from pagequilt.store import Store
from pagequilt_composer.http.access import CurrentAdmin, CurrentRuntime, CurrentUser
from pagequilt_composer.http.bodies import Body, Name
from pagequilt_composer.http.paging import DEFAULT_LIMIT, After, Limit, Listing, find_part
from pagequilt_composer.http.problems import not_found

router = APIRouter(prefix="/v1/proxies", tags=["Proxies"])

ProxyUrl = Annotated[
    str,
    Field(
        max_length=2000,
        description="http, https or socks5. It may hold the user name and password.",
        examples=["http://proxy.example.com:3128"],
    ),
]
Password = Annotated[str, Field(description="Never shown again.")]


class ProxyDraft(Body):
    name: Name
    url: ProxyUrl = Field(repr=False)
    username: str = ""
    password: Password = Field(default="", repr=False)


class ProxyEdit(Body):
    """Fields left out stay as they are, but the password does not follow to another address."""

    name: Name | None = None
    url: ProxyUrl | None = Field(default=None, repr=False)
    username: str | None = None
    password: Password | None = Field(default=None, repr=False)


class ProxyView(BaseModel):
    id: str
    name: str
    url: str | None = Field(description="Shown to administrators.")
    username: str | None = Field(description="Shown to administrators.")
    has_password: bool
    needs_password: bool = Field(description="It was encrypted with a key that is gone.")
    created_at: datetime


def _view(runtime: Runtime, proxy: NamedProxy, user: User) -> ProxyView:
    return ProxyView(
        id=proxy.id,
        name=proxy.name,
        url=proxy.url if user.is_admin else None,
        username=proxy.username if user.is_admin else None,
        has_password=proxy.password is not None,
        needs_password=bool(proxy.lost_secrets(runtime.keys)),
        created_at=proxy.created_at,
    )


async def _load(store: Store, id: str) -> NamedProxy:
    if proxy := await store.get(NamedProxy, id):
        return proxy
    raise not_found("proxy")


def _edited(proxy: NamedProxy, given: dict[str, str], keys: Keyring) -> NamedProxy:
    try:
        typed = Proxy.parse(given.get("url", proxy.url))
        typed = replace(
            typed,
            username=typed.username or given.get("username", proxy.username),
            password=typed.password or given.get("password", ""),
        )
    except ValueError as error:
        raise InputError(f"{error}.") from None
    if typed.password and not typed.username:
        raise InputError("A proxy's password needs a user name.")
    is_same_account = typed.username and typed.address == proxy.url
    if typed.password or "password" in given or not is_same_account:
        proxy = proxy.but(password=keys.encrypt(typed.password))
    return proxy.but(name=given.get("name", proxy.name), url=typed.address, username=typed.username)


async def require_proxy(store: Store, proxy_id: str | None) -> None:
    if proxy_id is not None and not (proxy_id and await store.get(NamedProxy, proxy_id)):
        raise InputError("There is no such proxy. Choose one that the administrator has set up.")


@router.post("", status_code=201)
async def create_proxy(
    runtime: CurrentRuntime, admin: CurrentAdmin, draft: ProxyDraft
) -> ProxyView:
    blank = NamedProxy(id=new_id(), name="", url="", created_at=runtime.clock())
    proxy = await runtime.store.put(_edited(blank, dict(draft), runtime.keys))
    return _view(runtime, proxy, admin)


@router.get("")
async def list_proxies(
    runtime: CurrentRuntime, user: CurrentUser, after: After = None, limit: Limit = DEFAULT_LIMIT
) -> Listing[ProxyView]:
    """Those that a source's `proxy_id` may name."""
    found, next = await find_part(runtime.store, NamedProxy, None, after, limit)
    return Listing(items=[_view(runtime, each, user) for each in found], next=next)


@router.get("/{proxy_id}")
async def get_proxy(runtime: CurrentRuntime, user: CurrentUser, proxy_id: str) -> ProxyView:
    return _view(runtime, await _load(runtime.store, proxy_id), user)


@router.patch("/{proxy_id}")
async def edit_proxy(
    runtime: CurrentRuntime, admin: CurrentAdmin, proxy_id: str, edit: ProxyEdit
) -> ProxyView:
    proxy = _edited(await _load(runtime.store, proxy_id), edit.given(), runtime.keys)
    return _view(runtime, await runtime.store.put(proxy), admin)


@router.delete("/{proxy_id}", status_code=204)
async def delete_proxy(runtime: CurrentRuntime, admin: CurrentAdmin, proxy_id: str) -> None:
    """Its sources fail, and say why, until their users choose another way."""
    proxy = await _load(runtime.store, proxy_id)
    await note_revoked(runtime.revocations, proxy.id)
    await runtime.store.delete(NamedProxy, proxy.id)
