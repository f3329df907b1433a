"""What only a browser does to number fields and to long tables."""

from playwright.sync_api import expect


def test_an_emptied_or_refused_number_goes_back_to_its_old_value(app):
    app.open("prune?sample=iris&lang=zh").pruner("REP").type("prune_fraction", "40")
    field = app.widget("prune_fraction").locator("input")
    app.type("prune_fraction", "")
    expect(field).to_have_value("40")
    assert "必须在 1 到 99 之间" in app.type("prune_fraction", "150").text()
    expect(field).to_have_value("40")


def test_every_click_on_an_optional_numbers_plus_counts(app):
    app.open("prune?sample=credit&goal=answers").pruner("MEP").type("prune_m", "1")
    plus = ".st-key-prune_m [data-testid=stNumberInputStepUp]"
    for pause in (0, 100):
        app.hurry(pause, *[app.click(plus)] * 6)
    expect(app.widget("prune_m").locator("input")).to_have_value("13")


def test_clicking_a_node_scrolls_to_its_evidence(app):
    app.open("prune?sample=credit&goal=answers&pruning=none")
    for method in (None, "EBP"):
        if method:
            app.pruner(method)
        app.press("prune_tab", "Why").click_node("0.1")
        expect(app.role("evidence").locator("[aria-selected=true]")).to_be_in_viewport(ratio=0.9)
