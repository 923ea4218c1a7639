"""Where data lives, how long it is kept, and what operators see."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from pagequilt.encryption import MIN_KEY_LENGTH
from pagequilt.settings.group import CommaSeparated, SettingsGroup


def _starting_with(*schemes: str) -> AfterValidator:
    def check(url: SecretStr) -> SecretStr:
        if not url.get_secret_value().startswith(schemes):
            raise ValueError(f"must start with {' or '.join(schemes)}")
        return url

    return AfterValidator(check)


def _long_enough(key: SecretStr) -> SecretStr:
    if len(key) < MIN_KEY_LENGTH:
        raise ValueError(
            f"a key has at least {MIN_KEY_LENGTH} random characters; `pagequilt key new` makes one"
        )
    return key


_Key = Annotated[SecretStr, AfterValidator(_long_enough)]
_AnyCase = BeforeValidator(lambda text: str(text).lower())


class OperatingSettings(SettingsGroup):
    data: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default=Path("pagequilt-data"), description="The folder of the embedded store and bus."
    )
    amqp_url: Annotated[SecretStr, _starting_with("amqp://", "amqps://")] | None = Field(
        default=None, description="RabbitMQ's URL, to use it in place of the embedded bus."
    )
    mongo_url: Annotated[SecretStr, _starting_with("mongodb://", "mongodb+srv://")] | None = Field(
        default=None,
        description="MongoDB's URL, to use it in place of the embedded store; "
        "the database is `pagequilt` unless the URL names another.",
    )
    secret_key: Annotated[tuple[_Key, ...], CommaSeparated] = Field(
        default=(),
        description="The key that encrypts stored secrets, then any earlier ones, with commas "
        "between; if unset, `serve` keeps a key in its data folder.",
    )

    log_level: Annotated[Literal["debug", "info", "warning", "error"], _AnyCase] = Field(
        default="info", description="The least important messages that are logged."
    )
    log_format: Annotated[Literal["auto", "json", "text"], _AnyCase] = Field(
        default="auto", description="How logs are written; `auto` is text on a terminal, else JSON."
    )
    probe_port: int | None = Field(
        default=None,
        ge=0,
        le=65535,
        description="The port of `/healthz`, `/readyz` and `/metrics`; "
        "if unset, `run` takes a free one and `serve` opens none.",
    )
    drain_seconds: float = Field(
        default=25.0, gt=0, description="How long running work may take to finish after SIGTERM."
    )

    keep_snapshots: int = Field(
        default=5, ge=1, description="How many of a page's latest snapshots are kept."
    )
    keep_history_days: float = Field(
        default=90.0, gt=0, description="How long events and the clips that they name are kept."
    )
    keep_events: int = Field(
        default=1000, ge=1, description="How many of a component's latest events are kept at most."
    )
    keep_crawls_days: float = Field(
        default=30.0, gt=0, description="How long a crawl is kept after it has ended."
    )
    retention_seconds: float = Field(
        default=3600.0,
        gt=0,
        description="The time between passes that remove old data; some kinds skip passes.",
    )
