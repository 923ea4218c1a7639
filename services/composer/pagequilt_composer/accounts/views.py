"""Users as the API gives them."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from pagequilt.records.accounts import User
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Pin, Source
from pagequilt.service.runtime import Runtime
from pagequilt.store import Record
from pagequilt_composer.http.quotas import QuotaName, quota_of


def _printable(name: str) -> str:
    if not name.isprintable():
        raise ValueError("A name may hold only printable characters")
    return name


UserName = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=100),
    AfterValidator(_printable),
    Field(description="What the user signs in with. Case does not matter."),
]


class Usage(BaseModel):
    used: int
    limit: int | None = Field(description="Null for an administrator.")


class UserView(BaseModel):
    id: str
    name: str
    is_admin: bool
    has_password: bool
    quotas: dict[str, int] = Field(description="Those set for this user alone.")
    usage: dict[str, Usage]
    created_at: datetime


async def view_of_user(runtime: Runtime, user: User) -> UserView:
    settings = runtime.settings
    counted: list[tuple[QuotaName, type[Record], int]] = [
        ("sources", Source, settings.max_sources),
        ("components", Pin, settings.max_components),
        ("pages", PersonalPage, settings.max_personal_pages),
    ]
    usage = {
        what: Usage(
            used=await runtime.store.count(kind, {"owner_id": user.id}),
            limit=quota_of(user, what, default),
        )
        for what, kind, default in counted
    }
    return UserView(
        id=user.id,
        name=user.name,
        is_admin=user.is_admin,
        has_password=bool(user.password_hash),
        quotas=user.quotas,
        usage=usage,
        created_at=user.created_at,
    )
