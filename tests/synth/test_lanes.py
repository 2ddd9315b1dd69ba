import numba
import numpy as np

from synth._lanes import LANES, STRIP, TILE, at_least, at_most, load, scatter, store


def test_lanes_compute_as_numpy_does():
    @numba.njit
    def compute(rows):
        a, b = load(rows, 0, (0, STRIP)), load(rows, 1, (0, STRIP))
        store(rows, 2, (0, STRIP), at_most(at_least((2 - a) * b + abs(a) / (b + 0.5), -1), a))

    rows = np.random.default_rng(0).normal(size=(3, LANES)).astype(np.float32)
    a, b, _ = rows
    compute(rows)
    expected = np.minimum(np.maximum((2 - a) * b + abs(a) / (b + 0.5), -1), a)
    assert np.allclose(rows[2], expected, atol=1e-6)


def test_scatter_writes_one_tile_and_nothing_else():
    rows = np.arange(1, 20 * LANES + 1, dtype=np.float32).reshape(20, LANES)
    out, expected = np.zeros((2, LANES, 20), np.float32)
    starts = 20 * np.arange(LANES)
    numba.njit(lambda rows, out, starts: scatter(rows, 3, TILE, out, starts))(rows, out, starts)
    expected[TILE : 2 * TILE, 3 : 3 + TILE] = rows.T[TILE : 2 * TILE, 3 : 3 + TILE]
    assert np.array_equal(out, expected)
