"""Which files of a changedetection.io backup hold settings. The command sends only these."""

import re

SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:(?:changedetection|url-watches|watch|tag|restock_diff)\.json|headers\.txt)$"
)
