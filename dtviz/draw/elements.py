"""SVG elements as text. Whatever goes in as a label or an attribute is escaped."""

from html import escape

from dtviz.draw.svg import xml_text


def element(name: str, *children: str, **attributes: str | float | None) -> str:
    """Write `font_size` for font-size and `class_` for class. An attribute of None is left out."""
    given = {key.rstrip("_").replace("_", "-"): value for key, value in attributes.items()}
    written = "".join(
        f' {key}="{escape(value) if isinstance(value, str) else round(value, 1)}"'
        for key, value in given.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def text(label: str, x: float, y: float, hint: str = "", **attributes: str | float | None) -> str:
    return element("text", tooltip(hint), xml_text(label), x=x, y=y, **attributes)


def tooltip(hint: str) -> str:
    return hint and element("title", xml_text(hint))
