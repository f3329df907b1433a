"""Widgets whose value lives in the visit, and ways to show users' text literally."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any, TypeVar

import streamlit as st

from dtviz.ui.state import Choice, PageState
from dtviz.ui.visit import Tone, Visit

T = TypeVar("T")

# Whatever Streamlit's Markdown would act on, including its emoji, links, formulas and arrows.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>#$~|&@]|(?<![^\W_])_|_(?![^\W_])|:\S|www\.|--|^(?:[-+=]+|\d+[.)])$", re.IGNORECASE
)


def literal(text: str) -> str:
    """Make text safe wherever Markdown is read. Only code spans stop all of it, so risky words get one."""

    def guard(word: str) -> str:
        if not _ACTIVE.search(word):
            return word
        fence = "`" * (max(map(len, re.findall("`+", word)), default=0) + 1)
        return f"{fence} {word} {fence}"

    words = text.split()
    # A number or dash is harmless except as the first word, where it would start a list.
    return " ".join(
        word if index and re.fullmatch(r"[-+=]|\d+[.)]", word) else guard(word)
        for index, word in enumerate(words)
    )


def say(text: str, look: str = "") -> None:
    """Show plain text. `look` holds classes of the style sheet: `lead`, `strong`, `quiet`."""
    st.html(f'<p class="say {look}">{escape(text)}</p>')


def alert(tone: Tone, text: str) -> None:
    getattr(st, tone)(literal(text))


def later(visit: Visit, action: Callable[..., object], *arguments: Any) -> Callable[[], None]:
    """Make a widget's callback. The shell runs the action, where errors and progress have a place to show."""
    return lambda: visit.actions.append(lambda: action(*arguments))


def bound(
    visit: Visit,
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: Any,
    change: Callable[[Any], object],
    **options: Any,
) -> None:
    """Show a widget holding `value`, and call `change` with the user's new one."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: later(visit, change, st.session_state[key])(), **options)


def choice(
    visit: Visit,
    widget: Callable[..., Any],
    label: str,
    kept: Choice[T],
    *,
    key: str,
    default: T,
    **options: Any,
) -> T:
    """Show a widget whose value lasts in a page's state, through page switches and refreshes. Return it."""
    value = kept.otherwise(default)
    if "options" in options and value not in options["options"]:
        value = default
    bound(visit, widget, label, key=key, value=value, change=kept.pick, **options)
    return value


def tabs(visit: Visit, kept: Choice[str], key: str, labels: dict[str, str]) -> str:
    """A row of tabs. Return the open one's name, so that only its content is worked out."""
    names = list(labels)
    with st.container(key=f"tabs_{key}"):
        return choice(
            visit,
            st.segmented_control,
            visit.t("shell.view"),
            kept,
            key=key,
            default=names[0],
            options=names,
            format_func=labels.get,
            required=True,
            label_visibility="collapsed",
        )


@dataclass
class _Uploads(PageState):
    received: int = 0


def file_box(visit: Visit, label: str, key: str, receive: Callable[[bytes, str], object]) -> None:
    """An upload box that hands a file's content and name to `receive`."""
    # A new key empties the box, so that Streamlit lets go of its own copy of the file.
    uploads = visit.state(_Uploads)
    key = f"{key}_{uploads.received}"

    def received() -> None:
        if (file := st.session_state[key]) is not None:
            uploads.received += 1
            later(visit, receive, file.getvalue(), file.name)()

    st.file_uploader(label, key=key, on_change=received)


def chart(figure: Any, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def optional_number(label: str, **options: Any) -> Any:
    """A number field that may be left empty."""
    return st.number_input(label, value=None, **options)
