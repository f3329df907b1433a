import re
import tomllib
from string import Formatter

import pytest

from dtviz.i18n import LANGUAGES, Translator, _flatten, catalogue, language_of
from dtviz.i18n.numbers import exact, in_full, percent, rounded, row_count
from tests.shared import REPOSITORY


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_keys_and_placeholders():
    english, chinese = catalogue("en"), catalogue("zh")
    assert english.keys() == chinese.keys()
    assert [key for key in english if placeholders(english[key]) != placeholders(chinese[key])] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_key_is_defined_in_two_files(language):
    files = (REPOSITORY / "dtviz" / "i18n" / language).glob("*.toml")
    keys = [key for file in files for key, _ in _flatten(tomllib.loads(file.read_text("utf-8")))]
    assert sorted(keys) == sorted(set(keys))


def test_every_key_named_in_the_source_has_a_text():
    files = [*REPOSITORY.glob("dtviz/**/*.py"), *REPOSITORY.glob("pages/*.py")]
    source = "\n".join(file.read_text("utf-8") for file in files)
    named = set(re.findall(r'\bt\(\s*"([\w.]+)"', source))
    named |= {f"error.{code}" for code in re.findall(r'DtvizError\(\s*"([\w.]+)"', source)}
    assert named - catalogue("en").keys() == set()


def test_lists_follow_the_language():
    assert Translator("en").join(["a", "b"]) == "a, b"
    assert Translator(language_of("zh-CN")).join(["甲", "乙"]) == "甲、乙"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (in_full(0.1 + 0.2), "0.3"),
        (in_full(1.3e-6), "0.0000013"),
        (in_full(20240131.5), "20240131.5"),
        (exact(0.1 + 0.2), "0.30000000000000004"),
        (rounded(3e-9), "0.000000003"),
        (rounded(123456.789), "123457"),
        (rounded(1000000000002.1, 3, scale=1), "1000000000002.1"),
        (row_count(1000.0), "1,000"),
        (row_count(2.3333), "2.33"),
        (percent(0.9996), "99.96%"),
        (percent(1.0), "100%"),
    ],
)
def test_numbers_are_written_as_people_write_them(written, expected):
    assert written == expected
