"""Words that stand for a missing answer."""

import re
import unicodedata

from dtviz.data.steps import as_number

NO_ANSWER = re.compile(
    r"(?:i)?(?:dont|donot)know|dkna|dkref(?:used)?|refusedtoanswer|noanswer|notanswered|noresponse"
    r"|(?:prefer|rather)not(?:to)?(?:say|answer)|declinedtoanswer|notstated|notasked|cantchoose"
    r"|不知道|不清楚|拒[绝絕](?:回答|作答)|拒答|未(?:回答|作答|填[写寫]?)|不[愿願]透露|不[详詳]"
)
# Among names, these may be answers like any other. Among numbers, or on a scale, they have no place.
OFF_THE_SCALE = re.compile(
    r"dk|refused|refusal|na|notapplicable|doesnotapply|unknown|missing|notsure|unsure"
    r"|noopinion|skipped|null|不[适適]用|未知|缺失|不[确確]定|[说說]不清|[无無]法回答"
)


def is_no_answer(value: str) -> bool:
    return value in ("-99", "-999", "-9999") or says(value, NO_ANSWER) or says(value, OFF_THE_SCALE)


def says(value: str, words: re.Pattern[str]) -> bool:
    """Also as one half of "Don't know / other"."""
    if as_number(value) is not None:
        return False
    text = unicodedata.normalize("NFKC", value).lower()
    return any(words.fullmatch(re.sub(r"[\W_\d]", "", part)) for part in (text, *text.split("/")))
