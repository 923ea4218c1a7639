"""Which parts of a URL say who is asking, or when, rather than what is asked for.

Events ignore all of them. A crawl is more careful, since it must still get the page, and must not
take two pages for one. Each kind of `Noise` says how far a crawl may go.
"""

import re
from enum import Enum, auto


class Noise(Enum):
    TRACKING = auto()  # the site answers the same without it
    SESSION = auto()  # the same, and a crawl reports it
    ONE_TIME = auto()  # a nonce or a cache buster: the site may need it, but it names no page
    SIGNATURE = auto()  # names no page, and holds only while the rest of the URL is untouched
    LIKELY = auto()  # usually noise, but on some sites it names a page, as `page_token` does


SESSION_IN_PATH = re.compile(r";(?:j?sessionid|phpsessid|sid)=[^/;]*|/\(S\(\w+\)\)(?=/)", re.I)
# Letters and digits that alternate, unlike in `spring2027`; or more of either than people write.
TOKEN = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<![a-z\d])(?=[a-z\d]{8})(?:[a-z]+\d+[a-z]|\d+[a-z]+\d|\d{9}|[a-z\d]{24})[a-z\d]*",
    re.I,
)

_TRACKERS = r"""
    (?:utm|mtm|piwik|matomo|hsa|itm|oly|vero|pd_rd|pf_rd)[_.-].* | pk_(?:campaign|kwd|source|medium)
    | (?:fb|g|d|y|tt|tw)clid | msclkid | [gw]braid | gclsrc | gad_source | gad_campaignid | srsltid
    | _ga | _gl | _hsenc | _hsmi | __hs.. | _openstat | mc_[ce]id | igshid | igsh | mkt_tok
    | s_cid | s_kwcid | ef_id | xtor | wtmc | wt_mc | ref_src | echobox
"""
_SESSIONS = r"""
    (?:php|j|asp|asp\.net_)?sess(?:ion)?[_-]?id[a-z]* | sid | sess | session | oscsid | zenid
"""
_ONE_TIME = r"""
    .*(?:csrf|xsrf).* | _wpnonce | nonce | __requestverificationtoken | (?:x-amz|x-goog)[_.-].*
    | key-pair-id | awsaccesskeyid | _ | cachebust(?:er)? | cache_bust | nocache
"""
_SIGNATURES = "(?:x-amz-|x-goog-)?signature | sig | hmac"
_LIKELY = r"""
    (?:pk|ns|at|wt|mc)[_.-].* | .*(?:clid|clkid|clickid|click_id|sessid).* | .*[_-](?:token|nonce)
    | aspsessionid.* | oscsid | zenid | [in]cid | ocid | cmpid | intcmp | cmp | smid | spm | scm
    | trk | trkid | trackingid | tracking_id | ref_ | ref_url | referr?er | request_?id | reqid
    | cb | rnd | rand | random | _nc_.*
"""
_ANY = ".*"
_TIMESTAMP = r"[12]\d{9}(?:\d{3}|\.\d+)?"

# The kind, the parameter's name and its value. The first rule that matches decides.
_RULES = [
    (noise, re.compile(names, re.VERBOSE), re.compile(value))
    for noise, names, value in (
        (Noise.TRACKING, _TRACKERS, _ANY),
        (Noise.SESSION, "phpsessid | jsessionid | cfid | cftoken", _ANY),
        (Noise.SESSION, _SESSIONS, TOKEN.pattern),  # `session=keynote` names a talk
        (Noise.SIGNATURE, _SIGNATURES, ".{16,}"),
        (Noise.ONE_TIME, _ONE_TIME, ".{8,}"),
        (Noise.ONE_TIME, "expires | exp", _TIMESTAMP),
        (Noise.LIKELY, f"{_LIKELY} | {_ONE_TIME} | {_SIGNATURES}", _ANY),
        # A short number is the id of something.
        (Noise.LIKELY, "sid | session | session_?id | token | auth", r"(?!\d{1,9}$).*"),
        (Noise.LIKELY, "t | ts | time | timestamp | qid", _TIMESTAMP),
        (Noise.LIKELY, "s", "[0-9a-f]{32}"),
        (Noise.LIKELY, "si | policy", r"[\w~-]{16,}"),
        # A place on the site, such as `nav_2`, and not a reference number.
        (Noise.LIKELY, "ref", r"[a-z_-]*|.*[a-z][_-]\d{1,2}"),
    )
]
_BARE_TIMESTAMP = re.compile(_TIMESTAMP)


def noise_in(parameter: str) -> Noise | None:
    """The kind of noise that one `name=value` of a query is; None if it is part of the address."""
    name, equals, value = parameter.lower().partition("=")
    if not equals:
        return Noise.LIKELY if _BARE_TIMESTAMP.fullmatch(name) else None
    for noise, names, values in _RULES:
        if names.fullmatch(name) and values.fullmatch(value):
            return noise
    return None
