"""Running totals, to plot against the pages visited."""

from pagequilt.records.crawls import CrawledPage

MAX_POINTS = 400


class Curves:
    def __init__(self, pages: int) -> None:
        self.totals: dict[str, float] = {}
        self._points: list[dict[str, float]] = []
        self._step = pages // MAX_POINTS + 1
        self._visited = 0

    def add(self, page: CrawledPage) -> None:
        facts = page.facts
        amounts = {
            "pages_visited": 1,
            "pages_with_scripts": any(s.has_scripts for s in (page.static, page.rendered) if s),
            "pages_with_plugins": facts.has_plugins,
            "pages_with_description": bool(facts.description),
            "pages_with_keywords": bool(facts.keywords),
            "pages_with_robots": bool(facts.robots),
            "hidden_links": facts.hidden_link_count,
        }
        if page.static and (page.static.link_count or page.comparison):
            amounts["static_links"] = page.static.link_count
        if page.rendered:
            amounts["rendered_links"] = facts.link_count - facts.hidden_link_count
        if page.comparison:
            amounts["shared_links"] = page.comparison.shared_links
            amounts["only_rendered_links"] = page.comparison.only_rendered_links
            amounts["only_static_links"] = page.comparison.only_static_links
        totals = self.totals
        for name, amount in amounts.items():
            totals[name] = totals.get(name, 0) + amount
        if page.comparison:
            either = sum(totals[f"{n}_links"] for n in ("shared", "only_rendered", "only_static"))
            totals["similarity"] = round(totals["shared_links"] / either, 4) if either else 1.0
            totals["difference"] = totals["only_rendered_links"] - totals["only_static_links"]
        if self._visited % self._step == 0:
            self._points.append(dict(totals))
        self._visited += 1

    def series(self) -> dict[str, list[float]]:
        """Lists of one length, of which `pages_visited` is the x axis."""
        points = self._points if self.totals in self._points[-1:] else [*self._points, self.totals]
        return {name: [point.get(name, 0) for point in points] for name in self.totals}
