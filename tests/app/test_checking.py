"""The controls that say how rows are divided."""

from tests.evaluate.test_new_rows import customers, sales


def uploaded(start, frame):
    return start().upload("t.csv", frame.to_csv(index=False).encode())


def test_one_click_checks_on_random_rows_and_the_picker_brings_the_groups_back(start):
    app = uploaded(start, customers()).go("grow")
    assert "Checked on 50 other customers (customer_id)" in app.text
    assert app.click("change_check").project.group is None and "other customers" not in app.text
    app.go("data").set("group", "customer_id")
    assert app.project.group == "customer_id" and "customer_id" not in app.project.features


def test_a_date_that_no_longer_divides_is_asked_about_and_can_divide_again(start):
    app = uploaded(start, sales()).go("grow")
    assert "Checked on the latest rows" in app.text
    assert "date" in app.click("change_check").project.features and "same period" in app.text
    assert app.click("change_check").project.time == "date"


def test_too_few_groups_change_nothing(start):
    app = uploaded(start, sales())
    before = app.project
    assert app.set("time", "promo").project is before and "promo" in app.at.error[0].value
