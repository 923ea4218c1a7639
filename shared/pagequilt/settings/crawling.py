"""How sites are crawled."""

from pydantic import Field

from pagequilt.settings.group import SettingsGroup


class CrawlSettings(SettingsGroup):
    crawl_concurrency: int = Field(
        default=16,
        ge=1,
        description="How many batches of crawled pages one fetcher works on at once over HTTP.",
    )
    crawl_max_pages: int = Field(
        default=100_000,
        ge=1,
        description="The most pages that a user's crawl may ask for.",
    )
    crawl_max_bytes: int = Field(
        default=5 * 1024**3,
        ge=1,
        description="A crawl ends once it has stored this many bytes of compressed pages.",
    )
    max_active_crawls: int = Field(
        default=3, ge=1, description="How many unfinished crawls one user may have."
    )
    max_repeated_crawls: int = Field(
        default=5, ge=0, description="How many of one user's crawls may repeat on a schedule."
    )
    max_crawls: int = Field(
        default=50, ge=1, description="How many crawls one user may keep, finished or not."
    )
