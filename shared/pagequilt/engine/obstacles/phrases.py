"""What walls say, in the languages that most of the web is written in."""

import re


def any_of(*groups: str) -> re.Pattern[str]:
    """Each group lists alternatives between commas. They are matched against lower case."""
    return re.compile("|".join(each for group in groups for each in group.split(", ")))


CONSENT = any_of(
    r"cookie, consent, privacy, personal data, your data, personali[sz], tracking, our partners",
    r"before you continue, your choices, datenschutz, einwillig, zustimm, werbung, daten\b",
    r"bevor sie, vie privée, confidentialité, données, traceurs, avant de continuer, avant d.accé",
    r"privacidad, datos, antes de (?:continuar|ir a), consenso, dati\b, prima di continuare, dados",
    r"toestemming, gegevens, voordat je, prywatno, ciastecz, zgod[aęy], çerez, gizlilik, kakor",
    r"samtyc?kk?e, eväste, souhlas, куки, конфиденциальн, персональн, согласи, конфіденційн",
    r"απ[οό]ρρ[ηή]τ, συγκατάθεσ, クッキー, プライバシー, 個人情報, 隐私, 隱私, 쿠키, 개인정보",
    r"ملفات تعريف, الخصوصية, कुकी, privasi, quyền riêng tư",
)
ACCEPT = any_of(
    r"\b(?:accept|agree|allow|consent)\b, got it, ^ok(?:ay)?$, ^continue(?:$| with), akzeptier",
    r"zustimm, stimme zu, accepte, weiter mit",
    r"einverstanden, erlauben, annehmen, d.accord, autoriser, acept, accett, aceit",
    r"concordo, akkoord, toestaan, akcept, zgadzam, kabul, godkänn, godta, hyväksy, souhlasím",
    r"přijmout, приня, принима, соглас, прийня, αποδ[οέ]χ, συμφων, 同意, 接受, 承諾, 許可, 동의",
    r"수락, قبول, موافق, أوافق, स्वीकार, setuju, terima, đồng ý, chấp nhận",
)
BOT_CHECK = any_of(
    r"^just a moment\W*$, ^attention required, pardon our interruption, ^robot check$",
    r"(?:verify|verifying|confirm|prove)(?: that)? you(?: are|.re) (?:a )?(?:human|not a)",
    r"are you (?:a )?(?:human|robot|bot)\?, you(?: are|.re) not a (?:ro)?bot, human verification",
    r"(?:checking|verifying) (?:your browser|if the site connection), unusual traffic from",
    r"complete the (?:security check|captcha), javascript and cookies to continue",
    r"dass sie (?:ein mensch|kein (?:ro)?bot), sind sie ein (?:mensch|roboter), browser wird gepr",
    r"vous (?:êtes (?:un )?humain|n.êtes pas un robot), êtes-vous un (?:robot|humain)",
    r"que (?:eres|(?:usted )?es) (?:un )?(?:ser )?humano, no (?:eres|es) un robot",
    r"(?:essere|sei) (?:un )?(?:essere )?umano, non (?:sei|essere) un robot",
    r"você (?:é (?:um )?humano|não é um robô), (?:je|u) (?:een mens|geen robot) bent",
    r"jesteś człowiekiem, nie jesteś robotem, (?:insan olduğunuzu|robot olmadığınızı)",
    r"вы (?:не робот|человек), проверка (?:вашего )?браузера, ви (?:не робот|людина)",
    r"είστε άνθρωπος, δεν είστε ρομπότ, 人間であること, ロボットではないこと, 人机验证, 是真人",
    r"不是机器人, 不是機器人, 完成安全验证, 사람인지 확인, 로봇이 아님, أنك (?:إنسان|لست روبوت)",
    r"आप (?:मानव|इंसान) हैं, anda (?:adalah manusia|bukan robot), bạn là con người",
)
SIGN_IN = any_of(
    r"\b(?:sign|log)(?:ged|ed)?[ -]?(?:in|on|up)\b, password, session (?:has )?expired, account",
    r"anmeld, einlogg, passwort, connexion, connecte[rz], mot de passe, inici(?:ar?|e) sesión",
    r"contraseña, accedi, \bentrar\b, senha, iniciar sessão, inloggen, wachtwoord, zaloguj, hasł",
    r"giriş yap, şifre, logga in, přihl[aá]s, войти, войдите, \bвход\b, парол, увійти, σύνδεση",
    r"ログイン, パスワード, 登录, 登入, 密码, 密碼, 로그인, 비밀번호, تسجيل الدخول, كلمة المرور",
    r"लॉग इन, साइन इन, \bmasuk\b, đăng nhập",
)
SIGN_IN_DEMAND = any_of(
    r"(?:sign|log) ?in to (?:continue|see|view|read|access), (?:login|sign.in) required",
    r"(?:must|need to) (?:be (?:logg|sign)ed|log|sign) ?in, ^please (?:sign|log) ?in",
    r"bitte melden sie sich an, anmeldung erforderlich, (?:connectez-vous|vous connecter) pour",
    r"inici[ae] sesión para, accedi per, faça login para, log in om, zaloguj się\W+aby",
    r"войдите\W+чтобы, требуется авторизация, ログインしてください, ログインが必要, 请先?登录",
    r"請先?登入, 로그인이 필요, يجب تسجيل الدخول",
)
NEEDS_SCRIPTS = any_of(
    r"(?:enable|activate|turn on|requires?|needs?|without) (?:javascript|js)\b",
    r"javascript (?:is |must be |to be )?(?:required|disabled|enabled|not available)",
    r"aktivieren sie javascript, javascript (?:zu )?aktivier, (?:activ|habilit|abilit|ativ)\w+ "
    r"(?:el |o )?javascript, включите javascript, javascript ?を有効, [启啟]用 ?javascript",
)
SMALL_PRINT = any_of(
    r"©, copyright, terms, legal, imprint, impressum, \bagb\b, mentions, conditions, polic[yi]",
    r"pol[ií]ti[cq], condiciones, more options, learn more, settings, einstellungen, ^help$",
    r"^privacy, datenschutz, confidentialité, privacidad",
)
