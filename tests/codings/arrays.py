"""Arrays that between them take every step of the numeric coding.

Each is made from a `RandomState` and a length, by arithmetic that is the same on every machine.
"""

import numpy as np


def _walk(random, count, step=9):
    return random.randint(-step, step + 1, count, np.int64).cumsum()


def _prices(random, count):
    prices = (5000 + _walk(random, count)) / 100
    prices[count // 3 :][: count // 10] = np.nan
    prices[[5 % count, 9 % count]] = -0.0, 0.1 + 0.2
    return prices


def _times(random, count):
    """Every five minutes, with a few gaps and one odd reading."""
    times = (1_700_000_000 + 300 * (1 + (random.rand(count) < 0.01)).cumsum()) * 10**9
    times[count // 2] += 1
    return times.astype("<M8[ns]")


def _ids(random, count):
    return random.choice(random.randint(0, 2**32, 300, np.uint32), count).astype(">u4")


def _records(random, count):
    records = np.zeros(count, [("open", "<f4"), ("close", "<f4"), ("tag", "S3"), ("n", "<i2")])
    cents = 50_000 + _walk(random, count, 300)
    records["open"], records["close"] = cents / 100, (cents + random.randint(0, 4, count)) / 100
    records["tag"], records["n"] = (
        random.choice([b"buy", b"ask"], count),
        random.randint(0, 9, count),
    )
    return records


def _sea(random, count):
    """A grid with a continent in it."""
    grid = (_walk(random, 50, 99) + _walk(random, count // 50, 99)[:, None]).astype("<i2")
    grid += random.randint(0, 3, grid.shape).astype("<i2")
    grid[10:40, 20:35] = -32767
    return grid


def _bursts(random, count):
    scales = random.choice([12, 200, 3000], count // 100 + 1).repeat(100)[:count]
    return ((random.rand(count) - 0.5) * scales).astype("<i4")


def _echoes(random, count):
    values = random.randint(0, 2**62, count, np.int64) % 1000
    for start in range(200, count - 100, 110):
        values[start : start + 100] = values[random.randint(start - 100) :][:100]
    return values


def _readings(random, count):
    """Floats of both signs, which are mostly missing."""
    return np.where(random.rand(count) < 0.7, np.nan, random.rand(count) - 0.5).astype("<f4")


def _swell(random, count):
    """Noise that grows, in a column long enough to have its low bits set aside."""
    noise = random.randint(-(2**20), 2**20, (3, 2 * count), np.int64).sum(0)
    return ((noise * np.arange(9, 2 * count + 9)) >> 16).astype("<i4")


ARRAYS = {
    "prices": _prices,
    "times": _times,
    "ids": _ids,
    "records": _records,
    "sea": _sea,
    "bursts": _bursts,
    "echoes": _echoes,
    "readings": _readings,
    "seconds": lambda random, count: random.randint(0, 99, count, np.int64).cumsum() * 10**9,
    "knots": lambda random, count: random.randint(0, 10**5, count) * (1852 / 3600),
    "hours": lambda random, count: random.randint(0, 10**6, count) / 3600,
    "widened": lambda random, count: (_walk(random, count, 999) / 10).astype("<f4").astype("<f8"),
    "swell": _swell,
    "weights": lambda random, count: ((random.rand(count) - 0.5) / 9).astype("<f4"),
}
