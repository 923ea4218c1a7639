import asyncio
import os
import subprocess
import sys

import pytest


@pytest.fixture
def pagequilt(environment):
    """Run a command to its end, with `environment` and any further settings."""

    async def run(*arguments, stdin=b"", **settings):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PAGEQUILT_")}
        further = {f"PAGEQUILT_{name.upper()}": str(value) for name, value in settings.items()}
        result = await asyncio.to_thread(
            subprocess.run,
            [sys.executable, "-m", "pagequilt_launcher", *map(str, arguments)],
            env=inherited | environment | further,
            input=stdin,
            capture_output=True,
            timeout=200,
        )
        result.said = (result.stdout + result.stderr).decode(errors="replace")
        assert "Traceback" not in result.said, result.said
        return result

    return run
