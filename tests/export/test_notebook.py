import pandas as pd
from lxml import html

import dtviz


def test_a_fitted_estimator_shows_its_tree_with_names_as_text():
    model = dtviz.CARTClassifier()
    assert "data-path" not in model._repr_mimebundle_()["text/html"]
    shown = model.fit(pd.DataFrame({"<b>x": [1, 2]}), ["a", "b"])._repr_mimebundle_()
    page = html.fromstring(shown["text/html"])
    assert page.xpath("//@data-path") == ["root", "0", "1"] and shown["text/plain"] == "CARTClassifier()"
    assert "<b>x?" in page.text_content() and not page.xpath("//b")
