"""A site with accounts, whose sign-in a test can make as odd as it likes."""

import secrets
from html import escape
from urllib.parse import parse_qsl

import pyotp

from tests.support.site import Answer, document

NAME, PASSWORD = "ada@example.com", "tr0ub4dor & <ü>"
SIGN_IN = {"username": NAME, "password": PASSWORD}
TOTP = "JBSWY3DPEHPK3PXP" * 2
FIELDS = "<input name=who type=email><input name=word type=password>"


def cookies_of(request):
    return dict(
        pair.split("=", 1) for pair in request.headers.get("cookie", "").split("; ") if pair
    )


def redirect(to, cookie=None, status=302):
    return Answer(status=status, headers={"Location": to, "Set-Cookie": cookie})


class Club:
    """/account is for members. /prices is for anyone, and shows members more."""

    def __init__(self, site):
        self.site = site
        self.url = f"{site.origin}/account"
        self.password, self.balance, self.extra = PASSWORD, "£12.50", ""
        self.action, self.fields, self.has_code = "/login", FIELDS, False
        self.sessions, self.tokens, self.tries = set(), set(), []
        site.publish(self.account, "/account")
        site.publish(self.prices, "/prices")
        site.publish(self.login, "/login")
        site.publish(self.code, "/code")

    def knows(self, request):
        return cookies_of(request).get("sid") in self.sessions

    def new_session(self):
        self.sessions.add(session := secrets.token_hex(8))
        return session

    def let_in(self):
        return redirect("/account", f"sid={self.new_session()}; Path=/; HttpOnly")

    def members_page(self):
        return f"""<nav><a href=/logout>Sign out</a></nav><h1>Your tab</h1>
            <section id=tab><h2>Balance</h2><p>You owe {self.balance}</p></section>{self.extra}"""

    def account(self, request):
        if not self.knows(request):
            return redirect("/login?next=/account")
        return Answer(document(self.members_page()))

    def prices(self, request):
        price = "£3 for you" if self.knows(request) else "For members only"
        return Answer(document(f"<h1>Bar</h1><section id=tab><h2>Cider</h2><p>{price}</section>"))

    def form_page(self, complaint=""):
        self.tokens.add(token := secrets.token_hex(8))
        body = f"""<form role=search action=/search><input name=q></form><h1>Sign in</h1>{complaint}
            <form method=post action=/join><input name=email><input name=a type=password>
              <input name=b type=password><button>Register</button></form>
            <form method=post action="{escape(self.action)}">{self.fields}
              <input type=hidden name=csrf value={token}>
              <button name=go value=1>Go</button></form>"""
        return Answer(document(body), headers={"Set-Cookie": f"csrf={token}; Path=/"})

    def login(self, request):
        if request.method == "GET":
            return self.form_page()
        sent = dict(parse_qsl(request.body.decode()))
        if sent["csrf"] != cookies_of(request).get("csrf") or "go" not in sent:
            return Answer("Forged", status=403)
        if "word" not in sent:
            self.fields, first = f"<input type=hidden name=who value={sent['who']}>", self.fields
            self.fields += "<input name=word type=password>"
            page, self.fields = self.form_page(), first
            return page
        self.tries.append(sent["word"])
        if (sent["who"], sent["word"]) != (NAME, self.password):
            return self.form_page("<p>Wrong name or password.</p>")
        return redirect("/code", "half=1") if self.has_code else self.let_in()

    def code(self, request):
        given = dict(parse_qsl(request.body.decode())).get("code", "")
        if "half" in cookies_of(request) and pyotp.TOTP(TOTP).verify(given, valid_window=2):
            return self.let_in()
        form = "<form method=post><input name=code><button>Verify</button></form>"
        return Answer(document(f"<p>Enter the code from your authenticator app.</p>{form}"))
