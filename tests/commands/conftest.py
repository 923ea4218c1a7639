import subprocess

import pytest

from tests.support.quilt import PAGEQUILT, inherited_environment


@pytest.fixture
def pagequilt(tmp_path, environment):
    """Runs the command in a folder that holds any `files`."""

    def run(*arguments, files=None, **settings):
        for name, body in (files or {}).items():
            (tmp_path / name).write_bytes(body.encode() if isinstance(body, str) else body)
        result = subprocess.run(
            [*PAGEQUILT, *arguments],
            cwd=tmp_path,
            env=inherited_environment() | environment | settings,
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in result.stderr
        return result

    return run
