"""SVG elements as text. Whatever goes in as a label or an attribute is escaped."""

from html import escape

from dtviz.draw.text import printable

FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
# Presentation attributes, which the app's style sheet overrides to follow its theme.
INK, QUIET_INK, PAPER, EDGE, TRACK = "#1f2933", "#5c6773", "#ffffff", "#a9b4bf", "#e4e8ec"


def element(name: str, /, *children: str, **attributes: str | float | None) -> str:
    """Write `font_size` for font-size and `class_` for class. An attribute of None is left out."""
    given = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(
        f' {key}="{escape(value) if isinstance(value, str) else round(value, 2)}"'
        for key, value in given.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def text(label: str, x: float, y: float, hint: str = "", **attributes: str | float | None) -> str:
    return element("text", tooltip(hint), xml_text(label), x=x, y=y, **attributes)


def tooltip(hint: str) -> str:
    return hint and element("title", "\n".join(map(xml_text, hint.splitlines())))


def xml_text(label: str) -> str:
    return escape(printable(label), quote=False)
