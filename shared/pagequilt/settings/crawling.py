"""How sites are crawled."""

from pagequilt.settings.group import SettingsGroup


class CrawlSettings(SettingsGroup):
    crawl_concurrency: int = 16
