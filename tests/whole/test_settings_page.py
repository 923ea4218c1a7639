"""docs/settings.md lists the settings as the code declares them. `make docs` rewrites the list."""

from pathlib import Path

from pagequilt.settings import PREFIX, Settings

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
MARK = "<!-- `make docs` writes what follows from the code. -->\n"


def shown(default):
    if default in (None, "", ()):
        return "none"
    if isinstance(default, tuple):
        return f"`{','.join(default)}`"
    if isinstance(default, bool):
        return f"`{str(default).lower()}`"
    return f"`{default:g}`" if isinstance(default, float) else f"`{default}`"


def page_as_it_should_be():
    lines = []
    for group in Settings.__bases__:
        heading = group.__module__.rpartition(".")[2].capitalize()
        lines += ["", f"### {heading}", "", "| variable | default | meaning |", "|---|---|---|"]
        for name, field in group.model_fields.items():
            assert field.description, f"the setting {name} has no description"
            lines.append(
                f"| `{PREFIX}{name.upper()}` | {shown(field.default)} | {field.description} |"
            )
    return PAGE.read_text().partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


def test_settings_page_is_current():
    assert PAGE.read_text() == page_as_it_should_be(), "run `make docs`"


if __name__ == "__main__":
    PAGE.write_text(page_as_it_should_be())
