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
from dtviz.ui.data.grid import unused_cells
from dtviz.ui.server import warmup
from dtviz.ui.server.launch import app_folder
from dtviz.ui.server.run_queue import RUNS
from dtviz.ui.session.current import STORE, current_session, keep_in_address
from dtviz.ui.session.document import in_language
from dtviz.ui.session.keeping.sessions import keep, tell_news
from dtviz.ui.session.session import Session
from dtviz.ui.session.state import PageState
from dtviz.ui.shell.browser_tabs import keep_tabs_together
from dtviz.ui.shell.recommendation import recommendation_note
from dtviz.ui.shell.settings import settings_bar
from dtviz.ui.views.actions import guarded, run_actions
from dtviz.ui.views.component import mark_revision, web_file
from dtviz.ui.views.widgets import PAGE, alert, bound, button

PAGES = ("data", "grow", "prune", "segments", "story", "compare", "predict", "export", "learn")
QUIET_SECONDS = 0.3  # work shorter than this shows no progress bar

_session: ContextVar[Session | None] = ContextVar("session", default=None)


@dataclass
class Trail(PageState):
    before_story: str = "grow"  # the story hides the navigation, so closing it leads back here


@RUNS.turn()
def run_app() -> None:
    if not st.user.get("is_logged_in", True):  # the key exists only if Streamlit's sign-in is set up
        _ask_to_sign_in()
        return
    warmup.start()
    session = current_session()
    t = session.t
    st.set_page_config(page_title="dtviz", page_icon=web_file("icon.svg"), layout="wide")
    page = st.navigation(_pages(t), position="top")
    st.session_state[PAGE] = page.url_path
    if page.url_path != "story":
        session.state(Trail).before_story = page.url_path or PAGES[0]
    keep_in_address(session)
    chrome = st.container(key="chrome")
    banners, bar = st.container(key="banners"), st.container(key="progress").empty()
    token = _session.set(session)
    try:
        with progress.listening(_progress_bar(bar.progress, t)):
            before = session.memory_use().keys()
            with session.turn:
                run_actions(session)
                tell_news(session)
            if session.memory_use().keys() - before:
                STORE.trim()
            if session.language != t.language:  # the pages' names are already drawn
                st.rerun()
            st.html(f"<style>{_styles(session)}</style>")
            with chrome:
                _language_switch(session)
                keep_tabs_together(session)
            with banners:
                _banners(session)
                unused_cells(session, page.url_path)
            with guarded(session):
                page.run()
        mark_revision(bar)
    finally:
        _session.reset(token)
        keep(session)


def open_page(*, settings: bool = True) -> Session:
    """Call this first on every page. With `settings`, a bar offers the algorithm and its limits."""
    session = _session.get()
    if session is None:  # a fresh server runs a deep link's page without app.py
        run_app()
        st.stop()
    if settings:
        settings_bar(session)
        recommendation_note(session)
    return session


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


def _language_switch(session: Session) -> None:
    def switch(language: str) -> None:
        session.language = language
        if not session.has_unused_cells:
            session.document = in_language(session.document, session.language)

    bound(
        session,
        st.segmented_control,
        session.t("shell.language"),
        options=list(LANGUAGES),
        format_func=LANGUAGES.__getitem__,
        key="language",
        value=session.language,
        change=switch,
        required=True,
        label_visibility="collapsed",
    )


def _banners(session: Session) -> None:
    t = session.t
    for tone, text in session.notices:
        alert(tone, text)
    session.notices = []
    if session.proposal is not None:
        losses = session.proposal.losses
        with st.container(key="proposal", horizontal=True, vertical_alignment="center"):
            st.warning(
                " ".join(t(f"shell.discard.{loss}", count=session.project.hand_edits) for loss in losses)
            )
            yes, no = partial(session.answer, True), partial(session.answer, False)
            button(session, t("shell.discard_yes"), "discard", yes, version=lambda: id(session.proposal))
            button(session, t(f"shell.keep.{losses[0]}"), "keep_edits", no, type="primary")


def _styles(session: Session) -> str:
    # Streamlit's upload box speaks only English, so the style sheet writes our words over it.
    keys = {"button": "shell.upload_button", "hint": "shell.upload_hint", "working": "progress.working"}
    words = "".join(
        f"--dtviz-{name}:{json.dumps(session.t(key), ensure_ascii=False)};" for name, key in keys.items()
    )
    return f":root{{{words}}}{web_file('app.css')}{web_file('recent.css')}"
