"""What a user may say about a source, and the rules that it must keep."""

import re
from contextlib import suppress
from typing import Annotated

import pyotp
from pydantic import AfterValidator, Field

from pagequilt.durations import DAY
from pagequilt.errors import InputError
from pagequilt.records.sources import RenderMode, SignIn
from pagequilt.web.urls import read_typed_url
from pagequilt_composer.http.bodies import Body, Id, Title
from pagequilt_composer.sources.step_drafts import Steps

MAX_SECRET_LENGTH = 16_000  # characters; web servers refuse longer header lines
MAX_HEADERS = 50
MAX_SIGN_IN_LENGTH = 1000  # characters, of a name or a password
YEAR = 365 * DAY
_MIN_TOTP_LENGTH = 16  # characters; the 80 bits that the shortest keys in use have
_TOKEN = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_FIELD_VALUE = re.compile(r"[\t -~]*")
# The fetcher sets these itself, and a wrong value would corrupt or misdirect the request.
_RESERVED_HEADERS = frozenset(
    {"accept-encoding", "connection", "content-length", "expect", "host", "keep-alive", "range"}
    | {"if-modified-since", "if-none-match", "te", "trailer", "transfer-encoding", "upgrade"}
)


def _read_cookies(given: str | dict[str, str]) -> str:
    """As copied from a browser's network panel, perhaps with the header's name or line breaks."""
    if isinstance(given, dict):
        given = "; ".join(f"{name}={value}" for name, value in given.items())
    text = re.sub(r"(?i)^cookie:", "", given.strip())
    pairs = [pair.strip() for pair in re.split(r"[;\r\n]", text) if pair.strip()]
    for number, pair in enumerate(pairs, 1):
        name, equals, _ = pair.partition("=")
        if not (name and equals and _FIELD_VALUE.fullmatch(pair)):
            raise ValueError(f"Cookie {number} is not name=value in plain ASCII")
    cookies = "; ".join(pairs)
    if len(cookies) > MAX_SECRET_LENGTH:
        raise ValueError(f"The cookies are longer than {MAX_SECRET_LENGTH} characters")
    return cookies


def _read_headers(given: dict[str, str]) -> dict[str, str]:
    headers = {name.strip().removesuffix(":"): value.strip() for name, value in given.items()}
    for number, (name, value) in enumerate(headers.items(), 1):
        if not _TOKEN.fullmatch(name) or len(name) > 200:
            raise ValueError(f"The name of header {number} is not a valid header name")
        if name.lower() == "cookie":
            raise ValueError("Give cookies under `cookies`")
        if name.lower() in _RESERVED_HEADERS or name.lower().startswith("proxy-"):
            raise ValueError(f"pagequilt sets the header {name} itself")
        if not _FIELD_VALUE.fullmatch(value) or len(value) > MAX_SECRET_LENGTH:
            raise ValueError(
                f"The value of {name} must be one line of plain ASCII, "
                f"at most {MAX_SECRET_LENGTH} characters"
            )
    return headers


def _read_totp(given: str) -> str | None:
    """As a site shows it beside its QR code, or the URI in that code. Returns the URI."""
    text, secret = given.strip(), re.sub(r"[\s=-]", "", given).upper()
    if not text:
        return None
    is_uri = text.startswith("otpauth:")
    uri = text if is_uri else f"otpauth://totp/site?secret={secret}"
    with suppress(ValueError):
        generator = pyotp.parse_uri(uri)
        is_whole = (is_uri or secret.isalnum()) and len(generator.secret) >= _MIN_TOTP_LENGTH
        if isinstance(generator, pyotp.TOTP) and is_whole and generator.interval > 0:
            generator.now()
            return uri
    raise ValueError(
        "Give the site's set-up key, of letters and the digits 2 to 7, or its otpauth://totp/ "
        "address. A six-digit code will not do"
    )


def _read_address(given: str) -> str | None:
    try:
        return read_typed_url(given) if given.strip() else None
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None


Cookies = Annotated[
    str | dict[str, str],
    AfterValidator(_read_cookies),
    Field(description="A Cookie header's value, or names and values. Never shown again."),
]
Headers = Annotated[
    dict[str, str],
    Field(max_length=MAX_HEADERS, description="Sent to this site alone. Never shown again."),
    AfterValidator(_read_headers),
]
ProxyId = Annotated[Id, Field(description="One of /v1/proxies; null for the default route.")]
Interval = Annotated[float, Field(gt=0, le=YEAR, description="Seconds between checks.")]


class SignInDraft(Body):
    """Stored encrypted, and never shown again."""

    username: str = Field(min_length=1, max_length=MAX_SIGN_IN_LENGTH, repr=False)
    password: str = Field(min_length=1, max_length=MAX_SIGN_IN_LENGTH, repr=False)
    url: Annotated[str, AfterValidator(_read_address)] | None = Field(
        default=None, description="The sign-in page, if it is on another host or is not found."
    )
    totp: Annotated[str, AfterValidator(_read_totp)] | None = Field(
        default=None, repr=False, description="The secret that one-time codes are made from."
    )

    def as_record(self) -> SignIn:
        return SignIn(**dict(self))


class SourceSetup(Body):
    """All of a source's settings that are no secret."""

    url: str = Field(examples=["https://example.com/news"])
    title: Title = ""
    render: RenderMode = "auto"
    steps: Steps = Field(default_factory=list)
    proxy_id: ProxyId | None = None
    min_interval: Interval | None = None
    max_interval: Interval | None = None
    paused: bool = False


class SourceDraft(SourceSetup):
    cookies: Cookies = Field(default="", repr=False)
    headers: Headers = Field(default_factory=dict, repr=False)
    sign_in: SignInDraft | None = Field(default=None, repr=False)


class SourceEdit(Body):
    """Fields left out stay as they are. A null interval is the default; a null sign-in, none."""

    url: str | None = None
    title: Title | None = None
    render: RenderMode | None = None
    steps: Steps | None = None
    proxy_id: ProxyId | None = None
    min_interval: Interval | None = None
    max_interval: Interval | None = None
    paused: bool | None = None
    cookies: Cookies | None = Field(default=None, repr=False)
    headers: Headers | None = Field(default=None, repr=False)
    sign_in: SignInDraft | None = Field(default=None, repr=False)
