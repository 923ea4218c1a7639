"""Finding the form that signs in, among a page's others. Runs in a worker process."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from pagequilt.engine.html.page import Page
from pagequilt.engine.obstacles import is_sign_in_address
from pagequilt.web.urls import resolve
from pagequilt_fetcher.browser.sight.markup import node_of
from pagequilt_fetcher.signing_in import words

Stage = Literal["username", "password", "code"]

_TEXT_KINDS = ("text", "email", "tel", "number")
_CAPTCHAS = (
    ".g-recaptcha, .h-captcha, .cf-turnstile, .frc-captcha,"
    "input[name*=captcha i]:not([type=hidden])"
)
_HANDLES_SUBMIT = re.compile(r"""onsubmit|["']submit["']|\.submit\(""")
_NO_FORM = -1


@dataclass(frozen=True)
class Control:
    name: str
    node: int  # in the browser; 0 over plain HTTP


@dataclass(frozen=True)
class Form:
    action: str
    is_multipart: bool
    needs_browser: bool  # posting its fields would not do
    has_scripts: bool  # it can be posted, but a script may add to it
    has_captcha: bool
    others: tuple[tuple[str, str], ...]  # what a browser sends with it, such as a CSRF token
    username: Control | None
    password: Control | None
    code: tuple[Control, ...]  # one field, or a box for each digit
    button: Control | None

    @property
    def stage(self) -> Stage:
        return "password" if self.password else "code" if self.code else "username"


def find_form(page: Page) -> Form | None:
    outline = page.outline
    by_id = {outline.attributes[index].get("id"): index for index in outline.tagged("form")}
    groups = defaultdict(list)
    for tag in ("input", "select", "textarea", "button"):
        for index in outline.tagged(tag):
            around = (each for each in outline.ancestors(index) if outline.tags[each] == "form")
            named = outline.attributes[index].get("form")
            groups[by_id.get(named, _NO_FORM) if named else next(around, _NO_FORM)].append(index)
    fields = [_Fields(page, form, sorted(controls)) for form, controls in groups.items()]
    best = max((each for each in fields if each.signs_in()), key=_Fields.rank, default=None)
    return best.as_form() if best else None


class _Fields:
    """The controls of one <form>, or all that are in none."""

    def __init__(self, page: Page, form: int, controls: list[int]) -> None:
        self._page, self._outline, self._form = page, page.outline, form
        self._all = [each for each in controls if "disabled" not in self._attributes(each)]
        shown = [each for each in self._all if self._outline.is_shown(each)]
        self._is_shown = any(self._kind(each) in (*_TEXT_KINDS, "password") for each in shown)
        # Over HTTP, a form in a closed menu can be sent all the same.
        self._usable = shown if self._is_shown or page.rendered else self._all
        texts = [e for e in self._of_kind(*_TEXT_KINDS) if "readonly" not in self._attributes(e)]
        self._code = self._code_among(texts)
        self._passwords = [e for e in self._of_kind("password") if e not in self._code]
        self._texts = [each for each in texts if each not in self._code]
        self._button = self._best_button()

    def signs_in(self) -> bool:
        said = self._purpose()
        if words.OTHER_PURPOSE.search(said) and not words.SIGN_IN.search(said):
            return False
        if self._passwords:
            return len(self._passwords) == 1 and "new-password" not in self._hints(
                self._passwords[0]
            )
        if self._code:
            return True
        if len(self._texts) != 1 or not words.USERNAME.search(self._hints(self._texts[0])):
            return False
        headings = [*self._outline.tagged("title"), *self._outline.tagged("h1")]
        said = " ".join([said, *map(self._outline.text_of, headings)]).lower()
        return (
            bool(words.SIGN_IN.search(said))
            or self._get(self._texts[0], "autocomplete").startswith("username")
            or is_sign_in_address(self._page.url)
        )

    def rank(self) -> tuple[bool, bool, bool, bool]:
        says_so = bool(words.SIGN_IN.search(self._purpose()))
        return bool(self._passwords), self._is_shown, bool(self._code), says_so

    def as_form(self) -> Form:
        page, button = self._page, self._button
        password, username = next(iter(self._passwords), None), self._username()
        filled = [each for each in (username, password, *self._code) if each is not None]
        target = (button and self._get(button, "formaction")) or self._get(self._form, "action")
        action = (resolve(page.base_url, target) if target else page.url) or ""
        method = (button and self._get(button, "formmethod")) or self._get(self._form, "method")
        hides_password = not password and any(self._kind(e) == "password" for e in self._all)
        holder = self._outline.nodes[max(self._form, 0)]
        return Form(
            action=action.partition("#")[0],
            is_multipart=self._get(self._form, "enctype").lower() == "multipart/form-data",
            needs_browser=method.lower() != "post"
            or not action.startswith("http")
            or not all(self._get(each, "name") for each in filled),
            has_scripts=hides_password or self._is_scripted(),
            has_captcha=holder.css_first(_CAPTCHAS) is not None,
            others=tuple(
                (self._get(each, "name"), value)
                for each in self._all
                if each not in filled and self._get(each, "name")
                if (value := self._sent_value(each)) is not None
            ),
            username=self._control(username) if username else None,
            password=self._control(password) if password else None,
            code=tuple(map(self._control, self._code)),
            button=self._control(button) if button else None,
        )

    def _username(self) -> int | None:
        if self._code and not self._passwords:
            return None
        before = [e for e in self._texts if not self._passwords or e < self._passwords[0]]

        def likelihood(index: int) -> tuple[bool, bool, int]:
            hints = self._hints(index)
            return "username" in hints, bool(words.USERNAME.search(hints)), index

        return max(before, key=likelihood, default=None)

    def _code_among(self, texts: list[int]) -> list[int]:
        boxes = [each for each in texts if self._get(each, "maxlength") == "1"]
        if len(boxes) in (6, 8):
            return boxes
        # Some sites hide the code as it is typed. A password's own field is never taken for one.
        masked = [e for e in self._of_kind("password") if "one-time-code" in self._hints(e)]
        for index in (*texts, *masked):
            if words.CODE.search(self._hints(index)):
                return [index]
        if len(texts) == 1 and words.MAYBE_CODE.search(self._hints(texts[0])):
            said = self._outline.text_of(self._outline.body)[:3000].lower()
            return texts if words.ABOUT_CODES.search(said) and not self._of_kind("password") else []
        return []

    def _best_button(self) -> int | None:
        last_field = max([*self._passwords, *self._code] or self._texts, default=0)

        def likelihood(index: int) -> tuple[bool, ...]:
            said = self._wording(index)
            return (
                not words.OTHER_PURPOSE.search(said),
                self._form != _NO_FORM and self._kind(index) != "button",
                index > last_field,
                # "Sign in with…" leads to another site.
                bool(words.SIGN_IN.search(said)) and " with " not in said,
                "passw" not in said,  # as on the button that shows it
            )

        return max(self._of_kind("submit", "image", "button"), key=likelihood, default=None)

    def _is_scripted(self) -> bool:
        if self._get(self._form, "onsubmit") or self._get(self._button or _NO_FORM, "onclick"):
            return True
        names = ["document.forms", "('form')", '("form")', self._get(self._form, "id")]
        scripts = (each.text() for each in self._page.dom.css("script:not([src])"))
        return any(
            _HANDLES_SUBMIT.search(script) and any(name and name in script for name in names)
            for script in scripts
        )

    def _sent_value(self, index: int) -> str | None:
        kind, node = self._kind(index), self._outline.nodes[index]
        if kind in ("checkbox", "radio"):
            remembers = kind == "checkbox" and words.REMEMBER.search(self._hints(index))
            is_on = remembers or "checked" in self._attributes(index)
            return (self._get(index, "value") or "on") if is_on else None
        if kind in ("submit", "image", "button", "reset", "file"):
            return self._get(index, "value") if index == self._button else None
        if kind == "select":
            option = node.css_first("option[selected]") or node.css_first("option")
            return option.attributes.get("value", option.text(strip=True)) if option else None
        return node.text() if kind == "textarea" else self._get(index, "value")

    def _purpose(self) -> str:
        names = [self._get(self._form, name) for name in ("id", "name", "role")]
        path = self._get(self._form, "action").partition("?")[0]
        return " ".join([*names, path, self._wording(self._button) if self._button else ""]).lower()

    def _wording(self, button: int) -> str:
        named = (self._get(button, name) for name in ("value", "aria-label"))
        return " ".join([self._outline.text_of(button), *named]).lower()

    def _hints(self, index: int) -> str:
        names = ("name", "id", "type", "autocomplete", "placeholder", "aria-label")
        return " ".join(self._get(index, name) for name in names).lower()

    def _of_kind(self, *kinds: str) -> list[int]:
        return [each for each in self._usable if self._kind(each) in kinds]

    def _kind(self, index: int) -> str:
        tag = self._outline.tags[index]
        usual = {"input": "text", "button": "submit"}.get(tag)
        return (self._get(index, "type").lower() or usual) if usual else tag

    def _control(self, index: int) -> Control:
        return Control(self._get(index, "name"), node_of(self._outline, index))

    def _attributes(self, index: int) -> dict[str, str | None]:
        return {} if index == _NO_FORM else self._outline.attributes[index]

    def _get(self, index: int, name: str) -> str:
        return self._attributes(index).get(name) or ""
