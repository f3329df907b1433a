"""Recognising the order of common scales, in English and Chinese. It is only ever offered."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

FEWEST_LEVELS, MOST_LEVELS = 3, 40  # two levels split alike in either order

# Levels from the lowest, divided by "<". A level's spellings are divided by "|".
_LADDERS = (
    "never|从不|从未|从来不|从来没有|没有 < almost never|hardly ever|very rarely|几乎不|几乎没有|极少"
    " < rarely|seldom|很少|较少 < occasionally|偶尔 < sometimes|some of the time|有时|有时候|一般"
    " < about half the time < often|frequently|regularly|经常|常常|时常"
    " < very often|very frequently|usually|most of the time|频繁|很频繁|非常频繁|通常"
    " < almost always|几乎总是 < always|all the time|all of the time|总是|一直|每次",
    "never|从不 < less often|rarely|很少 < yearly|annually|once a year|每年 < a few times a year|每年几次"
    " < quarterly|每季度 < monthly|once a month|每月|每月一次 < a few times a month|fortnightly|每月几次"
    " < weekly|once a week|每周|每周一次 < a few times a week|several times a week|每周几次"
    " < daily|every day|once a day|每天|每日|每天一次 < several times a day|每天几次",
    "none|无|没有 < lowest|extremely low|最低|极低 < very low|很低|非常低 < low|低|低等"
    " < lower|较低|偏低|比较低 < below average|medium low|lower middle|中低|中下|中等偏下"
    " < medium|med|mid|middle|moderate|average|normal|中|中等|一般|适中|正常"
    " < above average|medium high|upper middle|中高|中上|中等偏上 < higher|较高|偏高|比较高"
    " < high|upper|高|高等 < very high|vhigh|很高|非常高 < highest|extremely high|critical|urgent|最高|极高",
    "terrible|awful|极差 < very poor|very bad|很差|非常差 < poor|bad|差|不好|不及格|不合格"
    " < below average|较差|比较差 < 及格|合格 < fair|ok|okay|average|typical|acceptable|一般|中|中等"
    " < above average|较好|比较好"
    " < good|好|良|良好 < very good|better|很好 < great|非常好 < excellent|best|优|优秀|极好 < outstanding",
    "none|无 < minimal|slight|轻微 < mild|minor|轻|轻度 < moderate|中|中度"
    " < severe|major|serious|重|重度|严重 < very severe|极重度|非常严重 < critical|extreme|危重",
    "not at all|not|none < not very|very little < a little|slightly < somewhat|some < moderately"
    " < fairly|quite|quite a bit < very|a lot|very much < extremely|a great deal|completely",
    "freezing|寒冷 < cold|冷 < cool|凉|凉爽 < mild|温和|适中 < warm|暖|温暖 < hot|热|炎热",
    "child|儿童 < teen|teenager|少年 < young|youth|青年 < adult|middle aged|中年 < old|senior|elderly|老年",
    "beginner|novice|entry|junior|初级 < intermediate|mid|中级 < advanced|senior|高级 < expert|专家",
    "none|no formal education|no schooling|文盲|未上学|未上过学 < primary|primary school|elementary"
    "|elementary school|小学|小学及以下|国小|国小及以下"
    " < middle school|junior high|lower secondary|初中|初中及以下|国中|国中及以下"
    " < less than high school|below high school|less than hs|some high school"
    " < high school|hs|hs grad|high school graduate|high school diploma|high school or less|secondary"
    "|secondary school|upper secondary|高中|高中及以下|高中/中专|高中职|高中/职 < 中专|高职"
    " < some college|below college < associate|associates|college|diploma|大专|专科|大学专科"
    " < bachelor|bachelors|undergraduate|university|tertiary|本科|大学|大学本科|学士|本科及以上|大学及以上"
    " < master|masters|postgraduate|硕士|研究生|研究所|硕士研究生|硕士及以上|研究生及以上|研究所及以上"
    " < doctor|doctorate|doctoral|phd|博士|博士研究生|博士及以上",
    "xxs < xs|extra small|very small|tiny|特小|微型 < s|small|小|小号|小型|小杯"
    " < m|medium|med|中|中号|中型|中杯 < l|large|big|大|大号|大型|大杯"
    " < xl|extra large|x large|very large|huge|特大|加大|特大号|特大型|超大|超大杯 < xxl|2xl < xxxl|3xl",
    "monday|mon|一 < tuesday|tue|tues|二 < wednesday|wed|三 < thursday|thu|thur|thurs|四 < friday|fri|五"
    " < saturday|sat|六 < sunday|sun|日|天",
    "january|jan|一月 < february|feb|二月 < march|mar|三月 < april|apr|四月 < may|五月 < june|jun|六月"
    " < july|jul|七月 < august|aug|八月 < september|sep|sept|九月 < october|oct|十月"
    " < november|nov|十一月 < december|dec|十二月",
    "too little|too few|too low|太少|太低 < about right|just right|正好|适中"
    " < too much|too many|too high|太多|太高",
    "much worse|差很多 < worse < somewhat worse|差一些 < same|about the same|差不多 < somewhat better|好一些"
    " < better < much better|好很多",
)
# A quality, and the words for its opposite. Any of the degrees below may come before them.
_QUALITIES = {
    "agree": "disagree",
    "satisfied": "dissatisfied|unsatisfied",
    "important": "unimportant",
    "likely": "unlikely",
    "happy": "unhappy",
    "easy": "difficult|hard",
    "approve": "disapprove",
    "support": "oppose",
    "positive": "negative",
    **{word: f"un{word}" for word in ("interested", "concerned", "helpful", "familiar", "comfortable")},
    **dict.fromkeys(("useful", "confident", "worried"), ""),
    **dict.fromkeys(("同意", "赞同", "赞成", "认同", "支持"), "反对"),
    **dict.fromkeys(("满意", "重要", "符合", "可能", "愿意", "喜欢", "了解", "幸福", "健康", "信任"), ""),
}
_DEGREES = (
    "slightly|a little|有点|有些|稍微 < somewhat|tend to|有一点 < moderately|基本|还算|还"
    " < fairly|quite|mostly|比较|较 < < very|很 < strongly|非常|十分"
    " < extremely|completely|totally|完全|极其|极"
)
_DENIALS = "not at all|一点也不|根本不 < not < not very|not so|not too|不太|不大|不怎么"
_NEUTRAL = re.compile(r"neutral|undecided|neither.*|一般|普通|中立|不确定|说不清|无所谓|[无没]意见|既不.*")
_SIMPLIFIED = str.maketrans(
    "從來沒幾極較爾時經頻總週無適優輕嚴涼溫熱兒級專學國職碩號滿贊讚認對願歡點還麼確說謂見禮歲萬於過間",
    "从来没几极较尔时经频总周无适优轻严凉温热儿级专学国职硕号满赞赞认对愿欢点还么确说谓见礼岁万于过间",
)
_NUMBER = re.compile(r"((?<![0-9a-z%)万千元岁])(?<![0-9] )-)?([0-9]+(?:\.[0-9]+)?) ?(k\b|千|万)?")
_BELOW = re.compile(r"<|≤|under|below|less|fewer|younger|up to|以下|以内|不到|不足|未满|不满|[小低少]于")
_ABOVE = re.compile(r">|≥|\+|over|above|more|older|and up|plus|以上|超过|[大高多]于")
_SPAN = re.compile(r"[0-9]\D{0,3}?(?:[-–—~,]|to|至|到)\D{0,3}[0-9]")
_NUMBERED = re.compile(r"([0-9]{1,2}) ?[-–.:=)、 ] ?[^\W\d].*")
_TIME_UNITS = {"day|天": 1, "week|周": 7, "month|月": 30, "year|年": 365}

Rank = tuple[float, ...]


def usual_order(values: Sequence[str]) -> list[str] | None:
    """The values from the lowest, if every one of them has a place of its own on the same scale."""
    if not FEWEST_LEVELS <= len(values) <= MOST_LEVELS:
        return None
    texts = [unicodedata.normalize("NFKC", value).lower().translate(_SIMPLIFIED).strip() for value in values]
    scales: tuple[Callable[[list[str]], Sequence[Rank | None]], ...] = (_named, _ranges, _numbered)
    for scale in scales:
        ranks = [rank for rank in scale(texts) if rank is not None]
        if len(set(ranks)) == len(values):
            return [value for _, value in sorted(zip(ranks, values, strict=True))]
    return None


def _key(text: str) -> str:
    return re.sub(r"[\W_]|degree$|^(?:星期|周|礼拜)(?=.$)", "", text)


def _ranks(ladder: str) -> dict[str, float]:
    return {_key(word): rank for rank, level in enumerate(ladder.split("<")) for word in level.split("|")}


@cache
def _ladders() -> list[dict[str, float]]:
    ladders = [_ranks(ladder) for ladder in _LADDERS]
    degrees = {word: rank + 1 for word, rank in _ranks(_DEGREES).items()}
    denials = dict(zip(range(3), (-9.5, -5.5, -1.5), strict=True))  # among the degrees of the opposite
    for quality, opposites in _QUALITIES.items():
        ladder = {word + quality: denials[int(rank)] for word, rank in _ranks(_DENIALS).items()}
        ladder[f"not{quality}atall"] = denials[0]
        poles = {quality: 1, f"不{quality}": -1} | dict.fromkeys(filter(None, opposites.split("|")), -1)
        for pole, sign in poles.items():
            for word, degree in degrees.items():
                ladder[word + pole] = ladder[pole + word] = sign * degree
        ladders.append(ladder | {"neutral": 0})
    return ladders


def _named(texts: list[str]) -> list[Rank | None]:
    keys = [_key(text) for text in texts]
    for ladder in _ladders():
        ranks = [ladder.get(key, ladder.get("neutral") if _NEUTRAL.fullmatch(key) else None) for key in keys]
        if None not in ranks and len(set(ranks)) == len(ranks):
            return [(rank or 0.0,) for rank in ranks]
    return []


def _ranges(texts: list[str]) -> list[Rank | None]:
    """Such as "under 18", "18–24" and "65+". Ranges that overlap are something else, such as codes."""
    plain = [re.sub(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))", "", text) for text in texts]
    if not any(pattern.search(text) for text in plain for pattern in (_SPAN, _BELOW, _ABOVE)):
        return []
    spans = [_span(text) for text in plain]
    known = sorted(span for span in spans if span is not None)
    return spans if all(low[1] <= high[0] for low, high in pairwise(known)) else []


def _span(text: str) -> Rank | None:
    if text in ("none", "never", "无", "没有"):
        return (-float("inf"), -float("inf"))
    found = list(_NUMBER.finditer(text))
    if not 1 <= len(found) <= 2:
        return None
    ends: list[float] = []
    factor, unit = 1, 1
    for number in reversed(found):  # in "1-2万" and "1 to 2 years", the last word is for both
        rest = text[number.end() :]
        units = ((at.start(), days) for name, days in _TIME_UNITS.items() if (at := re.search(name, rest)))
        unit = min(units, default=(0, unit))[1]
        factor = {"k": 1000, "千": 1000, "万": 10_000}.get(number[3], factor)
        value = float(number[2]) * unit * (-1 if number[1] else 1)
        ends.append(value * factor if number[3] or not ends or value * factor <= ends[0] else value)
    if ends[1:]:
        return (ends[1], ends[0]) if ends[1] <= ends[0] else None
    if _BELOW.search(text):
        return (-float("inf"), ends[0])
    return (ends[0], float("inf") if _ABOVE.search(text) else ends[0])


def _numbered(texts: list[str]) -> list[Rank | None]:
    """Such as "1 - Not at all", "2", "3" and "4 - Very"; or months as "1月". Codes for names are not."""
    months = [re.fullmatch(r"([0-9]{1,2})月份?", text) for text in texts]
    if all(months):
        return [(float(month[1]),) for month in months if month]
    worded = [_NUMBERED.fullmatch(text) for text in texts]
    numbers = [found[1] if found else text for found, text in zip(worded, texts, strict=True)]
    if not any(worded) or not all(number.isdecimal() for number in numbers):
        return []
    words = [text[len(number) :].strip("-–.:=)、 ") for text, number in zip(texts, numbers, strict=True)]
    is_scale = not all(worded) or _named(words) or len({word.rstrip("s") for word in words}) == 1
    return [(float(number),) for number in numbers] if is_scale else []
