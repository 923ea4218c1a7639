"""Where a click handler leads, as far as its source text says."""

import re

_NAVIGATION = re.compile(
    r"""(?: \blocation (?:\.href|\.pathname)? \s*=\s*
          | \b(?:location\.(?:assign|replace) | window\.open | (?<![.\w])open) \s*\(\s*
          | \b(?:push|replace)State \s*\( [^,()]{0,80}, [^,()]{0,80}, \s* )
        (['"`]) ([^'"`\s]{1,2000}) \1 (?!\s*\+)""",
    re.VERBOSE,
)


def scripted_target(code: str) -> str | None:
    """The address, maybe relative, that the code goes to. None if it is computed or absent."""
    found = _NAVIGATION.search(code)
    return found[2].replace("\\/", "/") if found and "${" not in found[2] else None
