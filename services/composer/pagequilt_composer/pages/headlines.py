"""A list's items as the style `headlines` shows them."""

from typing import Self

from pydantic import BaseModel, Field

from pagequilt.engine.content import Content, Item
from pagequilt.engine.content.model import plain
from pagequilt.engine.shortening import shorten
from pagequilt.web.urls import is_web_url
from pagequilt_composer.sources.address_secrets import Redactor

MAX_HEADLINES = 100
MAX_DETAIL = 160  # characters


class Headline(BaseModel):
    title: str
    link: str | None
    detail: str = Field(description="The start of what else the item says.")

    def redacted(self, redactor: Redactor) -> Self:
        link = self.link and redactor.href(self.link)
        texts = {"title": redactor.text(self.title), "detail": redactor.text(self.detail)}
        return self.model_copy(update={"link": link, **texts})


def headlines_of(content: Content) -> list[Headline]:
    return [
        Headline(
            title=item.title,
            link=item.link if is_web_url(item.link or "") else None,
            detail=_detail_of(item, content),
        )
        for item in content.items[:MAX_HEADLINES]
        if item.title
    ]


def _detail_of(item: Item, content: Content) -> str:
    text = "\t".join(plain(line.text) for line in content.lines[item.start : item.end])
    parts = (part.strip(" :,·|–—") for part in text.replace(item.title, "\t", 1).split("\t"))
    return shorten(" · ".join(filter(None, parts)), MAX_DETAIL)
