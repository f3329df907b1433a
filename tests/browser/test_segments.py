"""From an upload to a picture and a list of rows, in a real browser."""

import re

import pandas as pd

from tests.shared import REPOSITORY

CHURN = REPOSITORY / "dtviz" / "data" / "samples" / "churn.csv"
HIDDEN = """() => [document.querySelector('.dtviz-flow'), document.querySelector('[data-testid=stMain]')]
    .map((box) => box.scrollHeight - box.clientHeight + box.scrollWidth - box.clientWidth)"""


def downloaded(app, key):
    with app.page.expect_download() as download:
        app.widget(key).locator("button:visible").click()
    return download.value.path()


def test_upload_drag_the_budget_and_take_the_rows_and_the_picture(app, tmp_path):
    table = pd.read_csv(CHURN)
    table.insert(0, "customer_id", [f"{number:06}" for number in range(len(table))])
    table.to_csv(tmp_path / "customers.csv", index=False)
    app.open().upload(tmp_path / "customers.csv").go("Segments")
    lines, taken = app.page.locator("[data-segment]"), app.page.locator('[data-segment][aria-checked="true"]')
    assert lines.count() == 11 and app.page.evaluate(HIDDEN) == [0, 0]

    box = app.page.locator('[data-role="budget"]').bounding_box()
    before, middle = taken.count(), box["y"] + box["height"] / 2
    app.page.mouse.move(box["x"] + box["width"] / 3, middle)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"] * 0.15, middle, steps=5)
    count = taken.count()
    assert 1 < count < before and f"{count} segments hold" in app.text("finding")
    app.page.mouse.up()
    app.settle()

    rows = pd.read_excel(
        downloaded(app, "segment_rows").open("rb"), dtype={"customer_id": str}, engine="calamine"
    )
    assert sorted(rows["rule"].unique()) == list(range(1, count + 1))
    assert f"these {len(rows):,} rows" in app.text("segment_rows") and set(rows["action"]) == {"act"}
    originals = table.set_index("customer_id").loc[rows["customer_id"]]
    assert rows["total_day_minutes"].tolist() == originals["total_day_minutes"].tolist()

    app.page.locator('[data-segment="1"] .line').click(force=True)
    said = app.settle().text("segment")
    training, unseen = (int(re.search(rf"(\d+) {kind} rows", said)[1]) for kind in ("training", "unseen"))
    assert (rows["rule"] == 1).sum() == training + unseen

    app.press("take_away")
    assert downloaded(app, "segments_picture").read_bytes()[:4] in (b"\x89PNG", b"<svg")


def test_quick_ticks_all_count(app):
    app.open("segments?sample=churn")
    app.hurry(30, *(app.click(f'[data-segment="{number}"] .tick') for number in (1, 7, 9, 7, 11)))
    for _ in ("as clicked", "as kept"):
        ticked = app.page.locator('[data-segment][aria-checked="true"]')
        numbers = {int(line.get_attribute("data-segment")) for line in ticked.all()}
        assert numbers & {1, 7, 9, 11} == {9, 11}
        app.page.reload()
        app.settle()
