"""Widgets whose value lives in the session, and ways to show users' text literally."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NamedTuple, TypeVar, cast

import streamlit as st

from dtviz.errors import DtvizError
from dtviz.ui.session.inbox import Version, offer, queue
from dtviz.ui.session.session import Session, Tone
from dtviz.ui.session.state import Choice, PageState

T = TypeVar("T")

EDITIONS = 64  # of one widget, before its first key comes round again
PAGE = "open page"  # in the session's state; to Streamlit, a widget on another page is another widget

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


def with_value(
    session: Session, key: str, action: Callable[[Any], object], first: Any = None
) -> Callable[[], None]:
    """Make a callback that gives `action` the new value of the widget at `key`, which starts at `first`."""
    shown = st.session_state.get(key, first)

    # Streamlit may end a run at any look into its state, so the look is part of what is retried.
    def changed() -> None:
        nonlocal shown
        value = st.session_state.get(key, shown)
        if value != shown:  # a widget that has just left the page is also reported as changed
            action(value)
            shown = value

    return lambda: queue(session, changed)


def button(
    session: Session,
    label: str,
    key: str,
    action: Callable[[], object],
    *,
    subject: Hashable = None,
    version: Version = lambda: None,
    width: Literal["content", "stretch"] = "content",
    **options: Any,
) -> None:
    """A button whose every press counts, in order with the components' events and after any typed field.

    `subject` and `version` are those of `inbox.offer`.
    """
    ticket = offer(session, key, {"press": lambda _: action()}, subject, version)
    with st.container(key=f"ticket-{ticket}", width=width):
        # The outbox takes the click. Streamlit's own way serves until that is mounted.
        st.button(label, key=key, width=width, on_click=lambda: queue(session, action), **options)


def bound(
    session: Session,
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: Any,
    change: Callable[[Any], object],
    subject: Hashable = None,
    **options: Any,
) -> None:
    """Show a widget holding `value`, and call `change` with the user's new one.

    Every request repeats all the widgets' values, and Streamlit takes one that is out of date for a change.
    So the value belongs to the browser, and to show another value or `subject`, a new widget takes its place.
    """
    spell = options.get("format_func", str)  # the browser knows an option by its text
    texts = [spell(one) for one in (value if isinstance(value, list) else [value]) if one is not None]
    drawn = _draw(key, value, (subject, session.language, st.session_state.get(PAGE)), texts)
    key += " " * drawn.edition
    name = getattr(widget, "__name__", "")
    if name in ("number_input", "optional_number"):  # Streamlit's own check speaks only English
        change = _within(label, options.pop("min_value", None), options.pop("max_value", None), change)
    if name in ("selectbox", "radio"):
        options["index"] = None if value is None else list(options["options"]).index(value)
    elif hasattr(st, name):
        options["default" if name in ("segmented_control", "multiselect") else "value"] = value
    elif value is not None and not (drawn.used and key in st.session_state):
        # A field that can be emptied has to start empty. Once in use, filling it would undo newer clicks.
        st.session_state[key] = value
    widget(label, key=key, on_change=with_value(session, key, change, value), **options)


def _within(
    label: str, least: float | None, most: float | None, change: Callable[[Any], object]
) -> Callable[[Any], object]:
    """A refused number changes nothing, so the field is drawn again with its old one."""

    def checked(new: float | None) -> object:
        if new is not None and ((least is not None and new < least) or (most is not None and new > most)):
            case = "at_least" if most is None else "at_most" if least is None else "between"
            raise DtvizError(f"range.{case}", label=label, value=new, least=least, most=most)
        return change(new)

    return checked


class _Drawn(NamedTuple):
    edition: int
    subject: Hashable
    value: Any
    texts: list[str]
    used: bool = False  # the user has changed this edition


def _draw(key: str, value: Any, subject: Hashable, texts: list[str]) -> _Drawn:
    """Editions differ by trailing spaces, which Streamlit leaves out of a widget's CSS class."""
    last: _Drawn = st.session_state.get(f"drawn {key}", _Drawn(0, subject, value, texts))
    shown = st.session_state.get(key + " " * last.edition, value)
    outdated = shown != value or subject != last.subject or (value == last.value and texts != last.texts)
    edition = (last.edition + outdated) % EDITIONS
    used = not outdated and (last.used or value != last.value)
    drawn = st.session_state[f"drawn {key}"] = _Drawn(edition, subject, value, texts, used)
    return drawn


def choice(
    session: Session,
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
    bound(session, widget, label, key=key, value=value, change=kept.pick, **options)
    return value


def tabs(
    session: Session, kept: Choice[str], key: str, labels: dict[str, str], *, closed: bool = False
) -> str:
    """A row of tabs. Return the open one's name, so that only its content is worked out.

    A `closed` row has none open until one is clicked, and a second click closes it again.
    """
    names = list(labels)
    with st.container(key=f"tabs_{key}"):
        return choice(
            session,
            st.segmented_control,
            session.t("shell.view"),
            kept,
            key=key,
            default=cast(str, None) if closed else names[0],
            options=names,
            format_func=labels.get,
            required=not closed,
            label_visibility="collapsed",
        )


@dataclass
class _Uploads(PageState):
    received: int = 0


def file_box(session: Session, label: str, key: str, receive: Callable[[bytes, str], object]) -> None:
    """An upload box that hands a file's content and name to `receive`."""
    # A new key empties the box, so that Streamlit lets go of its own copy of the file.
    uploads = session.state(_Uploads)
    number = uploads.received
    key = f"{key}_{number}"

    def take() -> None:
        if (file := st.session_state.get(key)) is not None:
            receive(file.getvalue(), file.name)

    def changed() -> None:
        if uploads.received == number:  # a box that has just left the page is also reported as changed
            uploads.received += 1
            queue(session, take)

    st.file_uploader(label, key=key, on_change=changed)


def chart(figure: Any, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)


def optional_number(label: str, **options: Any) -> Any:
    """A number field that may be left empty."""
    return st.number_input(label, value=None, **options)
