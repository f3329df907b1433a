"""Getting a table into the app: uploading, pasting, a sample, and how a file is read."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import streamlit as st

from dtviz.data.reading import ENCODINGS, SEPARATORS, ReadOptions
from dtviz.data.reading.decoding import code_page_of, readings_of
from dtviz.data.reading.workbook import read_workbook
from dtviz.data.samples import SAMPLES
from dtviz.errors import DtvizError
from dtviz.ui.data import steps
from dtviz.ui.session.document import from_file, from_sample, read_again
from dtviz.ui.session.inbox import queue
from dtviz.ui.session.session import Session
from dtviz.ui.views.widgets import bound, file_box, optional_number


def upload_box(session: Session) -> None:
    file_box(session, session.t("data.upload"), "upload", partial(open_file, session))


def fresh_options(sheet: str | None = None) -> ReadOptions:
    """Nothing is known of a file yet but where its user's browser is at home."""
    return ReadOptions(sheet=sheet, code_page=code_page_of(st.context.locale))


def open_file(session: Session, content: bytes, name: str, options: ReadOptions | None = None) -> None:
    with st.spinner(session.t("data.reading")):
        session.propose(from_file(content, name, options or fresh_options()))


def sheet_names(content: bytes) -> tuple[str, ...]:
    """Those of a workbook, whatever its sheets hold. Any other file has none."""
    if content.startswith((b"PK", b"\xd0\xcf")):  # a zip archive, or Excel's older container
        with suppress(DtvizError):  # reading it says why
            return read_workbook(content, None)[2]
    return ()


def paste_box(session: Session) -> None:
    t, source = session.t, session.document.source

    def content() -> bytes:
        return st.session_state.get("pasted", "").encode("utf-8", "replace")

    def use() -> None:
        queue(
            session,
            partial(open_file, session, content(), t("data.pasted_name"), ReadOptions(encoding="utf_8")),
        )

    if source is not None and source.content == content():  # text that was refused stays, to be corrected
        st.session_state["pasted"] = ""
    with (
        st.popover(t("data.paste"), key=f"paste_{id(source)}"),
        st.form("paste", border=False, width=520),
    ):
        st.text_area(t("data.paste_label"), key="pasted", height=220)
        st.form_submit_button(t("data.use_table"), key="use_pasted", type="primary", on_click=use)


def sample_in_use(session: Session) -> str | None:
    return session.document.source.sample if session.document.source else None


def sample_cards(session: Session, width: int | Literal["stretch"]) -> None:
    """The style sheet lays the options out as cards."""
    t = session.t
    bound(
        session,
        st.radio,
        t("data.sample"),
        key="sample",
        value=sample_in_use(session),
        change=lambda new: session.propose(from_sample(new, session.language) if new else session.document),
        options=list(SAMPLES),
        format_func=lambda name: t(f"sample.{name}.name"),
        captions=[t(f"sample.{name}.shows") for name in SAMPLES],
        width=width,
    )


def read_with(session: Session, options: ReadOptions) -> None:
    with st.spinner(session.t("data.reading")):
        steps.propose(session, read_again(session.document, options))


def _open_sheet(session: Session, sheet: str) -> None:
    """Another sheet is another table. One that was open before comes back as it was left."""
    document = session.document
    for earlier in (one for one in reversed(session.past) if one.opening is document.opening):
        if earlier.source and earlier.source.file.reading.options.sheet == sheet:
            return session.propose(earlier)
    file = document.source and document.source.file
    with st.spinner(session.t("data.reading")):
        return steps.propose(session, read_again(replace(document, source=file), fresh_options(sheet)))


def reading_options(session: Session) -> None:
    """Overrides for whatever was detected wrongly."""
    source, t = session.document.source, session.t
    assert source is not None
    used = source.reading.options

    def override(widget: Any, name: str, value: Any, **options: Any) -> None:
        def change(new: Any) -> None:
            setting: dict[str, Any] = {name: None if new == "" else new}
            read_with(session, replace(source.options, **setting))

        bound(
            session,
            widget,
            t(f"data.option.{name}"),
            key=f"read_{name}",
            value=value,
            change=change,
            **options,
        )

    def pick(name: str, labels: dict[Any, str]) -> None:
        value = getattr(source.options, name)
        labels = {"": t("data.option.detect")} | labels
        override(
            st.selectbox, name, value if value in labels else "", options=list(labels), format_func=labels.get
        )

    if len((file := source.file.reading).sheets) > 1:
        label, change = t("data.option.sheet"), partial(_open_sheet, session)
        bound(
            session,
            st.selectbox,
            label,
            key="read_sheet",
            value=file.options.sheet,
            change=change,
            options=file.sheets,
            width=220,
        )
    if source.corrected is not None:  # its cells are no longer the file's to read
        return
    with st.popover(t("data.options")):
        override(
            optional_number,
            "header_row",
            used.header_row,
            min_value=0,
            step=1,
            help=t("data.option.header_row_help"),
        )
        if used.encoding is not None:
            cells = readings_of(source.content)
            pick(
                "encoding",
                {one: ": ".join(filter(None, [name, cells.get(one)])) for one, name in ENCODINGS.items()},
            )
            pick("separator", {mark: t(f"reading.separator.{name}") for mark, name in SEPARATORS.items()})
        pick("decimal", {".": "1,234.5", ",": "1.234,5"})
        pick("day_first", {True: t("data.option.day"), False: t("data.option.month")})
