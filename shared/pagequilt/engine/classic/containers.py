"""The index tree as the thesis builds it: a node for each container, shown or not."""

from pagequilt.engine.html.tree import IndexTree

CONTAINERS = frozenset(
    {"article", "aside", "details", "div", "dl", "fieldset", "figure", "footer", "form"}
    | {"header", "main", "nav", "ol", "section", "table", "ul"}
)


class ContainerTree(IndexTree):
    """Custom elements count as containers too."""

    def _grow(self) -> None:
        outline, body = self.outline, self.outline.body
        nearest = {body: self.root}
        for index in range(body + 1, outline.ends[body]):
            node, tag = nearest[outline.parents[index]], outline.tags[index]
            nearest[index] = self._add(index, node) if tag in CONTAINERS or "-" in tag else node
        owners = outline.text_owners[outline.text_starts[body] : outline.text_ends[body]]
        # The nodes with text or an image that is in none of their children.
        self.with_own_content = {nearest[each] for each in (*owners, *outline.tagged("img", body))}
