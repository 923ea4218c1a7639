import pytest

from pagequilt.engine.html.page import Page
from pagequilt.engine.obstacles import find_obstacle

BANNER = (
    "<div><h2>Your privacy</h2><p>We and our partners use cookies to measure visits and to "
    "personalise adverts. <a href=/p>Read more</a>.</p><button>Accept all</button></div>"
)
FRAME = "<nav><a href=/>Home</a><a href=/n>News</a></nav>{}<footer>© The Daily</footer>"
FORM = "<form><label>Name <input></label><input type=password><button>Go</button></form>"

WALLS = {
    "consent_wall": [
        BANNER,
        FRAME.format(f"<h1>The Daily</h1>{BANNER}<a href=/t>Terms</a>"),
        "<h1>Before you continue</h1><p>We use cookies and data to</p><ul><li>Keep our services up"
        "</ul><form><input type=submit value='Reject all'><input type=submit value='Accept all'>",
        "<main><h1>Willkommen</h1><p>Lesen Sie mit Werbung und Tracking. Ihre Einwilligung können "
        "Sie widerrufen.</p><a href=/ok>Zustimmen und weiter</a><p>Oder im Abo für 3 €.</p></main>",
        "<p>Nous utilisons des traceurs.</p><button>Tout accepter</button>",
        "<p>当サイトはクッキーを使用します。</p><button>同意する</button>",
        "<p>Мы используем куки.</p><button>Принять</button>",
    ],
    "bot_check": [
        "<title>Just a moment...</title><h1>site.test</h1>",
        "<h1>site.test</h1><p>Verifying you are human. This may take a few seconds.</p><p>Id 7</p>",
        "<form id=challenge-form></form>",
        "<iframe src='/_Incapsula_Resource?x=1'></iframe>",
        "<h1>Bestätigen Sie, dass Sie ein Mensch sind</h1>",
        "<h1>Подтвердите, что вы не робот</h1>",
        "<p>请完成安全验证</p>",
    ],
    "sign_in_wall": [
        FORM,
        FRAME.format(f"<h1>Sign in</h1><p>Good to see you again.</p>{FORM}<a href=/r>Join us</a>"),
        "<h1>The Daily</h1><p>Please log in to continue.</p><a href=/in>Log in</a>",
        f"<h2>Iniciar sesión</h2>{FORM}",
        f"<h2>로그인</h2>{FORM}",
    ],
    "empty_shell": [
        "",
        "<div id=root></div><noscript>Enable JavaScript.</noscript><script src=a.js></script>",
        FRAME.format("<div id=app></div><script src=a.js></script>"),
        FRAME.format("<h1>The Daily</h1><p>Loading…</p><img src=spinner.gif>"),
        "<header><a href=/>The Daily</a></header><main>Loading...</main>",
        "<h1>Loading, please wait...</h1>",
        "<p>You need to enable JavaScript to run this app.</p>",
        "<p>Wird geladen …</p>",
        "<p>読み込み中...</p>",
    ],
}
ORDINARY = [
    "<p>Up</p>",
    "<h1>9.99</h1>",
    "<img src=comic.png>",
    "<nav><a href=/a>A</a><a href=/b>B</a></nav>",
    "<frameset><frame src=a.html></frameset>",
    f"<h1>Status</h1><p>Up</p>{BANNER}",
    f"{BANNER}<ul><li><a href=/1>Snow is due</a></ul>",
    f"{BANNER}<img src=comic.png>",
    f"<h1>€9.99</h1>{BANNER}",
    "<h1>Shop</h1><p>Kettle €9</p><p>We use cookies to count our visits.</p><button>OK</button>",
    "<p>We use cookies to count our visits.</p><button>OK</button><h1>Shop</h1><p>Kettle €9</p>",
    "<h1>Oat cookies</h1><p>Bake the cookies for ten minutes.</p><a href=/2>Continue reading</a>",
    "<h1>Privacy policy</h1><p>We keep no personal data.</p>",
    f"<h1>Cookie policy</h1><p>Our cookies last a year.</p>{BANNER}",
    f"<h1>Club news</h1><p>We meet on Friday.</p>{FORM}",
    f"<aside><h2>Log in</h2>{FORM}</aside><h1>Club news</h1><p>We meet on Friday.</p>",
    "<h1>Snow is due</h1><p>It starts tonight.</p><p>Sign in to read the comments.</p>",
    "<h1>Contact</h1><form><p>Confirm you are human</p><textarea></textarea></form>",
    "<h1>Loading bay closed</h1>",
    "<section><h2>Top</h2><p>Snow</p></section><section><h2>Sport</h2><p>Loading…</p></section>",
    "<h1>Notes</h1><p>Snow is due.</p><div id=app></div><script src=a.js></script>",
    f"<p>Snow</p><div hidden><h1>Sign in</h1>{FORM}<p>Verify you are human</p></div>",
    "<title>Are you a robot? A quiz</title><h1>The quiz</h1><p>Ten questions.</p><p>Go.</p>",
]


@pytest.mark.parametrize(("code", "html"), [(c, html) for c in WALLS for html in WALLS[c]])
def test_a_wall_is_named(code, html):
    assert getattr(find_obstacle(Page(html)), "code", None) == code


@pytest.mark.parametrize("html", ORDINARY)
def test_an_ordinary_page_is_no_obstacle(html):
    assert find_obstacle(Page(html)) is None
