"""What sites call the parts of a sign-in. All of it is matched against lower case."""

from pagequilt.engine.obstacles.phrases import any_of

SIGN_IN = any_of(
    r"\b(?:sign|log)[ _-]?(?:in|on)\b, anmeld, einlogg, (?<!dé)connexion, se connecter, accedi\b",
    r"inici(?:ar?|e) sesión, acceder, \bentrar\b, iniciar sessão, inloggen, aanmelden, zaloguj",
    r"giriş yap, logga in, logg inn, log ind, kirjaudu sisään, přihl[aá]s, войти, \bвход\b, увійти",
    r"(?<!απο)σύνδεση, ログイン, 登录, 登入, 로그인, تسجيل الدخول, लॉग इन, \bmasuk\b, đăng nhập",
)
SIGN_OUT = any_of(
    r"(?:\b|user)(?:sign|log)[ _-]?(?:out|off)\b, abmelden, ausloggen, déconne, cerrar sesión",
    r"^esci$, ^sair$, uitloggen, afmelden, wyloguj, çıkış, logga ut, odhl[aá]s, выйти, \bвыход\b",
    r"вийти, αποσύνδεση, ログアウト, 退出, 登出, 로그아웃, تسجيل الخروج, लॉग आउट, đăng xuất",
)
OTHER_PURPOSE = any_of(
    r"regist(?:er|r), sign[ _-]?up, create, \bjoin\b, subscri, newsletter, search, forgot, reset",
    r"inscri, регистрац, 注册, 登録, delete, change",
)
USERNAME = any_of(r"user, login, e-?mail, account, ident, name, member, customer, phone, ^log\b")
CODE = any_of(
    r"(?<![a-z])t?otp, otp(?![a-z]), one.?time, 2fa, mfa, two.?factor",
    r"oath, authenticator, verification.?code",
)
MAYBE_CODE = any_of(r"(?<![a-z])(?:code|token|pin)")
ABOUT_CODES = any_of(
    r"authenticat(?:or|ion code), verification, two.(?:factor|step), 2fa, one.time, (?:6|six).digit"
)
REMEMBER = any_of(r"remember, keep, stay, persist")
COMPLAINT = any_of(
    r"(?:incorrect|invalid|wrong|bad|unknown|correct)\b.{0,30}(?:passw|credential|login|user)",
    r"(?:passw|credential|log.?in|sign.?in|authentication).{0,30}(?:incorrect|invalid|wrong|fail)",
    r"passw.{0,30}(?:not|n.t) (?:match|correct|right), account.{0,20}(?:locked|disabled)",
    r"too many.{0,30}attempts, falsches passwort, passwort.{0,30}falsch",
    r"(?:mot de passe|contraseña|senha).{0,30}(?:incorre|inv[aá]lid), неверн.{0,30}парол",
)
