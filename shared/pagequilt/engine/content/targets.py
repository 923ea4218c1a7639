"""What a link or picture points at, without what only says who is asking, or when."""

import re

_ALWAYS_NOISE = re.compile(
    r"""(?x)
    (?:utm|mtm|pk|piwik|matomo|hsa|itm|ns|at|wt|mc|oly|vero|pd_rd|pf_rd|x-amz|x-goog)[_.-].*
    | .*(?:clid|clkid|clickid|click_id|sessid|csrf|xsrf).* | .*[_-](?:token|nonce) | aspsessionid.*
    | _ga | _gl | _hsenc | _hsmi | __hs.. | __hssc | __hstc | _openstat | _wpnonce | gad_source
    | gad_campaignid | [gw]braid | gclsrc | srsltid | igshid | igsh | mkt_tok | s_cid | s_kwcid
    | ef_id | [in]cid | ocid | cmpid | intcmp | cmp | xtor | wtmc | wt_mc | smid | spm | scm
    | trk | trkid | trackingid | tracking_id | ref_ | ref_src | ref_url | referr?er | echobox
    | nonce | __requestverificationtoken | cfid | cftoken | oscsid | zenid | request_?id | reqid
    | _ | cb | cachebust(?:er)? | cache_bust | nocache | rnd | rand | random
    | signature | sig | hmac | key-pair-id | awsaccesskeyid | _nc_.*
    """
)
_TOKEN = r"(?!\d{1,9}$).*"  # a short number is the id of something
_TIMESTAMP = r"[12]\d{9}(?:\d{3}|\.\d+)?"
_NOISE_BY_VALUE = {
    name: re.compile(value)
    for names, value in {
        "sid session sessionid session_id token auth": _TOKEN,
        "t ts time timestamp expires exp qid": _TIMESTAMP,
        "s": r"[0-9a-f]{32}",
        "si policy": r"[\w~-]{16,}",
        "ref": r"[a-z_-]*|.*[a-z][_-]\d{1,2}",  # a place on the site, not a reference number
    }.items()
    for name in names.split()
}
_RENDITION = re.compile(
    r"(?:w|h|width|height|q|quality|dpr|resize|size)=[\d.,x]+|(?:fm|format|auto|fit)=[a-z,%\d]+"
)
_SESSION_IN_PATH = re.compile(r";(?:jsessionid|sid|phpsessid)=[^/;]*|/\(S\(\w+\)\)", re.I)
_ORIGIN = re.compile(r"^https?://(?:www\.)?")
_HIDDEN_MAIL = re.compile(r"/cdn-cgi/l/email-protection#((?:[0-9a-f]{2})+)$")


def link_target(url: str) -> str:
    """Equal for two URLs that lead a reader to the same place."""
    if hidden := _HIDDEN_MAIL.search(url):
        # Cloudflare scrambles mail addresses with a new first byte in every response.
        key, *scrambled = bytes.fromhex(hidden[1])
        return "mailto:" + "".join(chr(byte ^ key) for byte in scrambled)
    url, _, fragment = url.partition("#")
    path, _, query = url.partition("?")
    target = _SESSION_IN_PATH.sub("", _ORIGIN.sub("//", path)).removesuffix("/")
    if query := _without_noise(query):
        target += f"?{query}"
    if fragment := _without_noise(fragment) if "=" in fragment else fragment:
        target += f"#{fragment}"
    return target


def picture_target(url: str) -> str:
    """Equal for two URLs of one picture, in whatever size or format."""
    path, _, query = link_target(url).partition("?")
    kept = "&".join(pair for pair in query.split("&") if not _RENDITION.fullmatch(pair))
    return f"{path}?{kept}" if kept else path


def _without_noise(query: str) -> str:
    return query and "&".join(sorted(pair for pair in query.split("&") if not _is_noise(pair)))


def _is_noise(pair: str) -> bool:
    name, equals, value = pair.lower().partition("=")
    if not equals:
        return not name or bool(re.fullmatch(_TIMESTAMP, name))
    by_value = _NOISE_BY_VALUE.get(name)
    return bool(by_value.fullmatch(value) if by_value else _ALWAYS_NOISE.fullmatch(name))
