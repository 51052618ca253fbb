"""Arrays, frames and figures."""

import datetime
import io
from decimal import Decimal
from fractions import Fraction
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

from remedies.sandboxes import on
from remedies.support import require_package


@pytest.fixture
def np():
    require_package("numpy")
    return pytest.importorskip("numpy")


@pytest.fixture
def pd():
    require_package("pandas")
    return pytest.importorskip("pandas")


@pytest.fixture
def frame(np, pd):
    days = pd.date_range("2020-03-28", periods=3)
    columns = {
        "int": np.array([1, 2, 3], "int16"),
        "float": [1.5, np.nan, -np.inf],
        "text": ["a", None, "é"],
        "string": pd.array(["a", None, "b"], "string"),
        "masked": pd.array([1, None, 3], "Int32"),
        "flag": pd.array([True, None, False]),
        "objects": pd.Series([Decimal("1.5"), [1], datetime.date(2020, 1, 1)], dtype=object),
        "day": days,
        "zoned": days.tz_localize("Europe/Oslo"),
        "span": days - days[0],
        "month": days.to_period("M"),
        "category": pd.Categorical(["b", None, "a"], ["b", "a"], ordered=True),
        "bin": pd.cut([1, 5, 9], 2),
    }
    return pd.DataFrame(columns).set_index(days.rename("when"))


@on("container", "gvisor", "microvm")
def test_a_frame_keeps_its_types_and_index(sandbox, pd, frame):
    frame.attrs["unit"] = "kg"
    found = sandbox.run_program("df.copy()", {"df": frame}, timeout=60).value
    pd.testing.assert_frame_equal(found, frame, check_exact=True)
    assert found.attrs == frame.attrs


@on("container")
def test_results_are_those_of_the_host(sandbox, np, pd, frame):
    scope = {"df": frame, "np": np, "pd": pd}
    for text in [
        "df.groupby(['text', 'int']).float.agg(['sum', 'max'])",
        "df.pivot_table('int', 'text', 'flag', ['sum'])",
        "df.int.describe()", "df.dtypes", "df.iloc[0]", "df.iloc[:0]", "df[[]]", "df.columns",
        "df[['int', 'int']].T", "df.text.unique()", "df.category.value_counts()", "df.int.mean()",
        "df.int.max()", "df.zoned.max()", "df.span.max()", "df.month.iloc[0]", "[pd.NA, pd.NaT]",
        "df.masked.dtype", "np.arange(6.0).reshape(2, 3).T", "np.array(['é', 'ab'])", "np.array(1)",
        "np.array([[None, (1,)]], object)", "np.str_('')", "np.bool_(1)", "np.float32(0.1)",
        "np.datetime64('2020-01')", "np.empty((0, 3))", "{np.int64(1): pd.Timestamp(0)}",
    ]:  # fmt: skip
        expected = eval(text, dict(scope))  # execlint: ignore[XEC101] the control
        found = sandbox.run_in_scope(text, scope, timeout=60)
        assert (type(found), repr(found)) == (type(expected), repr(expected)), text


@on("container", "wasm")
def test_other_classes_of_the_standard_library(sandbox):
    values = [Fraction(1, 3), UUID(int=1), range(1, 9, 2), bytearray(b"a"), ...]
    if sandbox.__name__.startswith("container"):  # WebAssembly has no table of time zones
        values.append(
            datetime.datetime(2020, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Oslo"))
        )
    assert repr(sandbox.run_program("list(values)", {"values": values}).value) == repr(values)


@on("container")
def test_changes_in_place_reach_frames_and_arrays(sandbox, np, pd):
    frame, array, series = pd.DataFrame({"a": [1, None]}), np.zeros(2), pd.Series([1, 2], name="n")
    scope = {"df": frame, "array": array, "series": series}
    program = "df.dropna(inplace=True); df['b'] = 'x'; array += 1; series[5] = 3"
    sandbox.run_in_scope(program, scope, timeout=60)
    assert frame.to_dict("list") == {"a": [1.0], "b": ["x"]}
    assert (array.tolist(), series.to_dict(), series.name) == ([1, 1], {0: 1, 1: 2, 5: 3}, "n")
    frame.loc[0, "a"] = 7
    assert sandbox.run_in_scope("df.a.sum()", scope) == 7


@on("container")
def test_100_000_rows_fit_the_defaults(sandbox, np, pd):
    frame = pd.DataFrame(np.random.default_rng(0).random((100_000, 20)))
    frame = frame.assign(**{name: [f"{name} {n}" for n in range(100_000)] for name in "abcde"})
    scope = {"df": frame}
    sandbox.run_in_scope("result = df.iloc[::-1]", scope, timeout=120)
    pd.testing.assert_frame_equal(scope["result"], frame.iloc[::-1])


@on("container")
def test_figures_come_out_as_images(sandbox):
    require_package("matplotlib")
    pyplot = pytest.importorskip("matplotlib.pyplot")
    program = "fig, ax = plt.subplots(figsize=(2, 1), facecolor='red')\nax.plot([1, 2])"
    (figure,) = sandbox.run_program(program, {"plt": pyplot}, timeout=60).figures
    pixels = pyplot.imread(io.BytesIO(figure.png))
    assert (pixels.shape, list(pixels[0, 0])) == ((100, 200, 4), [1, 0, 0, 1])
    assert pyplot.get_fignums() == []

    scope, saved = {"plt": pyplot}, io.BytesIO()
    sandbox.run_in_scope(program, scope, timeout=60)
    assert [name for name in scope if isinstance(scope[name], pyplot.Figure)] == ["fig"]
    pyplot.savefig(saved)
    pyplot.close()
    assert list(pyplot.imread(io.BytesIO(saved.getvalue()))[1, 1]) == [1, 0, 0, 1]
    sandbox.run_in_scope("fig.set_facecolor('blue')", scope)
    assert scope["fig"].pixels[:4] == b"\0\0\xff\xff"
    with pytest.raises(sandbox.SandboxError, match="only as PNG"):
        scope["fig"].savefig(saved, format="svg")


@on("wasm", "monty")
def test_an_engine_without_pandas_says_so(sandbox, frame):
    with pytest.raises(sandbox.SandboxError, match=r"remedy: `df` \(DataFrame\) cannot enter"):
        sandbox.run_in_scope("len(df)", {"df": frame})
