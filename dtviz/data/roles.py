"""First guesses at what each column is for: the target, the task, and the columns worth learning from."""

import re

import numpy as np
import pandas as pd

from dtviz.data.limits import MAX_CLASSES

FEW_CLASSES = 10
_TARGET_NAME = re.compile(r"(?i)target|class|label|outcome|y|survived|churn|类别|标签|目标|分类|结果")
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid)$|^id[\W_]|^(?:row|case|record|serial)[\W_]?(?:id|no\.?|num|number)?$)"
    r"|[a-z\u4e00-\u9fff](?:ID|Id)$|(?i:^(?:user|customer|order|patient|student)id$)"
    r"|(?:编号|序号|学号|工号|单号|账号|卡号|证号|号码|手机号)$"
)
# These also name measurements, such as an "index" of prices, so the values must agree.
_COUNTER_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:no\.?|nr\.?|number|#|key|code|index|idx)$|^Column 1$|^Unnamed: 0$"
)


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
    numbers = values.to_numpy(np.float64)
    if _COUNTER_NAME.search(name) and values.is_unique:
        dense = len(numbers) > 0.5 * np.ptp(numbers)
        return bool(dense or (numbers.min() >= 10_000 and name != "Column 1"))
    return len(numbers) >= 20 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def guess_target(frame: pd.DataFrame) -> str:
    """Pick a column named like a target, or else the last one that could be predicted."""
    names = [str(name) for name in reversed(frame.columns)]
    for name in sorted(names, key=lambda name: not _is_named_target(name, names)):
        column = frame[name]
        if kind_of(column) == "date" or is_id_like(column) or (_is_remark(column) and len(names) > 2):
            continue
        if column.count() and (kind_of(column) == "number" or column.nunique() <= MAX_CLASSES):
            return name
    return names[0]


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
    useful = [name for name in varying if not is_id_like(frame[name])]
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
