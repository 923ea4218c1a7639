"""Who the browser says it is, and to whom."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ada_url import URL

from pagequilt.web.urls import is_ip_host, is_web_url, may_get_secrets, origin_of
from pagequilt_fetcher.browser.devtools import Json
from pagequilt_fetcher.browser.proxy import port_of
from pagequilt_fetcher.cookie_jar import Cookie, CookieJar

# Chromium lets a request hang rather than send these for us.
_BROWSERS_OWN = frozenset(
    {"host", "connection", "content-length", "cookie2", "keep-alive", "set-cookie", "te"}
    | {"trailer", "transfer-encoding", "upgrade"}
)
# Once for each tab, so that what the page itself removes stays removed.
_RESTORE_STORAGE = """((host, [local, session]) => {
  if (location.host.replace(/^www\\./, "") !== host || sessionStorage.pagequilt) return;
  for (const [key, value] of local) localStorage.setItem(key, value);
  for (const [key, value] of session) sessionStorage.setItem(key, value);
  sessionStorage.pagequilt = 1;
})(%s, JSON.parse(%s))"""


@dataclass(frozen=True)
class Identity:
    user_agent: str
    origin: str = ""  # the one that the secrets are for
    cookies: str = field(default="", repr=False)
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    # Of a signed-in session: its cookies, each with a URL of its site, and its storage's script.
    kept_cookies: tuple[tuple[Cookie, str], ...] = field(default=(), repr=False)
    first_script: str = field(default="", repr=False)

    @classmethod
    def of(cls, url: str, user_agent: str, cookies: str, headers: Mapping[str, str]) -> Self:
        named = {name.lower(): value for name, value in headers.items()}
        cookies = "; ".join(filter(None, (named.pop("cookie", ""), cookies)))
        sent = tuple(
            (name, value)
            for name, value in named.items()
            if name not in _BROWSERS_OWN and not name.startswith("proxy-")
        )
        return cls(user_agent, origin_of(url) if cookies or sent else "", cookies, sent)

    def signed_in(self, url: str, jar: CookieJar, storage: str) -> Self:
        kept = tuple(
            (cookie, next((e for e in jar.urls if cookie.is_for_host(URL(e).hostname)), url))
            for cookie in jar.cookies
        )
        host = json.dumps(URL(url).host.removeprefix("www."))
        script = _RESTORE_STORAGE % (host, json.dumps(storage)) if storage else ""
        return replace(self, kept_cookies=kept, first_script=script)

    def cookie_jar(self) -> list[Json]:
        """In the browser's jar, unlike in a header, the page's scripts can read and renew them."""
        pairs = [pair.strip().partition("=") for pair in self.cookies.split(";") if pair.strip()]
        return [
            {"name": name.strip(), "value": value.strip(), "url": origin, "path": "/"}
            | {"sourcePort": port_of(origin)}
            | {"secure": origin.startswith("https:") or name.startswith(("__Secure-", "__Host-"))}
            for origin in (self._trusted_origins() if pairs else ())
            for name, _, value in pairs
        ] + [_for_browser(*each) for each in self.kept_cookies]

    def headers_for(self, url: str, usual: Mapping[str, str]) -> list[Json] | None:
        """All of a request's headers, or None to leave them as they are."""
        named = {name.lower(): value for name, value in usual.items()}
        # Another site's frame must not be able to act as the user.
        asker = named.get("origin", url)
        if not self.headers or not all(map(self._trusts, (url, asker))):
            return None
        return [{"name": n, "value": v} for n, v in (named | dict(self.headers)).items()]

    def _trusts(self, url: str) -> bool:
        return is_web_url(url) and may_get_secrets(self.origin, url)

    def _trusted_origins(self) -> list[str]:
        url = URL(self.origin)
        bare = url.host.removeprefix("www.")
        hosts = [url.host] if is_ip_host(url) else [bare, f"www.{bare}"]
        # On one port, an https cookie would only replace its http twin.
        schemes = [url.protocol] if url.port else dict.fromkeys((url.protocol, "https:"))
        return [f"{scheme}//{host}/" for scheme in schemes for host in hosts]


def _for_browser(cookie: Cookie, url: str) -> Json:
    scheme = "https:" if cookie.secure else URL(url).protocol
    return (
        {"name": cookie.name, "value": cookie.value, "path": cookie.path}
        | {"secure": cookie.secure, "httpOnly": cookie.http_only, "sourcePort": port_of(url)}
        | {"url": f"{scheme}//{cookie.domain.lstrip('.')}/"}
        | ({"domain": cookie.domain} if cookie.domain.startswith(".") else {})
        | ({} if cookie.expires is None else {"expires": cookie.expires})
    )
