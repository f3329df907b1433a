"""The calculator is recalculated in LibreOffice, and must agree with the tree on every row."""

import io
import re
import zipfile
from datetime import time

import numpy as np
import openpyxl
import pandas as pd
import pytest

import dtviz
from dtviz.api.inputs import encoded_rows
from dtviz.change import with_decision, with_steps
from dtviz.data.reading import ReadOptions
from dtviz.data.steps import Blanks, Relabel, Selection, TwoClasses
from dtviz.evaluate.policy import policy
from dtviz.export.formats import export
from dtviz.export.scored import score_file
from dtviz.i18n import Translator
from dtviz.tree.routing import single_leaves
from dtviz.ui.session.document import from_file
from tests.export.models import ESTIMATORS, mixed_classes, mixed_probe, mixed_table
from tests.export.office import answers_in, converted, needs_office, typed_into

T = Translator()
IN_EXCEL_2016 = {
    "IF",
    "IFERROR",
    "ISNUMBER",
    "ISLOGICAL",
    "INDEX",
    "ROW",
    "TRIM",
    "SUBSTITUTE",
    "SUMPRODUCT",
    "EXACT",
    "LOWER",
    "SEARCH",
    "LEFT",
    "VALUE",
    "NA",
    "OR",
    "ROUND",
    "INT",
    "MATCH",
    "VLOOKUP",
    "_xlfn.NUMBERVALUE",
}


def written_row(n):
    cells = [f"${1000 + 37 * n:,}", f"{n % 50}%", f"{13 + n % 15}/0{1 + n % 9}/2024", f"{n % 24}:30"]
    cells += [f"00{n % 4}", -9 if n % 11 == 0 else 20 + n % 47, n % 5]
    signs = [n > 45, n % 50 > 20, n % 9 > 4, n % 24 > 11, n % 4 == 1, n % 47 > 30, n % 5 == 2]
    return "\t".join(map(str, [*cells, "ab"[sum(signs) % 2]])) + "\n"


WRITTEN = "price\tshare\tday\tat\tcode\tage\tscore\ty\n" + "".join(map(written_row, range(90)))


def expected(project, leaves):
    plan = policy(project)
    return [(plan.numbers[leaf], pytest.approx(plan.values[leaf]), plan.actions.get(leaf)) for leaf in leaves]


def of_learner(name):
    X, signal = mixed_table()
    rows = pd.concat([X.iloc[:80], mixed_probe().iloc[:120]], ignore_index=True).drop(columns="instant")
    model, y = (
        (dtviz.CARTRegressor(), signal) if name == "number" else (ESTIMATORS[name](), mixed_classes(signal))
    )
    model.set_params(max_leaves=25).fit(X.drop(columns="instant"), y)
    project = with_decision(model.project_, budget=0.3, action="=call")
    rows = rows.dropna(how="all", subset=[column.name for column in project.tree.consulted])
    return (
        project,
        rows.astype(object),
        expected(project, single_leaves(project.tree, encoded_rows(project.tree, rows))[0]),
    )


def of_written_file(as_text):
    project = from_file(WRITTEN.encode(), "a.tsv").project
    steps = [Blanks("age", ("-9",)), Relabel("code", (("002", "two or three"), ("003", "two or three")))]
    project = with_steps(project, [*steps, TwoClasses("score", Selection(least=2), "high", "low")])
    scored = score_file(policy(project), WRITTEN.encode(), "a.tsv", ReadOptions())
    assert len(project.tree.consulted) == 7
    rows = scored.frame().assign(day=scored.reading.frame["day"].dt.strftime("%Y-%m-%d"))
    if not as_text:
        rows = scored.reading.frame.astype(object).assign(code=rows["code"].astype(int))
        rows["at"] = [time(seconds // 3600, 30) for seconds in rows["at"]]
    return project, rows, expected(project, scored.leaves)


def of_odd_cells():
    X = pd.DataFrame({"size": [1, 2, 8, 9, 1, 2, 8, 9], "kind": list("xxxx") + ["Y*"] * 4})
    project = with_decision(dtviz.CARTClassifier().fit(X, list("aabbcccc")).project_, budget=1)
    rows = [(None, None), ("big", "x"), ("1,5", "x"), (" 9 ", " X "), ("N/A", "y*"), (None, " "), (1, "Y*")]
    found = expected(project, np.flatnonzero(project.tree.is_leaf))
    (c, a, b), cannot = found, ("Cannot read: size", None, None)
    assert a != b
    return (
        project,
        pd.DataFrame(rows, columns=X.columns, dtype=object),
        [(None,) * 3, cannot, cannot, b, c, (None,) * 3, c],
    )


CASES = {
    name: (of_learner, name) for name in ("id3", "c45", "j48", "cart", "rpart", "chaid", "ctree", "number")
}
CASES |= {
    "typed": (of_written_file, False),
    "pasted as text": (of_written_file, True),
    "odd": (of_odd_cells,),
}


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    folder, files, right = tmp_path_factory.mktemp("calculators"), [], {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dtviz.export.calculator.ROWS", 210)
        for name, (make, *arguments) in CASES.items():
            project, rows, right[name] = make(*arguments)
            files.append(typed_into(export(project, "calculator", T), rows, folder / f"{name}.xlsx"))
    return {file.stem: (file, right[file.stem]) for file in converted(files, "xlsx", folder)}


@needs_office
@pytest.mark.filterwarnings("ignore:.*never saw")
@pytest.mark.parametrize("name", CASES)
def test_the_formulas_give_the_trees_rule_rate_and_action(recalculated, name):
    file, right = recalculated[name]
    assert answers_in(file, len(right) + 1) == [*right, (None,) * 3]


def test_it_has_the_fixed_headings_a_policy_in_words_and_only_plain_formulas():
    content = export(of_written_file(False)[0], "calculator", T)
    front, words, *_ = openpyxl.load_workbook(io.BytesIO(content)).worksheets
    assert [cell.value for cell in front[1]][-3:] == ["rule", "rate", "action"] and front.max_row == 1001
    assert "share is " in str(list(words.values))
    archive = zipfile.ZipFile(io.BytesIO(content))
    sheets = b"".join(
        archive.read(name) for name in archive.namelist() if "worksheets/sheet" in name
    ).decode()
    formulas = {re.sub(r"\d+", "", formula) for formula in re.findall("<f>(.*?)</f>", sheets)}
    assert {name for one in formulas for name in re.findall(r"([\w.]+)\(", one)} <= {
        *IN_EXCEL_2016,
        "AND",
        "TIMEVALUE",
    }
    assert 't="array"' not in sheets and not any("vba" in name for name in archive.namelist())


def test_a_tree_too_large_is_refused_with_the_remedy():
    model = dtviz.CARTRegressor().fit(np.arange(150.0)[:, None], np.arange(150.0))
    with pytest.raises(dtviz.DtvizError, match=r"149 questions.*Prune it"):
        export(model.project_, "calculator", T)
