"""How people reach the API and the screens."""

from typing import Annotated

from pydantic import Field, SecretStr

from pagequilt.settings.group import CommaSeparated, SettingsGroup


class ComposerSettings(SettingsGroup):
    host: str = Field(default="127.0.0.1", description="The address that the API listens on.")
    port: int = Field(default=8080, ge=0, le=65535, description="The port that the API listens on.")
    public_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^\s/?#]+/?$",
        description="Where people reach pagequilt, such as https://quilt.example.com, for links.",
    )
    admin_token: SecretStr | None = Field(
        default=None, description="A bearer token that acts as the first administrator."
    )
    cors_origins: Annotated[tuple[str, ...], CommaSeparated] = Field(
        default=(), description="Origins of other frontends that may call the API with a token."
    )
    trusted_proxies: Annotated[tuple[str, ...], CommaSeparated] = Field(
        default=("127.0.0.1",),
        description="Addresses or CIDR ranges whose X-Forwarded-For and -Proto are believed.",
    )
    session_days: float = Field(
        default=30.0, gt=0, description="How many days an unused browser session lasts."
    )
    max_sources: int = Field(default=200, ge=0, description="How many sources a user may follow.")
    max_components: int = Field(
        default=1000, ge=0, description="How many components a user may pin."
    )
    max_personal_pages: int = Field(
        default=50, ge=0, description="How many personal pages a user may have."
    )

    @property
    def base_url(self) -> str:
        """What links to this installation start with."""
        if self.public_url:
            return self.public_url.rstrip("/")
        host = "127.0.0.1" if self.host in ("0.0.0.0", "::") else self.host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"
