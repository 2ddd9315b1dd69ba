import numpy as np
import pytest
from scipy import stats

from xmc import _border_kernels, _kernels
from xmc.assembly import _spread
from xmc.borders import _discriminant
from xmc.categories import Events, Patches
from xmc.slices import _moved, nearest


@pytest.mark.parametrize("width", [1, 2, 4, 5, 8, 13, 40])
def test_patches_share_events_as_scipys_student_densities_do(width):
    rng = np.random.default_rng(width)
    rows, centre = rng.normal(size=(300, width)), rng.normal(size=(3, width)) / width
    roots = rng.normal(size=(3, width, 5 * width))
    scatter, share = roots @ roots.swapaxes(1, 2) / (5 * width), np.array([0.2, 0.3, 0.5])
    densities = share[:, None] * [
        stats.multivariate_t(*shape, _kernels.TAILS).pdf(rows)
        for shape in zip(centre, scatter, strict=True)
    ]
    expected = np.array([densities[0], densities[1:].sum(axis=0)]) / densities.sum(axis=0)
    patches = Patches(np.array([0, 1, 1]), share, centre, scatter, [])
    assert patches.probabilities(Events([rows]), [True]) == pytest.approx(expected.T)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7])
def test_lloyds_step_finds_the_nearest_centre(width):
    rows = np.random.default_rng(width).normal(size=(1500, width))
    assert np.array_equal(_moved(rows.T.copy(), rows[:9].copy(), 1), nearest(rows, rows[:9]))


def test_an_events_place_on_fishers_line_is_that_of_a_fit_without_it():
    x = np.random.default_rng(0).normal(size=(40, 3)) + np.arange(40)[:, None] // 25
    line = _discriminant(x.T.copy(), np.arange(40), 25)
    x, y = x - x.mean(axis=0), (np.arange(40) >= 25) - 15 / 40
    ridge = 0.3 * (x**2).sum() / 40 * np.eye(3)

    def fitted(kept):
        return np.linalg.solve(x[kept].T @ x[kept] + ridge, x[kept].T @ y[kept])

    assert line.direction == pytest.approx(fitted(slice(None)))
    assert line.position == pytest.approx([x[i] @ fitted(np.arange(40) != i) for i in range(40)])


def test_agreement_is_the_correlation_of_the_votes_of_cell_mates():
    side = np.arange(60) >= 20
    cells = np.random.default_rng(1).integers(3, size=(2, 60)) + 2 * side
    votes = [
        [
            (side[own == own[i]].sum() - side[i] + side.mean()) / sum(own == own[i])
            for i in range(60)
        ]
        for own in cells
    ]
    work = np.zeros((2, 2, 5)), np.empty((2, 60))
    found = _border_kernels.agreement(cells.astype(np.uintp), np.arange(60), 20, *work)
    assert found == pytest.approx(np.corrcoef(votes)[0, 1])


def test_votes_spread_as_the_powers_of_a_dense_matrix_do():
    rng = np.random.default_rng(2)
    others, labels = rng.integers(200, size=(200, 5)), np.r_[:40, np.full(160, -1)]
    links = np.array([np.bincount(row, minlength=200) for row in others])
    links += links.T
    step = np.eye(200) + links / links.sum(axis=1, keepdims=True)
    winners = np.linalg.matrix_power(step, 12)[:, :40].argmax(axis=1)
    assert np.array_equal(_spread(labels, others), np.unique(winners, return_inverse=True)[1])
