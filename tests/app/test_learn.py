import pytest

from dtviz.data.samples import SAMPLES
from dtviz.ui.learn.course import LESSONS, CourseState
from dtviz.ui.learn.exercise import by_the_book, splits_on_offer
from dtviz.ui.learn.lesson import Lessons
from dtviz.ui.learn.practice import PracticeState
from dtviz.ui.session.document import from_sample
from tests.shared import without_rows

TIED = b"first,second,class\na,x,yes\na,x,yes\nb,y,no\nb,y,no\nb,y,no\n"


def pick_column(app, row):
    app.send("practice_columns", "pick", row)


def answer(app, text):
    app.at.text_input[0].set_value(text)
    return app.click("check")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_one_button_leads_through_every_lesson_and_the_project_stays_as_it_was(start, language):
    app = start("learn", lang=language, sample="penguins")
    document, texts = app.session.document, []
    for _ in range(sum(map(len, LESSONS.values()))):
        assert not app.at.error and len(app.at.info) == 1
        texts.append(app.text)
        if app.session.state(CourseState).place == ("overfitting", "choose"):
            assert (
                app.click("simplest").session.state(Lessons).sessions["overfitting"].project.pruning
                is not None
            )
        app.click("next")
    assert app.widget("topic").value == "practice"
    assert (app.session.document, app.session.past) == (document, [])
    assert "0.971" in texts[2] and "0.083" in texts[3] and "0.249" in texts[8]  # as in Li Hang's book


def test_a_lottery_of_many_numbers_wins_by_gain_and_loses_the_test(start):
    app = start("learn").set("topic", "chance")
    assert "“lottery number” wins with the highest information gain" in app.text
    assert "“sex” wins: its link to the target" in app.text
    assert "“sex” wins with the highest information gain" in app.set("lesson_categories", 2).text


def test_moving_the_counts_moves_the_formulas(start):
    app = start("learn").click("next").set("lesson_refused", 3)
    assert (
        "<mn>0.8113</mn>" in app.text and "<mfrac><mrow><mn>3</mn></mrow><mrow><mn>8</mn>" in app.text
    )  # 3 against 9
    app.set("lesson_refused", 0).set("lesson_approved", 0)
    assert "The group is empty" in app.text


def test_the_place_survives_a_language_switch_a_page_switch_and_a_refresh(start):
    app = start("learn").set("topic", "id").click("next").click("next").set("lesson_algorithm", "c45")
    app.set("language", "zh").go("data").go("learn")
    again = start("learn", key=app.at.session_state["session_key"])
    assert "第 3 步" in again.text and "“有自己的房子”胜出" in again.text


def test_practice_goes_node_by_node_and_keeps_its_place_in_the_other_language(start):
    app = start("learn").set("topic", "practice").set("practice_algorithm", "id3")
    assert not any(value in app.text for value in ("0.420", "0.083", "0.971"))
    assert "another column does better" in answer(app, "0.083").text
    pick_column(app, 2)
    assert "natural logarithm" in answer(app, "0.291").text
    assert "Right!" in answer(app, "0.42").text
    app.click("next_node").set("language", "zh")
    assert "有自己的房子 为 否" in app.text
    app.click("show").click("next_node")
    assert "2 次划分中，有 1 次" in app.text
    assert app.project.recipe.algorithm == "cart"


def test_a_table_just_brought_opens_on_the_lessons_and_a_tie_is_followed(start):
    app = start().upload("tied.csv", TIED).go("learn")
    assert app.widget("topic").value == "mixed"
    app.set("topic", "practice")
    pick_column(app, 1)
    assert "ties for best" in answer(app, "0").text
    tree = (
        app.click("next_node")
        .session.state(PracticeState)
        .place.progress.tree(by_the_book(app.project, "cart"))
    )
    assert tree.split(0).column == 1 and app.project.edits == ()


@pytest.mark.parametrize(
    ("sample", "algorithm"), [("penguins", "id3"), ("penguins", "c45"), ("penguins", "cart"), ("cpu", "cart")]
)
def test_practice_takes_numbers_blanks_and_regression(start, sample, algorithm):
    app = start("learn", sample=sample, algorithm=algorithm).set("topic", "practice")
    app.click("show").click("next_node")
    pick_column(app, 2)
    assert "Now at" in app.text and "is not right yet" in answer(app, "7").text


def test_regression_shows_sums_but_not_the_squared_error(start):
    app = start().upload("n.csv", b"x,y\n1,1.5\n2,3.5\n3,10.5\n4,14.5\n")
    app.session.commit(app.project.changed(task="regression", features=("x",)))
    app.go("learn").set("topic", "practice").set("practice_split", 1)
    assert "<td>2</td><td>25</td><td>320.5</td>" in app.text  # 10.5 + 14.5, and 110.25 + 210.25
    assert "Right!" in answer(app, "10").text


def test_a_shortlist_of_cuts_holds_the_best():
    search = by_the_book(from_sample("credit", "en").project, "cart").search(0)
    amount = SAMPLES["credit"].features("en").index("credit_amount")
    splits, total = splits_on_offer(search, amount)
    assert len(set(splits)) == 6 and total == 920
    assert next(c.split for c in search.candidates if c.column == amount) in splits


def test_practice_says_when_it_has_nothing_to_work_on(start):
    app = start().upload("same.csv", b"x,y\na,yes\nb,yes\na,yes\n").go("learn").set("topic", "practice")
    assert "nothing to practise" in app.text
    app.session.commit(without_rows(app.project.tree))
    app.at.run()
    assert "Practice needs a table" in app.text


def test_practice_is_kept_for_each_algorithm_and_each_sample(start):
    app = start("learn", sample="tennis").set("topic", "practice").click("show").click("next_node")
    document = app.session.document
    assert "Now at" not in app.set("practice_algorithm", "id3").text
    assert "Now at" in app.set("practice_algorithm", "cart").text
    assert "all 150 rows" in app.set("practice_table", "iris").text and "Now at" not in app.text
    assert "Now at the node where petal" in app.click("show").click("next_node").text
    assert (
        "Now at the node where outlook" in app.set("practice_table", "own").text
        and app.session.document is document
    )
