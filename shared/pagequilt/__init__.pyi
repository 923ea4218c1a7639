from pagequilt.engine.fields import Field as Field
from pagequilt.engine.following import Signature as Signature
from pagequilt.engine.html.page import Page as Page
from pagequilt.engine.html.page import SelectorError as SelectorError
from pagequilt.errors import InputError as InputError
from pagequilt.library import Block as Block
from pagequilt.library import Match as Match
from pagequilt.library import dumps as dumps
from pagequilt.library import extract as extract
from pagequilt.library import extract_each as extract_each
from pagequilt.library import follow as follow
from pagequilt.library import learn as learn
from pagequilt.library import load as load
from pagequilt.library import loads as loads
from pagequilt.library import parse as parse
from pagequilt.library import save as save
from pagequilt.library import segment as segment

__version__: str
