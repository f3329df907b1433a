"""The formulas shown are read back and recomputed, by a small LaTeX evaluator of the test's own."""

import math
import re
from html import unescape

import pytest
from scipy import special, stats

from dtviz.change import with_target
from dtviz.explain.caveats import caveats
from dtviz.explain.explainer import cost_sentence, node_sentence, worked, working_tables
from dtviz.explain.tables import branch_table
from dtviz.export.solution import worked_solution
from dtviz.i18n import Translator
from dtviz.prune.methods import EBP
from dtviz.tree.split import Cut
from dtviz.ui.session.document import from_file, from_sample
from tests.shared import TABLES, with_weights

EN = Translator("en")


def evaluate(latex):
    latex = re.sub(r" \\cdot 10\^\{(-?\d+)\}", r"e\1", latex.replace("{,}", ""))
    text = re.sub(r"\\underbrace\{([^{}]*)\}_\{[^{}]*\}", r"\1", latex)
    text = re.sub(r"\\log_2 (\d+)", r"log2(\1)", text)
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    text = re.sub(r"\\log_2 (\(\([^()]*\)/\([^()]*\)\))", r"* log2\1", text)
    for old, new in ((r"\left", ""), (r"\right", ""), (r"\times", "*"), ("^", "**")):
        text = text.replace(old, new)
    return eval(text, {"log2": math.log2})


def project_of(sample, **recipe):
    return from_sample(sample, "en").project.with_preset("textbook").with_recipe(**recipe)


def steps_of(project, column, node=0):
    search = project.search(node)
    candidate = next(c for c in search.candidates if search.tree.schema.names[c.column] == column)
    return [step for steps in worked(search, candidate).values() for step in steps]


@pytest.mark.parametrize(
    ("sample", "recipe"),
    [
        ("loan", {"algorithm": "id3"}),
        ("penguins", {"algorithm": "id3"}),
        ("penguins", {"algorithm": "c45"}),
        ("penguins", {"algorithm": "c45", "convention": "j48", "class_weight": "balanced"}),
        ("penguins", {"algorithm": "cart"}),
        ("credit", {"algorithm": "c45", "convention": "j48"}),
        ("credit", {"algorithm": "cart", "class_weight": (("bad", 5),)}),
        ("credit", {"algorithm": "id3", "bins": 40}),
        ("cpu", {}),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_every_result_follows_from_the_terms_shown(sample, recipe, weighted):
    project, checked = project_of(sample, **recipe), 0
    project = with_weights(project) if weighted else project
    for node in range(min(len(project.tree), 7)):
        search = project.search(node)
        for candidate in search.candidates:
            for steps in worked(search, candidate).values() if candidate.split else ():
                for step in steps:
                    assert evaluate(" ".join(step.terms)) == pytest.approx(step.value, rel=6e-3, abs=3e-4), (
                        step
                    )
                    assert evaluate(step.pieces[-1][2:]) == pytest.approx(step.value, rel=6e-3, abs=1e-12)
                    assert step.exact is None or float(step.exact) == pytest.approx(step.value, abs=1e-12)
                    checked += 1
    assert checked > 30


def evaluate_test(latex, found):
    """The formulas of a test also have tails, counts of groupings, and F by name."""
    if tail := re.fullmatch(r"P\((F|\\chi\^2)_\{(.*)\} \\ge (.*)\)", latex):
        freedoms = [evaluate(part) for part in tail[2].split(r",\,")]
        return (
            stats.f.sf(found["f"], *freedoms)
            if tail[1] == "F"
            else stats.chi2.sf(evaluate(tail[3]), *freedoms)
        )
    latex = re.sub(r"\\binom\{(\d+)\}\{(\d+)\}", lambda m: str(math.comb(int(m[1]), int(m[2]))), latex)
    latex = re.sub(
        r"S\((\d+), (\d+)\)", lambda m: str(special.stirling2(int(m[1]), int(m[2]), exact=True)), latex
    )
    return evaluate(re.sub(r"\)\^\{(\d+)\}", r")^\1", latex).replace(r"\min", "min").replace(r"\,", ""))


@pytest.mark.parametrize("algorithm", ["chaid", "ctree"])
@pytest.mark.parametrize(("sample", "weighted"), [("titanic", False), ("credit", True), ("cpu", False)])
def test_a_tests_results_follow_from_the_terms_shown(algorithm, sample, weighted):
    project = project_of(sample, algorithm=algorithm, min_samples_split=30, min_samples_leaf=10)
    project, checked = with_weights(project) if weighted else project, 0
    for search in map(project.search, range(3)):
        for candidate in filter(lambda one: one.split, search.candidates):
            found = {}
            for step in filter(lambda one: one.terms, worked(search, candidate)["test"]):
                found[step.code] = step.value
                expected = pytest.approx(step.value, rel=0.01, abs=1e-12 if step.code == "p" else 3e-4)
                assert evaluate_test(" ".join(step.terms), found) == expected, step
                checked += 1
    assert checked > 30
    for language in ("en", "zh"):
        assert "×10⁻" in worked_solution(project, Translator(language))


def test_chaid_shows_its_merges_and_the_expected_rows():
    search = project_of("titanic", algorithm="chaid").search(0)
    by_name = {search.tree.schema.names[one.column]: one for one in search.candidates}
    assert working_tables(search, by_name["sex"], EN)[0].rows[0] == ["female", "127 (288.0)", "339 (178.0)"]
    merges, groups = working_tables(search, by_name["age"], EN)
    made = [row for row in merges.rows if row[2] != "blanks stay apart"]
    assert len(made) + len(groups.rows) == 11  # ten ranges and the blank


def test_a_leaf_names_the_column_nearest_to_passing_the_test():
    project = project_of("tennis", algorithm="ctree", min_samples_split=2, min_samples_leaf=1)
    sentence = node_sentence(project.search(0), EN)
    assert "no column passed the test" in sentence
    assert "“humidity”, with p = 0.364" in sentence  # χ² = 2.8, times 13/14; then 1 - (1 - 0.1069)⁴


def test_regression_with_blanks_is_worked_on_the_rows_with_a_value():
    steps = steps_of(with_target(project_of("penguins"), "body_mass_g"), "sex")
    assert steps[0].symbol == r"\bar{y}(\tilde{D})"
    assert steps[0].terms[0].endswith("{333}")  # 342 penguins were weighed, and 9 of them not sexed
    assert evaluate(steps[-1].terms[0]) == pytest.approx(steps[-1].value, rel=1e-6)


def test_the_loan_table_reads_as_in_the_book():
    lines = [" ".join(step.pieces) for step in steps_of(project_of("loan", algorithm="c45"), "owns a house")]
    assert r"H(D) = - \frac{6}{15} \log_2 \frac{6}{15} - \frac{9}{15} \log_2 \frac{9}{15} = 0.971" in lines
    assert r"\mathrm{Gain} = 0.971 - 0.551 = 0.42" in lines
    assert r"\mathrm{GainRatio} = \frac{0.42}{0.971} = 0.4325" in lines
    assert lines[-1].endswith(r"= \frac{4}{15} = 0.2667")


def test_blanks_and_the_penalty_get_steps_of_their_own():
    project = project_of("penguins", algorithm="c45", convention="j48")
    steps = {step.code: step for step in steps_of(project, "flipper_length_mm")}
    assert steps["known"].terms == (r"\frac{342}{344}",)
    search = project.search(0)
    shown = next(c for c in search.candidates if search.tree.schema.names[c.column] == "flipper_length_mm")
    assert (
        steps["penalty"].value == shown.gain == pytest.approx(search.found["gain"][shown.column], abs=1e-12)
    )
    assert branch_table(search, shown, EN).rows[-2] == ["(blank)", "1", "0", "1", "2"]


def test_a_tie_is_named():
    project = from_file(b"a,b,y\nx,p,yes\nx,p,yes\nz,q,no\nz,q,no\n", "tie.csv").project
    assert "a tie with b, which the table lists later" in node_sentence(project.search(0), EN)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ({"max_depth": 0}, "depth limit of 0"),
        ({"min_samples_split": 16}, "needs 16 rows, and this node has 15"),
        ({"min_samples_leaf": 8}, "too small a branch"),
        ({"algorithm": "id3", "min_gain": 0.5}, "gains 0.420, less than the 0.5"),
        ({"min_impurity": 0.5}, "0.480, is below your limit of 0.5"),
    ],
)
def test_a_leaf_says_what_stopped_it(recipe, expected):
    assert expected in node_sentence(project_of("loan", **recipe).search(0), EN)


def test_a_trial_split_is_priced_against_the_best():
    search = project_of("iris").search(0)
    trial = search.measured(Cut(2, (5.0,)))  # 50 + 49 + 9 flowers against 1 + 41
    gini = 108 / 150 * (1 - (50**2 + 49**2 + 9**2) / 108**2) + 42 / 150 * (1 - (1 + 41**2) / 42**2)
    assert cost_sentence(search, trial, EN).startswith(f"Gini {gini:.3f}: worse by {gini - 1 / 3:.3f}")


def test_the_user_is_told_where_an_algorithm_is_stretched():
    tiny = from_file((TABLES / "tiny-thresholds.csv").read_bytes(), "tiny.csv").project
    assert "J48 cannot see" in caveats(tiny.with_preset("practical", "c45").fit.training, EN)[0]
    assert caveats(project_of("credit", algorithm="c45", convention="j48").fit.training, EN) == []
    assert "blanks get a branch" in " ".join(
        caveats(project_of("penguins", algorithm="id3").fit.training, EN)
    )
    many = "c,y\n" + "".join(f"k{row % 20},{'abc'[row % 3]}\n" for row in range(90))
    assert "principal component" in caveats(from_file(many.encode(), "many.csv").project.fit.training, EN)[0]


def test_the_worked_solution_goes_through_every_node_and_column():
    page = worked_solution(project_of("loan", algorithm="id3"), EN)
    headings = [unescape(text).split(" (")[0] for text in re.findall("<h2>(.*?)</h2>", page)]
    assert headings == [
        "All rows",
        "owns a house is no",
        "owns a house is no and has a job is no",
        "owns a house is no and has a job is yes",
        "owns a house is yes",
    ]
    assert {"0.08301", "0.3237", "0.42", "0.363", "0.9183"} <= set(re.findall("<mn>(.*?)</mn>", page))
    assert not re.search(r"src=|href=|<script", page)


def test_the_worked_solution_keeps_text_as_text_and_follows_raised_nodes():
    special = from_file((TABLES / "special-characters.csv").read_bytes(), "special.csv").project
    page = worked_solution(special, Translator("zh"))
    assert "<low>" not in page and "&lt;low&gt;" in page
    raised = project_of("credit", algorithm="c45", convention="j48").changed(size=EBP(0.1))
    assert "Pruning moved this node up" in worked_solution(raised, EN)
