"""What surrounds every page: navigation, language, progress and notices."""

import json
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial

import streamlit as st

from dtviz import progress
from dtviz.compiled.background import COMPILER, STAGE
from dtviz.i18n import LANGUAGES, Translator, language_of
from dtviz.ui import warmup
from dtviz.ui.actions import guarded, run_actions
from dtviz.ui.browser_tabs import keep_tabs_together
from dtviz.ui.component import web_file
from dtviz.ui.data.grid import keep_typing, unused_cells
from dtviz.ui.keeping.visits import follow, keep, tell_of_trouble
from dtviz.ui.launch import app_folder
from dtviz.ui.session import STORE, current_visit, keep_in_address
from dtviz.ui.sidebar import settings_sidebar
from dtviz.ui.state import PageState
from dtviz.ui.turnstile import RUNS
from dtviz.ui.visit import Visit
from dtviz.ui.widgets import PAGE, alert, bound, button
from dtviz.ui.work import in_language

PAGES = ("data", "grow", "prune", "segments", "story", "compare", "predict", "export", "learn")
PRESENTABLE = ("grow", "prune")
QUIET_SECONDS = 0.3  # work shorter than this shows no progress bar

_visit: ContextVar[Visit | None] = ContextVar("visit", default=None)


@dataclass
class Trail(PageState):
    before_story: str = "grow"  # the story hides the navigation, so closing it leads back here


@RUNS.turn()
def run_app() -> None:
    if not st.user.get("is_logged_in", True):  # the key exists only if Streamlit's sign-in is set up
        _ask_to_sign_in()
        return
    warmup.start()
    visit = current_visit()
    t = visit.t
    st.set_page_config(page_title="dtviz", page_icon=web_file("icon.svg"), layout="wide")
    page = st.navigation(_pages(t), position="top")
    st.session_state[PAGE] = page.url_path
    if page.url_path != "story":
        visit.state(Trail).before_story = page.url_path or PAGES[0]
    keep_in_address(visit)
    chrome = st.container(key="chrome")
    banners, bar = st.container(key="banners"), st.container(key="progress").empty()
    token = _visit.set(visit)
    try:
        with progress.listening(_progress_bar(bar.progress, t)):
            held = visit.held().keys()
            with visit.turn:
                follow(visit)
                keep_typing(visit)
                run_actions(visit)
                tell_of_trouble(visit)
            if visit.held().keys() - held:
                STORE.trim()
            if visit.t != t:  # the pages' names are already drawn
                st.rerun()
            st.html(f"<style>{_styles(visit, page.url_path)}</style>")
            with chrome:
                _language_switch(visit)
                keep_tabs_together(visit)
            with banners:
                _banners(visit)
                unused_cells(visit, page.url_path)
            with guarded(visit):
                page.run()
        bar.empty()
    finally:
        _visit.reset(token)
        keep(visit)


def open_page(*, settings: bool = True) -> Visit:
    """Call this first on every page. With `settings`, the sidebar offers the algorithm and its limits."""
    visit = _visit.get()
    if visit is None:  # a fresh server runs a deep link's page without app.py
        run_app()
        st.stop()
    if settings:
        settings_sidebar(visit)
    return visit


def page_file(name: str) -> str:
    return str(app_folder() / "pages" / f"{name}.py")


def _pages(t: Translator) -> list[st.Page]:
    """Made once for each window, since each page looks for its file."""
    if (key := f"pages in {t.language}") not in st.session_state:
        st.session_state[key] = [
            st.Page(page_file(name), title=t(f"page.{name}"), url_path=name) for name in PAGES
        ]
    return list(st.session_state[key])


def _ask_to_sign_in() -> None:
    t = Translator(language_of(st.query_params.get("lang") or st.context.locale))
    st.navigation([st.Page(page_file("data"))], position="hidden")
    st.button(t("shell.sign_in"), key="sign_in", type="primary", on_click=st.login)


def _progress_bar(draw: Callable[[int, str], object], t: Translator) -> progress.Listener:
    due, drawn = time.monotonic() + QUIET_SECONDS, ("", 0)

    def show(stage: str, done: float) -> None:
        nonlocal due, drawn
        st.session_state.get(PAGE)  # any look into its state lets Streamlit end the run, if the user moved on
        if time.monotonic() < due:
            return
        if (compiled := COMPILER.awaited_share) is not None:  # the work's threads may be the ones waiting
            stage, done = STAGE, compiled
        # The browser redraws the whole page for each step, and meanwhile puts off widgets that are loading.
        if drawn != (drawn := (stage, min(round(100 * done), 100))):
            draw(drawn[1], t(f"progress.{stage}"))
            due = time.monotonic() + QUIET_SECONDS

    return show


def _language_switch(visit: Visit) -> None:
    def switch(language: str) -> None:
        visit.language = language
        if not visit.has_unused_cells:
            visit.work = in_language(visit.work, visit.language)

    bound(
        visit,
        st.segmented_control,
        visit.t("shell.language"),
        options=list(LANGUAGES),
        format_func=LANGUAGES.__getitem__,
        key="language",
        value=visit.language,
        change=switch,
        required=True,
        label_visibility="collapsed",
    )


def _banners(visit: Visit) -> None:
    t = visit.t
    for tone, text in visit.notices:
        alert(tone, text)
    visit.notices = []
    if visit.proposal is not None:
        losses = visit.proposal.losses
        with st.container(key="proposal", horizontal=True, vertical_alignment="center"):
            st.warning(
                " ".join(t(f"shell.discard.{loss}", count=visit.project.hand_edits) for loss in losses)
            )
            yes, no = partial(visit.answer, True), partial(visit.answer, False)
            button(visit, t("shell.discard_yes"), "discard", yes, version=lambda: id(visit.proposal))
            button(visit, t(f"shell.keep.{losses[0]}"), "keep_edits", no, type="primary")


def _styles(visit: Visit, page: str) -> str:
    # Streamlit's upload box speaks only English, so the style sheet writes our words over it.
    keys = {"button": "shell.upload_button", "hint": "shell.upload_hint", "working": "progress.working"}
    words = "".join(
        f"--dtviz-{name}:{json.dumps(visit.t(key), ensure_ascii=False)};" for name, key in keys.items()
    )
    presenting = web_file("presenting.css") if visit.presenting and page in PRESENTABLE else ""
    return f":root{{{words}}}{web_file('app.css')}{web_file('recent.css')}{presenting}"
