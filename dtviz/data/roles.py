"""First guesses at what each column is for: the target, the task, and the columns worth learning from."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from dtviz.data.limits import MAX_CLASSES

FEW_CLASSES = 10
FEWEST_GROUPS = 30  # an ID of fewer values, such as a region's, is a category
FEWEST_DATES, IN_ORDER = 4, 0.9  # the second is a correlation of ranks with the rows' places
_TARGET_NAME = re.compile(r"(?i)target|class|label|outcome|y|survived|churn|类别|标签|目标|分类|结果")
_OUTCOME_WORD = re.compile(
    r"(?i)(?<![a-z])(?:attrition|churn|default|fraud|surviv|respon[sd]|conver[st]|cancel|approv|renew|exited"
    r"|left(?![a-z])|bought|purchased|subscribed|readmit|died|death|diagnos|success|target|outcome|result)"
    r"|流失|违约|欺诈|离职|转化|响应|是否购买|是否通过|结果"
)
_ENTITY = (
    "customer|cust|client|patient|user|student|member|subject|person|account|acct|employee|household"
    "|respondent|participant|order|invoice|kunden?|客户|用户|患者|病人|会员|员工|学生|账户"
)
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]|^(?:row|case|record|serial)[\W_]?(?:id|no\.?|num|number)?$)"
    rf"|[a-z\u4e00-\u9fff](?:ID|Id)$|(?i:^(?:{_ENTITY})[\W_]?(?:id|no\.?|nr\.?|num|number|nummer|code|key|#|号)$)"
    r"|(?:编号|序号|学号|工号|单号|账号|卡号|证号|号码|手机号)$"
)
_ENTITY_NAME = re.compile(rf"(?i)(?:{_ENTITY})(?:[\W_]?name)?")
# These also name measurements, such as an "index" of prices, so the values must agree.
_COUNTER_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:no\.?|nr\.?|number|#|key|code|index|idx)$|^Column 1$|^Unnamed: 0$"
)
_AMOUNT_NAME = re.compile(
    r"(?i)amount|amt|price|income|salary|wage|revenue|sales|cost|balance|value|spend|profit|total|limit|loan"
    r"|population|mileage|金额|价|收入|工资|销售|余额|成本|利润|人口"
)
_COUNTS_NAME = re.compile(r"(?i)n|counts?|freq|frequency|cases|频数|頻數|人数|人數|计数|例数")


def kind_of(series: pd.Series) -> str:
    """Return "number", "date" or "category"."""
    if pd.api.types.is_datetime64_any_dtype(series):
        return "date"
    is_number = pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(series)
    return "number" if is_number else "category"


def is_ordered(series: pd.Series) -> bool:
    """Tell whether a column's categories have an order."""
    return isinstance(series.dtype, pd.CategoricalDtype) and bool(series.dtype.ordered)


def is_constant(series: pd.Series) -> bool:
    """Tell whether every row is the same. One value and blanks, as in a column of ticks, are two."""
    if series.iloc[:1000].nunique(dropna=False) > 1:
        return False
    return series.nunique(dropna=False) <= 1


def is_id_like(series: pd.Series) -> bool:
    """Tell whether a column names its rows rather than describing them."""
    kind, name = kind_of(series), str(series.name)
    if kind == "date" or series.iloc[:1000].nunique() < 0.5 * series.iloc[:1000].count():
        return False
    values = series.dropna()
    if len(values) < 3 or (kind == "number" and not _is_whole(values)):
        return False
    if _ID_NAME.search(name):
        return values.nunique() >= 0.9 * len(values)
    if kind == "category":
        # In a handful of rows, any column may happen to have no repeats.
        return len(values) >= 6 and values.nunique() >= 0.95 * len(values)
    if _AMOUNT_NAME.search(name) or not values.is_unique:
        return False
    numbers = values.to_numpy(np.float64)
    if _COUNTER_NAME.search(name) or _ENTITY_NAME.fullmatch(name):
        dense = len(numbers) > 0.5 * np.ptp(numbers)
        return bool(dense or (numbers.min() >= 10_000 and name != "Column 1"))
    return len(numbers) >= 20 and _are_serial(numbers)


def _are_serial(numbers: np.ndarray) -> bool:
    """Whether distinct whole numbers were handed out, rather than measured."""
    low, high = numbers.min(), numbers.max()
    if (np.diff(numbers) == 1).all():  # but ages and years also run on
        return bool(low in (0, 1) or (low >= 1000 and not 1700 <= low <= high <= 2100))
    if low < 100_000 or len(f"{low:.0f}") != len(f"{high:.0f}"):
        return False
    # Amounts with this many next-door neighbours would also have had repeats.
    return bool((np.diff(np.sort(numbers)) == 1).sum() >= 12 or (low >= 1e7 and high < 1.2 * low))


def is_code_name(name: str) -> bool:
    return bool(_ID_NAME.search(name))


def is_repeating_id(series: pd.Series) -> bool:
    """Tell whether a column says whose rows these are, where some have several."""
    name, kind = str(series.name), kind_of(series)
    if kind == "date" or not (is_code_name(name) or _ENTITY_NAME.fullmatch(name)):
        return False
    values = series.dropna()
    return FEWEST_GROUPS <= values.nunique() <= 0.99 * len(values) and (
        kind == "category" or _is_whole(values)
    )


def guess_group(frame: pd.DataFrame) -> str | None:
    """Of several repeating IDs, the one with most values."""
    names = (str(name) for name, cells in frame.items() if is_repeating_id(cells))
    return max(names, key=lambda name: frame[name].nunique(), default=None)


def guess_time(frame: pd.DataFrame) -> str | None:
    """The date in whose order the rows stand, or nearly, either way."""
    some, orders = frame.iloc[:: len(frame) // 20_000 + 1], {}
    for name, cells in some.items():
        if kind_of(cells) == "date" and cells.nunique() >= FEWEST_DATES and not _is_remark(cells):
            ranks = cells.dropna().rank()
            orders[str(name)] = abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1])
    return max((name for name in orders if orders[name] >= IN_ORDER), key=orders.__getitem__, default=None)


def holds_counts(frame: pd.DataFrame, name: str) -> bool:
    """Tell whether a table lists combinations of its other columns once each, with how often they occur."""
    cells, others = frame[name].dropna(), frame.drop(columns=name)
    if (
        kind_of(cells) != "number"
        or others.empty
        or not (_is_whole(cells) and cells.min() >= 0 and cells.max() > 1)
    ):
        return False
    combinations = np.prod(others.iloc[:100_000].nunique(dropna=False).to_numpy(float))
    return bool(others.shape[1] > 1 and combinations <= 4 * len(frame) and not others.duplicated().any())


def guess_counts(frame: pd.DataFrame) -> str | None:
    named = (str(name) for name in frame.columns if _COUNTS_NAME.fullmatch(str(name)))
    return next((name for name in named if holds_counts(frame, name)), None)


def guess_target(frame: pd.DataFrame) -> str:
    """Pick one named like a target; or else the last that can be, unless a yes or no names an outcome."""
    names = [str(name) for name in reversed(frame.columns)]

    def can_be(name: str) -> bool:
        column = frame[name]
        if kind_of(column) == "date" or is_id_like(column) or (_is_remark(column) and len(names) > 2):
            return False
        return bool(column.count()) and (kind_of(column) == "number" or column.nunique() <= MAX_CLASSES)

    last = next(filter(can_be, names), names[0])
    named = (name for name in names if _is_named_target(name, names))
    outcomes = (name for name in (last, *filter(_OUTCOME_WORD.search, names)) if frame[name].nunique() == 2)
    return next(filter(can_be, chain(named, outcomes)), last)


def guess_task(series: pd.Series) -> str:
    """Return "classification" for text and for a few whole codes that recur, else "regression"."""
    if kind_of(series) != "number":
        return "classification"
    values = series.dropna()
    distinct = values.nunique()
    if distinct <= 1:
        return "classification"
    are_codes = distinct <= FEW_CLASSES and (len(values) >= 2 * distinct or distinct == 2)
    return "classification" if are_codes and _is_whole(values) else "regression"


def default_features(frame: pd.DataFrame, target: str) -> tuple[str, ...]:
    """Leave out constant and ID-like columns, unless that leaves nothing to learn from."""
    others = [str(name) for name in frame.columns if name != target]
    varying = [name for name in others if not is_constant(frame[name])]
    useful = [name for name in varying if not (is_id_like(frame[name]) or is_repeating_id(frame[name]))]
    ordered = [name for name in varying if kind_of(frame[name]) == "number"]
    return tuple(useful or ordered or varying or [name for name in others if frame[name].count()])


def _is_named_target(name: str, names: list[str]) -> bool:
    if name.lower() == "y":  # beside an x, it may be a coordinate
        return "x" not in map(str.lower, names)
    return bool(_TARGET_NAME.fullmatch(name))


def _is_remark(series: pd.Series) -> bool:
    return bool(series.count() < len(series) / 2)


def _is_whole(values: pd.Series) -> bool:
    numbers = values.to_numpy(np.float64)
    return bool((numbers == np.rint(numbers)).all())
