"""Getting a table into the app: uploading, pasting, typing, a sample, and how a file is read."""

from dataclasses import replace
from functools import partial
from string import ascii_uppercase
from typing import Any

import pandas as pd
import streamlit as st

from dtviz.data.reading import ENCODINGS, SEPARATORS, ReadOptions
from dtviz.data.reading.convert import spelling
from dtviz.data.roles import kind_of
from dtviz.data.samples import SAMPLES
from dtviz.ui import work
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import bound, file_box, later, optional_number, say

MOST_ROWS_TYPED, MOST_COLUMNS_TYPED = 1000, 24
SPARE_COLUMNS, BLANK_GRID = 2, (8, 5)


def upload_box(visit: Visit) -> None:
    file_box(visit, visit.t("data.upload"), "upload", partial(open_file, visit))


def open_file(visit: Visit, content: bytes, name: str, options: ReadOptions | None = None) -> None:
    with st.spinner(visit.t("data.reading")):
        visit.propose(work.from_file(content, name, options))


def paste_box(visit: Visit) -> None:
    t = visit.t

    def use() -> None:
        content = st.session_state["pasted"].encode("utf-8", "replace")
        later(visit, open_file, visit, content, t("data.pasted_name"), ReadOptions(encoding="utf_8"))()

    with (
        st.popover(t("data.paste"), key=f"paste_{id(visit.work.source)}"),
        st.form("paste", border=False, width=520),
    ):
        st.text_area(t("data.paste_label"), key="pasted", height=220)
        st.form_submit_button(t("data.use_table"), key="use_pasted", type="primary", on_click=use)


def sample_picker(visit: Visit) -> None:
    t, source = visit.t, visit.work.source
    key = source.sample if source else None
    bound(
        visit,
        _sample_box,
        t("data.sample"),
        key="sample",
        value=key,
        change=lambda new: visit.propose(work.from_sample(new, visit.language) if new else visit.work),
        options=list(SAMPLES),
        format_func=lambda name: t(f"sample.{name}.name"),
        placeholder=t("data.choose_sample"),
    )
    if key is not None:
        say(f"{t(f'sample.{key}.teaches')} {t('data.credit', credit=t(f'sample.{key}.credit'))}", "quiet")


def _sample_box(label: str, **options: Any) -> Any:
    return st.selectbox(label, index=None, **options)


def read_with(visit: Visit, options: ReadOptions) -> None:
    with st.spinner(visit.t("data.reading")):
        visit.propose(work.read_again(visit.work, options))


def reading_options(visit: Visit) -> None:
    """Overrides for whatever was detected wrongly."""
    source, t = visit.work.source, visit.t
    assert source is not None
    used = source.reading.options

    def override(widget: Any, name: str, value: Any, **options: Any) -> None:
        def change(new: Any) -> None:
            fresh = ReadOptions() if name == "sheet" else source.options  # another sheet is another table
            setting: dict[str, Any] = {name: None if new == "" else new}
            read_with(visit, replace(fresh, **setting))

        bound(
            visit, widget, t(f"data.option.{name}"), key=f"read_{name}", value=value, change=change, **options
        )

    def pick(name: str, labels: dict[Any, str]) -> None:
        value = getattr(source.options, name)
        labels = {"": t("data.option.detect")} | labels
        override(
            st.selectbox, name, value if value in labels else "", options=list(labels), format_func=labels.get
        )

    if len(source.reading.sheets) > 1:
        override(st.selectbox, "sheet", used.sheet, options=source.reading.sheets, width=220)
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
            pick("encoding", dict(ENCODINGS))
            pick("separator", {mark: t(f"reading.separator.{name}") for mark, name in SEPARATORS.items()})
        pick("decimal", {".": "1,234.5", ",": "1.234,5"})
        pick("day_first", {True: t("data.option.day"), False: t("data.option.month")})


def grid_editor(visit: Visit) -> None:
    """A spreadsheet-like grid whose first row holds the column names, so that they can be typed too."""
    t, table = visit.t, visit.project.table
    fits = (
        table is not None
        and len(table.frame) <= MOST_ROWS_TYPED
        and table.frame.shape[1] <= MOST_COLUMNS_TYPED
    )
    blank = st.toggle(t("data.blank_grid"), key="blank_grid", value=not fits, disabled=not fits)
    too_large = t("data.grid_too_large", rows=MOST_ROWS_TYPED, columns=MOST_COLUMNS_TYPED)
    frame = None if blank or table is None else table.frame
    with st.form("grid", border=False):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            submitted = st.form_submit_button(t("data.use_table"), key="use_grid", type="primary")
            say(t("data.grid_hint") if fits else too_large, "quiet")
        edited = st.data_editor(
            _cells(frame),
            key=f"grid_{id(frame)}",
            num_rows="dynamic",
            hide_index=True,
            height=270,
            row_height=28,
            placeholder="",
        )
        if submitted:
            later(visit, use_cells, visit, edited, frame is not None)()
            st.rerun()


def use_cells(visit: Visit, cells: pd.DataFrame, corrects: bool) -> None:
    """Take the grid as a new table or, if it `corrects` the current one, keep the roles and settings."""
    content, table = (
        cells.to_csv(sep="\t", header=False, index=False).encode("utf-8", "replace"),
        visit.project.table,
    )
    options = ReadOptions(encoding="utf_8", separator="\t")
    if not corrects or table is None:
        visit.propose(work.from_file(content, visit.t("data.typed_name"), options))
        return
    # The grid shows numbers and codes in one known spelling, so nothing in it needs guessing again.
    kinds = tuple((name, "category") for name, column in table.frame.items() if kind_of(column) == "category")
    typed = work.from_file(content, table.name, replace(options, header_row=1, decimal=".", kinds=kinds))
    assert typed.source is not None
    visit.propose(replace(typed, project=work.with_frame(visit.project, typed.source.reading.frame)))


def _cells(frame: pd.DataFrame | None) -> pd.DataFrame:
    if frame is None:
        rows = [[""] * BLANK_GRID[1]] * BLANK_GRID[0]
    else:
        texts = (
            [("" if pd.isna(cell) else spelling(cell)) for cell in row]
            for row in frame.astype(object).to_numpy()
        )
        rows = [[*row, *[""] * SPARE_COLUMNS] for row in (list(frame.columns), *texts)]
    return pd.DataFrame(rows, columns=list(ascii_uppercase[: len(rows[0])]))
