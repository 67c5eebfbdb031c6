"""Random tables and steps give the same rows in facetd as in Superset's own operators."""

import itertools
import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support import BUILD
from support.superset import program

CASES = 300
DAY = 86_400_000
SHIFTED = "m__1 year ago"


def step(operation, **options):
    return {"operation": operation, "options": options}


def pivoted_steps(rng):
    series = rng.choice([[], [], ["s"], ["s", "t"]])
    metrics = rng.choice([["m"], [SHIFTED, "m"]])
    in_place = {name: name for name in metrics}
    window = rng.randint(1, 5)
    optional = [
        rng.choice([step("cum", operator="sum", columns=in_place),
                    step("rolling", rolling_type=rng.choice(["sum", "mean", "std"]), window=window,
                         min_periods=rng.randint(0, window), columns=in_place)]),
        len(metrics) > 1 and step(
            "compare", source_columns=["m"], compare_columns=[SHIFTED],
            compare_type=rng.choice(["difference", "percentage", "ratio"]),
            drop_original_columns=rng.random() < 0.7),
        step("resample", rule=rng.choice(["1H", "1D", "7D", "1MS", "1M", "1AS", "1A"]),
             fill_value=rng.choice([None, 0]), method=rng.choice(
                 ["asfreq", "mean", "median", "sum", "ffill", "bfill", "linear"])),
        step("rename", level=0, inplace=True,
             columns={SHIFTED: "1 year ago"} if len(metrics) > 1 else {"m": None}),
        step("contribution", orientation=rng.choice(["row", "column"]),
             time_shifts=rng.choice([[], ["1 year ago"]])),
        step("sort", ascending=rng.random() < 0.5,
             **({"is_sort_index": True} if series else {"by": "m"})),
    ]
    pivot = step("pivot", index=["x"], columns=series, drop_missing_columns=rng.random() < 0.3,
                 aggregates={name: {"operator": "mean"} for name in metrics})
    return series, [pivot, *(one for one in optional if one and rng.random() < 0.3),
                    step("flatten")]


def flat_steps(rng):
    groups = rng.choice([[], ["s"], ["t", "s"]])
    return ["s", "t"], [rng.choice([
        step("rank", metric="m", group_by=rng.choice([None, "s"])),
        step("contribution", columns=["m", SHIFTED], rename_columns=["%m", "%n"]),
        step("histogram", column="m", groupby=groups, bins=rng.randint(1, 7),
             cumulative=rng.random() < 0.5, normalize=rng.random() < 0.5),
        step("boxplot", groupby=groups, metrics=["m", SHIFTED], percentiles=[9, 91],
             whisker_type=rng.choice(["tukey", "percentile", "min/max"]))])]


def random_case(rng):
    series, steps = rng.choice([pivoted_steps, pivoted_steps, flat_steps])(rng)
    nulls, digits = rng.choice([0, 0, 0.2]), rng.choice([None, 2])

    def number():
        return None if rng.random() < nulls else round(rng.gauss(1, 2) ** 3, digits)

    # The times lie around the start of 2020.
    gap = rng.choice([DAY // 4, DAY] + ([] if "1H" in str(steps) else [9 * DAY]))
    times = [18262 * DAY + gap * count for count in range(-4, 5)] + rng.choice([[], [None]])
    keys = list(itertools.product(
        times, *(rng.choice([["a, b", "É", None]] * 3 + [[True, False, None]]) for _ in series)))
    return {"steps": steps, "names": ["x", *series, "m", SHIFTED], "times": ["x"],
            "decimals": ["m"] if rng.random() < 0.3 else [],
            "rows": [[*key, number(), number()]
                     for key in rng.sample(keys, rng.randint(2, min(40, len(keys))))]}


def answers(command, cases):
    output = subprocess.run(command, input="".join(json.dumps(case) + "\n" for case in cases),
                            stdout=subprocess.PIPE, text=True, check=True,
                            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}).stdout
    return [json.loads(line) for line in output.splitlines()[-len(cases):]]


def is_same(ours, theirs):
    """The last digits depend on the order in which numpy adds, and on Python's decimals."""
    return isinstance(theirs, list) and [list(row) for row in ours] == [
        list(row) for row in theirs] and all(
            row[name] == pytest.approx(value, rel=1e-12)
            for row, other in zip(ours, theirs) for name, value in other.items())


@pytest.mark.only_in_full
def test_facetd_gives_the_rows_of_supersets_operators():
    rng = random.Random(1)
    cases = [random_case(rng) for _ in range(CASES)]
    done = [(case, rows) for case, rows
            in zip(cases, answers([BUILD / "t/interop/post-process"], cases), strict=True)
            if isinstance(rows, list)]
    expected = answers([program("python"), Path(__file__).with_name("superset_operators.py")],
                       [case for case, _ in done])
    assert [(case, ours, theirs) for (case, ours), theirs in zip(done, expected, strict=True)
            if not is_same(ours, theirs)] == []
    counts = Counter(one["operation"] for case, _ in done for one in case["steps"])
    assert len(counts) == 12 and min(counts.values()) >= 5 and len(done) > 0.7 * CASES
