"""Text as Excel writes it in each region."""

import pytest

import dtviz
from dtviz.data.reading.decoding import code_page_of
from tests.data.tables import reading_of, warnings_of

WESTERN = ["£10k-£20k / £20k+", "°C / °F", "µg / mg", "£ / ££ / £££", "São Paulo / Ação", "don’t know / €s"]
ANYWHERE = [
    *((cells, "cp1252") for cells in WESTERN),
    *((cells, "gbk") for cells in ("是 / 否", "男 / 女", "A级 / B级", "王喆 / 李堃")),
    ("臺北市 / 高雄市 / 許志豪 / 林美玲", "cp950"),
    ("㈱山田商事 / さくら銀行 / トヨタ", "cp932"),
    ("£s / °C / é", "utf_8"),
]
AT_HOME = [
    ("男 / 女", "cp932", "ja-JP"),
    ("髙島屋 / a\\b~1", "cp932", "ja"),
    ("男 / 女", "cp950", "zh-TW"),
    ("℃ / ‰", "gbk", "zh-CN"),
    ("서울 / 부산", "cp949", "ko_KR.UTF-8"),
    ("Łódź / Kraków", "cp1250", "pl-PL"),
    ("Şehir / Muğla", "cp1254", "tr"),
    ("Москва / Пермь", "cp1251", "ru-RU"),
]


def table(cells, encoding, times=1):
    return ("x,y\n" + "".join(f"{cell},a\n" for cell in cells.split(" / ")) * times).encode(encoding)


@pytest.mark.parametrize("times", [1, 50])
@pytest.mark.parametrize(
    ("cells", "encoding", "region"),
    [*((*one, region) for one in ANYWHERE for region in ("en-GB", "zh-CN")), *AT_HOME],
)
def test_text_is_read_as_it_was_written(cells, encoding, region, times):
    reading = reading_of(table(cells, encoding, times), code_page=code_page_of(region))
    assert reading.frame["x"].tolist() == cells.split(" / ") * times
    assert not reading.ambiguities and not warnings_of(reading)


def test_pounds_from_a_british_excel_are_numbers():
    assert reading_of(table("£12 / £30 / £7", "cp1252", 100)).frame["x"][:3].tolist() == [12, 30, 7]


def test_outside_the_app_the_systems_region_is_the_hint(tmp_path, monkeypatch):
    (file := tmp_path / "a.csv").write_bytes(table("Łódź / Kraków", "cp1250"))
    monkeypatch.setenv("LC_ALL", "pl_PL.UTF-8")
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")  # on Windows, its own code page comes first
    assert dtviz.read_table(file)["x"][0] == "Łódź"


@pytest.mark.parametrize(
    ("content", "cell", "warnings"),
    [
        (table("Москва / Пермь", "cp1251", 5), "Москва", []),
        (table("München / Bonn", "utf_8", 20) + b"caf\xe9,a\n", "München", ["unreadable_letters"]),
    ],
)
def test_text_that_fits_no_candidate_gets_a_question_that_shows_a_cell(content, cell, warnings, tmp_path):
    (question,) = reading_of(content, code_page="cp1252").ambiguities
    (choice,) = [one for one in question.choices if one.parameters["value"] == cell]
    reading = reading_of(content, encoding=choice.options.encoding)
    assert (reading.frame["x"][0], warnings_of(reading)) == (cell, warnings)
    (file := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(dtviz.DtvizError, match=cell):
        dtviz.read_table(file)
