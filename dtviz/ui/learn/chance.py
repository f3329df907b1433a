"""A lesson: a random column of many categories wins under gain, and loses under a test."""

from functools import cache

import numpy as np
import pandas as pd
import streamlit as st

from dtviz.data.table import Table
from dtviz.explain.explainer import node_sentence
from dtviz.explain.words import p_text, score_text
from dtviz.grow.learners import CTREE, ID3
from dtviz.i18n import Translator
from dtviz.project import Project
from dtviz.ui.learn.lesson import Lesson
from dtviz.ui.views.widgets import say
from dtviz.ui.views.working import candidate_table

PASSENGERS, CATEGORIES, FIRST_SHOWN = 150, (2, 5, 10, 20, 40, 60, 80), 60


def chance_trial(lesson: Lesson) -> None:
    t = lesson.t
    count = lesson.ask(
        st.select_slider,
        t("learn.chance.count"),
        lesson.controls.categories,
        "categories",
        FIRST_SHOWN,
        options=CATEGORIES,
    )
    project = _with_lottery(lesson.sample("titanic", ID3.algorithm), count, t)
    searches = [project.with_preset("textbook", one.algorithm).search(0) for one in (ID3, CTREE)]
    by_gain, by_test = (search.best_of(len(project.features) - 1) for search in searches)
    lesson.tell(rows=PASSENGERS, count=count, gain=score_text(by_gain.gain), p=p_text(by_test.p_value))
    for side, search, name in zip(st.columns(2, gap="medium"), searches, ("gain", "test"), strict=True):
        with side:
            say(t(f"learn.chance.by_{name}"), "strong")
            say(node_sentence(search, t))
            candidate_table(lesson.session, search, f"lesson_by_{name}", height=None)


@cache
def _with_lottery(titanic: Project, count: int, t: Translator) -> Project:
    random, name = np.random.default_rng(0), t("learn.chance.column")
    frame = titanic.table.frame.sample(PASSENGERS, random_state=random).reset_index(drop=True)
    frame[name] = pd.Series(random.permutation(PASSENGERS) % count + 1).astype("str")
    return Project(Table(frame), titanic.target, titanic.task, (*titanic.features, name))
