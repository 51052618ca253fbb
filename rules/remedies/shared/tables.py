"""NumPy's arrays and scalars, and pandas' frames, series, indexes and scalars."""

from __future__ import annotations

import math
import re
from importlib import import_module
from typing import Any

from shared.values import _LIBRARIES, MAX_ITEMS, _add_kind, _is_value, _kind_of

# BEGIN BOTH SIDES
# The libraries are imported only when a value of theirs crosses, since that takes long.
# Raw bytes are read only as these types, none of which holds a pointer.
_FLAT_DTYPE = r"[<>|=]?([biufcSU][1-9]\d{0,5}|[mM]8(\[[a-zA-Z]{1,2}\])?)"


def _array_parts(array: Any) -> tuple[Any, ...]:
    if array.dtype == object:
        return "O", array.shape, tuple(array.flat)
    if not re.fullmatch(_FLAT_DTYPE, array.dtype.str):
        raise TypeError(f"an array of {array.dtype} cannot cross")
    return array.dtype.str, array.shape, array.tobytes()


def _array(parts: Any) -> Any:
    np = import_module("numpy")
    dtype, shape, content = parts
    if dtype == "O":
        array = np.fromiter(content, object, len(content))
    elif re.fullmatch(_FLAT_DTYPE, dtype):
        array = np.frombuffer(content, dtype).copy()
    else:
        raise ValueError(f"an array of {dtype} cannot cross")
    if array.dtype.kind == "U" and array.view(dtype[0] + "u4").max(initial=0) > 0x10FFFF:
        raise ValueError("an array of text holds what is not a character")
    if not array.size and math.prod(abs(int(length)) or 1 for length in shape) > MAX_ITEMS:
        raise ValueError("an empty array is too long")
    return array.reshape(shape)


def _refill_array(old: Any, new: Any) -> None:
    if old.dtype != new.dtype or old.size != new.size:
        raise ValueError("the size or type of an array was changed in place")
    if old.shape != new.shape:
        old.resize(new.shape)
    old[...] = new


def _add_numpy() -> None:
    np = import_module("numpy")

    def scalar_parts(scalar: Any) -> tuple[Any, ...]:
        return _array_parts(np.array(scalar))

    def dtype_parts(dtype: Any) -> tuple[Any, ...]:
        return _array_parts(np.empty(0, dtype))

    _add_kind(np.ndarray, "numpy.ndarray", _array_parts, _array, _refill_array)
    for dtype in map(np.dtype, "?bBhHiIlLqQefdgFDGSUmMO"):
        _add_kind(type(dtype), "numpy.dtype", dtype_parts, lambda parts: _array(parts).dtype)
        if dtype.kind != "O":
            _add_kind(dtype.type, "numpy.scalar", scalar_parts, lambda parts: _array(parts)[()])


def _zone_parts(zone: Any) -> Any:
    """Return a time zone that can cross. A name stands for the class that pandas makes of names."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # ZoneInfo's, or pytz's
    if name and type(import_module("pandas").DatetimeTZDtype(tz=name).tz) is type(zone):
        return name
    if not _is_value(zone) and not name:
        raise TypeError(f"the time zone {zone} cannot cross")
    return zone if _is_value(zone) else name


def _zoned(moments: Any, zone: Any) -> Any:
    if isinstance(zone, str) and not re.fullmatch(r"[A-Z][\w+/-]*", zone):  # pandas reads paths too
        raise ValueError("a time zone has no proper name")
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _column_parts(column: Any) -> tuple[Any, ...]:
    """Take apart the values of a Series, an Index or one of pandas' arrays."""
    np, pd = import_module("numpy"), import_module("pandas")
    dtype, values = column.dtype, getattr(column, "array", column)
    if isinstance(dtype, np.dtype):
        return "plain", _array_parts(np.asarray(values))
    if isinstance(dtype, pd.StringDtype):
        texts = tuple(values.to_numpy(object, na_value=None))
        return "text", texts, dtype.na_value is pd.NA, dtype.storage
    if isinstance(dtype, pd.CategoricalDtype):
        return "category", _array_parts(values.codes), _index_parts(dtype.categories), dtype.ordered
    if isinstance(dtype, pd.DatetimeTZDtype):
        return "zoned", _array_parts(np.asarray(values.tz_convert(None))), _zone_parts(dtype.tz)
    if isinstance(dtype, pd.PeriodDtype):
        return "period", _array_parts(values.asi8), dtype.name
    if isinstance(dtype, pd.IntervalDtype):
        return "interval", _column_parts(values.left), _column_parts(values.right), dtype.closed
    if type(values) in _masked_arrays().values():
        filled = values.to_numpy(dtype.numpy_dtype, na_value=0)
        return "masked", _array_parts(filled), _array_parts(values.isna())
    raise TypeError(f"a column of {dtype} cannot cross")


def _column(parts: Any) -> Any:
    pd = import_module("pandas")
    layout, content, *details = parts
    if layout == "text":
        return _text_column(content, *details)
    if layout == "interval":
        return pd.arrays.IntervalArray.from_arrays(
            _column(content), _column(details[0]), details[1]
        )
    array = _array(content)
    if array.ndim != 1:
        raise ValueError("a column has more than one dimension")
    if layout == "category":
        return pd.Categorical.from_codes(array, _index(details[0]), bool(details[1]))
    if layout == "zoned":
        return _zoned(pd.DatetimeIndex(array), details[0]).array
    if layout == "period":
        return pd.arrays.PeriodArray(array, pd.PeriodDtype(details[0]))
    if layout == "masked":
        return _masked_arrays()[array.dtype.kind](array, _array(details[0]))
    return array


def _masked_arrays() -> dict[str, Any]:
    arrays = import_module("pandas").arrays
    integers = arrays.IntegerArray
    return {"b": arrays.BooleanArray, "f": arrays.FloatingArray, "i": integers, "u": integers}


def _text_column(texts: Any, uses_na: bool, storage: str) -> Any:
    pd = import_module("pandas")
    if not all(text is None or type(text) is str for text in texts):
        raise ValueError("a column of text holds something else")
    if uses_na:
        try:
            return pd.array(list(texts), pd.StringDtype(storage))
        except ImportError:  # this side has no pyarrow
            return pd.array(list(texts), pd.StringDtype("python"))
    if pd.Series([""]).dtype == object:  # as pandas 2 holds text
        return _array(["O", [len(texts)], [math.nan if text is None else text for text in texts]])
    return pd.array(list(texts), "str")


def _index_parts(index: Any) -> tuple[Any, ...]:
    pd = import_module("pandas")
    if isinstance(index, pd.RangeIndex):
        return "range", index.name, range(index.start, index.stop, index.step)
    if isinstance(index, pd.MultiIndex):
        levels, codes = map(_index_parts, index.levels), map(_array_parts, index.codes)
        return "levels", tuple(index.names), tuple(levels), tuple(codes)
    step = None
    if isinstance(index, (pd.DatetimeIndex, pd.TimedeltaIndex)) and index.freq is not None:
        step = index.freqstr
        if "<" in step or pd.tseries.frequencies.to_offset(step) != index.freq:
            raise TypeError(f"the frequency {step} cannot cross")
    return "flat", index.name, _column_parts(index), step


def _index(parts: Any) -> Any:
    pd = import_module("pandas")
    layout, name, content, *details = parts
    if layout == "range":
        return pd.RangeIndex.from_range(content, name)
    if layout == "levels":
        return pd.MultiIndex([*map(_index, content)], [*map(_array, details[0])], names=name)
    values = _column(content)
    index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return index if details[0] is None else type(index)(index, freq=details[0])


def _series_parts(series: Any) -> tuple[Any, ...]:
    return _column_parts(series), _index_parts(series.index), series.name, (*series.attrs.items(),)


def _series(parts: Any) -> Any:
    values = _column(parts[0])
    series = import_module("pandas").Series(values, _index(parts[1]), values.dtype, parts[2])
    series.attrs = dict(parts[3][:1000])
    return series


def _frame_parts(frame: Any) -> tuple[Any, ...]:
    columns = tuple(_column_parts(column) for _, column in frame.items())
    return columns, _index_parts(frame.index), _index_parts(frame.columns), (*frame.attrs.items(),)


def _frame(parts: Any) -> Any:
    pd = import_module("pandas")
    if len(parts[0]) > 50_000:
        raise ValueError("a frame has more than 50,000 columns")
    index = _index(parts[1])
    columns = [pd.Series(values, dtype=values.dtype) for values in map(_column, parts[0])]
    if any(len(column) != len(index) for column in columns):
        raise ValueError("a column is not as long as its index")
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)))
    frame.index, frame.columns, frame.attrs = index, _index(parts[2]), dict(parts[3][:1000])
    return frame


def _refill_table(old: Any, new: Any) -> None:
    type(old).__init__(old, new)
    old.attrs = new.attrs


def _add_pandas() -> None:
    pd = import_module("pandas")
    _kind_of(import_module("numpy").ndarray)
    _add_kind(pd.DataFrame, "pandas.DataFrame", _frame_parts, _frame, _refill_table)
    _add_kind(pd.Series, "pandas.Series", _series_parts, _series, _refill_table)
    _add_kind(type(pd.NA), "pandas.NA", lambda _: [], lambda _: pd.NA)
    _add_kind(type(pd.NaT), "pandas.NaT", lambda _: [], lambda _: pd.NaT)
    _add_kind(pd.Timedelta, "pandas.Timedelta", lambda span: [span.asm8])
    _add_kind(pd.Interval, "pandas.Interval", lambda span: [span.left, span.right, span.closed])
    _add_kind(
        pd.Timestamp,
        "pandas.Timestamp",
        lambda moment: [moment.asm8, _zone_parts(moment.tz)],
        lambda parts: _zoned(pd.Timestamp(parts[0]), parts[1]),
    )
    _add_kind(
        pd.Period,
        "pandas.Period",
        lambda period: [period.ordinal, period.freqstr],
        lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    )
    for name, cls in {**vars(pd), **vars(pd.arrays)}.items():
        if isinstance(cls, type) and name.endswith("Index"):
            _add_kind(cls, "pandas.Index", _index_parts, _index)
        elif isinstance(cls, type) and name.endswith("Dtype"):  # crosses as an empty column
            _add_kind(
                cls,
                "pandas.dtype",
                lambda dtype: _column_parts(pd.array([], dtype)),
                lambda parts: _column(parts).dtype,
            )
        elif isinstance(cls, type) and name.endswith(("Array", "Categorical")):
            _add_kind(cls, "pandas.array", _column_parts, _column, _refill_column)


def _refill_column(old: Any, new: Any) -> None:
    old[:] = new


_LIBRARIES.update(numpy=_add_numpy, pandas=_add_pandas)
# END BOTH SIDES
