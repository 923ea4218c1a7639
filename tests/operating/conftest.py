import asyncio
import subprocess

import pytest

from tests.support.quilt import PAGEQUILT, inherited_environment


@pytest.fixture
def pagequilt(environment):
    """Run a command to its end, with `environment` and any further settings."""

    async def run(*arguments, stdin=b"", **settings):
        further = {f"PAGEQUILT_{name.upper()}": str(value) for name, value in settings.items()}
        result = await asyncio.to_thread(
            subprocess.run,
            [*PAGEQUILT, *map(str, arguments)],
            env=inherited_environment() | environment | further,
            input=stdin,
            capture_output=True,
            timeout=200,
        )
        result.said = (result.stdout + result.stderr).decode(errors="replace")
        assert "Traceback" not in result.said, result.said
        return result

    return run
