"""The tags and attributes that a clip may hold.

The lists ignore namespaces, and hold no element whose content is raw text. So however a browser
nests what was written, it finds nothing that is not listed here.
"""

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


VOID_TAGS = _names("br col hr img input wbr")
_HTML_TAGS = VOID_TAGS | _names(
    """a abbr acronym address article aside b bdi bdo big blockquote body button caption center
    cite code colgroup data dd del details dfn dialog dir div dl dt em fieldset figcaption figure
    font footer h1 h2 h3 h4 h5 h6 header hgroup html i ins kbd label legend li main mark marquee
    menu meter nav nobr ol optgroup option output p picture pre progress q rb rp rt ruby s samp
    search section select slot small span strike strong sub summary sup table tbody td textarea
    tfoot th thead time tr tt u ul var video"""
)
# No animation elements, which can set any attribute.
SVG_TAGS = _names(
    """svg circle clippath defs desc ellipse feblend fecolormatrix fecomposite fedropshadow
    feflood fegaussianblur femerge femergenode femorphology feoffset filter foreignobject g image
    line lineargradient marker mask path pattern polygon polyline radialgradient rect stop switch
    symbol text textpath tspan use"""
)
_MATH_TAGS = _names(
    """math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot
    mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover
    semantics"""
)
TAGS = _HTML_TAGS | SVG_TAGS | _MATH_TAGS

# These go with all that they hold. Other unlisted elements lose only their name.
DROPPED_TAGS = _names(
    """animate animatemotion animatetransform annotation annotation-xml applet area audio base
    basefont bgsound datalist embed frame frameset head iframe link meta metadata noembed noframes
    noscript param script set source style template title track"""
)
# Selectors are renamed to match, which keeps their specificity.
RENAMED_TAGS = {"form": "pq-form"}
PREFORMATTED_TAGS = _names("listing plaintext xmp")
CUSTOM_TAG = re.compile(r"[a-z][a-z0-9]*-[a-z0-9-]*")

HTML_ATTRIBUTES = _names(
    """abbr align alt bgcolor border cellpadding cellspacing checked class clear color cols colspan
    datetime dir disabled face for headers height hidden high hspace id label lang link low max min
    multiple noshade nowrap open optimum placeholder readonly reversed role rows rowspan rules
    scope selected size span start text title type valign value vlink vspace width wrap"""
)
DRAWING_ATTRIBUTES = _names(
    """accent clip-rule clippathunits columnalign cx cy d display displaystyle dominant-baseline dx
    dy fill-opacity fill-rule filterunits flood-color flood-opacity font-family font-size
    font-style font-weight fx fy gradienttransform gradientunits in in2 letter-spacing
    linethickness markerheight markerunits markerwidth maskunits mathvariant mode offset opacity
    operator orient overflow paint-order pathlength patterncontentunits patterntransform
    patternunits points preserveaspectratio r radius refx refy result rx ry shape-rendering
    spreadmethod startoffset stddeviation stop-color stop-opacity stretchy stroke-dasharray
    stroke-dashoffset stroke-linecap stroke-linejoin stroke-miterlimit stroke-opacity stroke-width
    text-anchor transform values vector-effect viewbox visibility x x1 x2 y y1 y2
    alignment-baseline baseline-shift lengthadjust text-decoration textlength transform-origin"""
)
PLAIN_ATTRIBUTES = HTML_ATTRIBUTES | DRAWING_ATTRIBUTES
# Their values are CSS, so they can name a URL.
PAINT_ATTRIBUTES = _names("clip-path fill filter marker-end marker-mid marker-start mask stroke")
# Stylesheets select on these. Ours start with data-pq; data-aos hides until a script runs.
STATE_ATTRIBUTE = re.compile(r"(?:aria|data(?!-pq|-aos))-[a-z0-9_-]+|_ng[a-z0-9-]+")
MAX_DATA_LENGTH = 48  # characters; longer values are for scripts

LINK_SCHEMES = ("http:", "https:", "mailto:", "tel:")
