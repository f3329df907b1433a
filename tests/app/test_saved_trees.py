"""Every page on a tree that was saved."""

import pytest

from dtviz.export.formats import export
from dtviz.export.kinds import FORMATS
from dtviz.ui.shell.frame import PAGES
from tests.export.test_project_file import packed, unpacked

ROWS = b"x,z,y\n1.5,5,a\n2,6,a\n3,8,b\n3.5,9,b\n"


@pytest.mark.parametrize("with_table", [True, False])
def test_a_stored_tree_is_on_every_page_until_the_user_grows_it_again(start, with_table):
    app = start().upload("small.csv", ROWS)
    document, parts = unpacked(app.project, with_table)
    document["tree"]["nodes"][0]["split"]["thresholds"] = [2.25]
    app.upload("saved.dtviz", packed(document, parts))
    for page in PAGES:
        assert not app.go(page).at.error, page
    if with_table:
        app.go("compare").set("compare_tab", "scores").set("compare_method", "file")
        app.upload("test.csv", b"x,z,y\n1,4,a\n4,9,b\n")
        assert app.project.test_table is not None
    assert not app.project.has_working and "2.25" in app.go("grow").text
    if with_table:
        app.click("regrow")
        assert app.project.has_working and "2.25" not in app.text and "2.5" in app.text


def test_pages_and_exports_have_the_surrogates_of_a_table_without_blanks(start):
    app = start().upload("whole.csv", ROWS)
    assert "Stand-in" in app.go("grow").said(tab="rows")
    app.go("predict").set("predict_tab", "file").upload("new.csv", b"x,z\n,9\n,8\n")
    assert app.at.dataframe[0].value["prediction"].tolist() == ["b", "b"]
    assert all(export(app.project, kind, app.session.t) for kind in FORMATS)
