"""A later file is matched through what the tree knows, in every back end, or refused."""

import io
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dtviz
from dtviz.api.estimators import estimator_for
from dtviz.change import with_steps
from dtviz.cli import main
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import Selection, TwoClasses
from dtviz.evaluate.policy import policy
from dtviz.export.scored import score_file
from dtviz.export.sharing import without_rows
from dtviz.i18n import Translator
from dtviz.ui.session.document import from_file
from tests.data.tables import reading_of, warnings_of
from tests.export.messy import in_duckdb, in_module, in_sqlite

RATINGS = {1: "Poor", 2: "Fair", 3: "Good", 4: "Very good"}
SURVEY = pd.DataFrame({"q1": [1, 2, 3, 4, 9] * 8, "y": [1, 1, 2, 3, 1] * 8})
ANSWERS = {1: "no", 2: "maybe", 3: "yes"}


def sav(folder, ratings):
    labels = {"q1": ratings, "y": ANSWERS}
    pyreadstat.write_sav(SURVEY, folder / "s.sav", variable_value_labels=labels, missing_ranges={"q1": [9]})
    return (folder / "s.sav").read_bytes()


def scored(project, content):
    return score_file(policy(without_rows(project)), content, "new", ReadOptions())


def everywhere(project, content, folder):
    (file := folder / "new.csv").write_bytes(content)
    return [run(estimator_for(project), file, ",") for run in (in_module, in_sqlite, in_duckdb)]


def test_codes_and_reworded_labels_give_the_answers_of_the_labels(tmp_path):
    project = from_file(sav(tmp_path, RATINGS), "s.sav").project
    expected = scored(project, sav(tmp_path, RATINGS)).frame()["prediction"].tolist()
    assert expected[:4] == ["no", "no", "maybe", "yes"]
    codes, reworded = SURVEY.to_csv(index=False).encode(), sav(tmp_path, {k: f"{k} stars" for k in RATINGS})
    for content in (codes, reworded):
        assert scored(project, content).frame()["prediction"].tolist() == expected
    assert everywhere(project, codes, tmp_path) == [expected] * 3


def test_a_target_of_two_classes_is_matched_by_its_codes(tmp_path):
    project = from_file(sav(tmp_path, RATINGS), "s.sav").project
    project = with_steps(project, [TwoClasses("y", Selection(("yes", "maybe")), "keen", "other")])
    answered = scored(project, SURVEY.to_csv(index=False).encode()).answered
    assert [project.tree.schema.class_labels[int(one)] for one in answered.target[:4]] == [
        "other",
        "other",
        "keen",
        "keen",
    ]


@pytest.mark.parametrize(
    ("trained", "later"), [(("red", "blue"), "rot rot blau red"), (("1.5", "9.5"), "low low high 2")]
)
def test_a_column_that_mostly_cannot_be_matched_is_refused_by_name(trained, later):
    project = from_file(("shade,y\n" + "{},a\n{},b\n".format(*trained) * 5).encode(), "a.csv").project
    with pytest.raises(dtviz.DtvizError, match=r"Most of “shade”.*3 of 4"):
        scored(project, "\n".join(["shade", *later.split()]).encode())
    assert len(scored(project, "\n".join(["shade", *later.split()[1:]]).encode()).frame()) == 3


def test_a_remark_on_many_columns_of_a_file_without_names_is_made_once():
    rows = "".join(f"{row // 2},{row % 13},{row % 17},{'ab'[row > 20]}\n" for row in range(40))
    project = from_file(f"p,q,r,y\n{rows}".encode(), "a.csv").project
    remarks = scored(project, f"{rows}50+,50+,50+,b\n".encode()).remarks(Translator())
    assert [remark.endswith("2 more columns: q, r.") for remark in remarks if "50+" in remark] == [True]


def test_a_time_in_another_zone_is_converted_to_the_training_files(tmp_path):
    rows = "".join(f"2024-01-01T{hour:02}:00:00Z,{'late' if hour >= 12 else 'early'}\n" for hour in range(24))
    project = from_file(f"at,y\n{rows}".encode(), "a.csv").project
    later = b"at\n2024-01-01T10:00:00-05:00\n2024-01-01T13:00:00+08:00\n2024-01-01T13:00:00+00:00\n"
    assert scored(project, later).frame()["prediction"].tolist() == ["late", "early", "late"]
    in_python, *in_sql = everywhere(project, later, tmp_path)
    assert in_python == ["late", "early", "late"] and in_sql == [[None, None, "late"]] * 2


@pytest.mark.parametrize(
    ("cells", "hours", "warnings"),
    [
        (
            [
                "2024-01-01 23:30 PST",
                "2024-01-02 02:30 EST",
                "2024-01-02 07:30 UTC",
                "2024-01-02 07:30:00 UTC",
            ],
            [7] * 4,
            [],
        ),
        (["2024-03-30 10:00+01:00", "2024-04-01 10:00+02:00"], [10, 10], []),
        (["2024-01-01 10:00 CST", "2024-01-01 11:00 UTC"], [10, 11], ["unknown_zones"]),
    ],
)
def test_one_columns_times_are_in_one_zone(cells, hours, warnings):
    reading = reading_of("\n".join(["at", *cells]))
    assert (reading.frame["at"].dt.hour.tolist(), warnings_of(reading)) == (hours, warnings)


def test_one_stray_byte_does_not_lose_an_spss_file(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": ["cafX shut", "größer", "北京"]}), tmp_path / "s.sav")
    reading = reading_of((tmp_path / "s.sav").read_bytes().replace(b"cafX", b"caf\xe9"))
    assert (reading.frame["x"].tolist(), warnings_of(reading)) == (
        ["café shut", "größer", "北京"],
        ["mended"],
    )


@pytest.mark.parametrize("cut", [1, 30, 60, 100])
def test_a_stata_file_cut_off_in_its_labels_is_refused(cut):
    pd.DataFrame({"x": pd.Categorical(["north", "south"] * 5)}).to_stata(content := io.BytesIO(), version=118)
    with pytest.raises(dtviz.DtvizError, match="truncated"):
        reading_of(content.getvalue()[:-cut])


def test_the_command_scores_only_new_rows_and_its_story_has_the_same_finding(tmp_path, capsys):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=400), "z": random.normal(size=400)})
    frame.assign(y=np.where(frame["x"] + random.normal(size=400) > 1, "yes", "no")).to_csv(
        file := tmp_path / "a.csv", index=False
    )
    saved = str(tmp_path / "a.dtviz")
    main(["fit", str(file), "--target", "y", "--save", saved, "--with-table", "--lang", "en"])
    (finding,) = re.findall(r"\d+ segments? holds? .*?“y = yes”", capsys.readouterr().err)
    main(["predict", saved, str(file), "--lang", "en"])
    said = capsys.readouterr().err
    assert finding in said and "300 rows of the test file were left out" in said
    main(["export", saved, "--format", "story", "--lang", "en"])
    assert finding in capsys.readouterr().out
