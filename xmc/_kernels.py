"""The inner loops of clustering. They check nothing, and write into arrays that they are given.

Events come as `columns`, shape (d, n), so that the innermost loops run along the events. The
loops are plain on purpose: array expressions would take numba several times as long to compile.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

TAILS = 10  # Student's degrees of freedom: a stray event must not stretch a patch.
BLOCK = 256  # Events at a time, so that the work stays in the processor's nearest cache.
_FLOOR = 1e-4  # The least variance, in squared spreads of a column.
_TINY = 1e-30  # Arithmetic on numbers near underflow is slow.
_NEGLIGIBLE = 1e-3  # An event with less weight in a patch is left out of its shape.


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile `function` when it is first called, and keep the result for later runs."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    options["fastmath"] = {"reassoc", "contract", "nsz"}  # These let sums run in parallel lanes.
    options["_nrt"] = False  # Nothing is allocated, so no references need counting.
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # The install and the home folder are both read-only.
        return numba.njit(function, **options)


@kernel
def seed_centres(
    columns: np.ndarray, draws: np.ndarray, centres: np.ndarray, work: np.ndarray
) -> int:
    """k-means++, with one uniform draw for each centre. Returns how many were found."""
    d, n = columns.shape
    gaps, squares, chosen = work[0], work[1], int(draws[0] * n)
    for k in range(len(centres)):
        for i in range(n):
            squares[i] = 0.0
        for j in range(d):
            centres[k, j] = middle = columns[j, chosen]
            for i in range(n):
                squares[i] += (columns[j, i] - middle) * (columns[j, i] - middle)
        total = 0.0
        for i in range(n):
            gaps[i] = squares[i] if k == 0 or squares[i] < gaps[i] else gaps[i]
            total += gaps[i]
        if total == 0 or k == len(centres) - 1:
            return k + 1
        total, chosen = total * draws[k + 1], 0
        while chosen < n - 1 and total >= gaps[chosen]:
            total -= gaps[chosen]
            chosen += 1
    return 0


@kernel
def move_centres(
    columns: np.ndarray, centres: np.ndarray, n_steps: int, cells: np.ndarray, work: np.ndarray
) -> None:
    """Lloyd's algorithm. It writes each event's cell. `work` has shape (2, n + n_centres)."""
    d, n = columns.shape
    least, squares = work[0], work[1]
    for i in range(n):
        squares[i] = 0.0
    for step in range(n_steps):
        for start in range(0, n, 4 * BLOCK):
            own = cells[start : start + 4 * BLOCK]
            for k in range(len(centres)):
                for j in range(0, d, 2):  # Two columns to a pass. An odd last one is its own pair.
                    mate, paired = min(j + 1, d - 1), 1.0 if j + 1 < d else 0.0
                    carried = 1.0 if j else 0.0
                    xs, ys = columns[j, start:], columns[mate, start:]
                    x, y = centres[k, j], centres[k, mate]
                    if j + 2 < d:
                        for i in range(len(own)):
                            dx, dy = xs[i] - x, ys[i] - y
                            squares[i] = carried * squares[i] + dx * dx + dy * dy
                        continue
                    for i in range(len(own)):
                        dx, dy = xs[i] - x, ys[i] - y
                        square = carried * squares[i] + dx * dx + paired * dy * dy
                        nearer = (k == 0) | (square < least[i])
                        own[i] = k if nearer else own[i]
                        least[i] = square if nearer else least[i]
        if step < n_steps - 1:
            sizes = least
            for k in range(len(centres)):
                sizes[k] = 0.0
            for i in range(n):
                k = cells[i]
                for j in range(d):
                    centres[k, j] = columns[j, i] + (centres[k, j] if sizes[k] else 0.0)
                sizes[k] += 1
            for k in range(len(centres)):
                for j in range(d):
                    centres[k, j] /= sizes[k] if sizes[k] else 1.0


@kernel
def cholesky(matrix: np.ndarray, d: int) -> None:
    """Turn the lower triangle of the first `d` rows of `matrix` into its Cholesky factor."""
    for a in range(d):
        for b in range(a + 1):
            rest = matrix[a, b]
            for c in range(b):
                rest -= matrix[a, c] * matrix[b, c]
            matrix[a, b] = np.sqrt(rest) if a == b else rest / matrix[b, b]


@kernel
def share_out(
    columns: np.ndarray,
    favour: np.ndarray,
    share: np.ndarray,
    centre: np.ndarray,
    scatter: np.ndarray,
    rows: np.ndarray,
    pulling: bool,
    out: np.ndarray,
    sizes: np.ndarray,
    totals: np.ndarray,
    roots: np.ndarray,
    work: np.ndarray,
) -> None:
    """Share each event out among Student patches.

    The shares of patch k are summed in `out[rows[k]]`, where `rows` rises from 0 without gaps. If
    `pulling`, each patch has a row of its own, which gets its shares times the events' pull on it,
    and `sizes` gets the sums of the shares. `favour`, unless it is empty, multiplies the densities,
    and has shape (n_patches, n). An event's density is totals[0] ** ((TAILS + d) / 2) × totals[1],
    up to a constant.

    The second half of `sizes` is room to work in. With d rounded up to a multiple of 4 as D,
    `roots` is zeros of shape (n_patches, D + 1, D), and `work` has shape
    (2 D + 2 n_patches + 5, BLOCK).
    """
    (d, n), count, padded = columns.shape, len(share), roots.shape[2]
    power = TAILS + d
    for k in range(count):
        for a in range(d):
            roots[k, padded, a] = centre[k, a]
            for b in range(a + 1):
                roots[k, a, b] = scatter[k, a, b]
        cholesky(roots[k], d)
        height = np.log(share[k])
        for a in range(d):
            height -= np.log(roots[k, a, a])
            roots[k, a, a] = 1 / roots[k, a, a]
        sizes[k], sizes[count + k] = 0.0, np.exp(2 * height / power)
    block, white, rest = work, work[padded:], work[2 * padded :]
    pull, shares, squares = rest[5:], rest[5 + count :], rest[4]
    for start in range(0, n, BLOCK):
        peak, total = totals[0, start : start + BLOCK], totals[1, start : start + BLOCK]
        size = len(peak)
        for a in range(padded):  # The padding has no weight, so any column will do for it.
            column = columns[a if a < d else 0, start:]
            for i in range(size):
                block[a, i] = column[i]
        for i in range(size):
            peak[i] = total[i] = 0.0
        for k in range(count):
            pulls, height = pull[k], sizes[count + k]
            for i in range(size):
                pulls[i] = TAILS
            _add_squares(block, size, roots[k], white, rest, pulls)
            for i in range(size):
                pulls[i] = power / pulls[i]
                peak[i] = height * pulls[i] if height * pulls[i] > peak[i] else peak[i]
        for i in range(size):
            squares[i] = 1 / peak[i]
        # The density is a half-whole power of the pull, so it needs no logarithm.
        for k in range(count):
            pulls, own, height = pull[k], shares[k], sizes[count + k]
            bits, base = power // 2, rest[0]
            for i in range(size):
                first = height * pulls[i] * squares[i]
                low, base[i] = _three_bits(first, bits)
                own[i] = low * np.sqrt(first) if power % 2 else low
            while bits := bits >> 3:
                for i in range(size):
                    low, base[i] = _three_bits(base[i], bits)
                    own[i] *= low
            if favour.size:
                factors = favour[k, start:]
                for i in range(size):
                    own[i] *= factors[i]
            for i in range(size):
                total[i] += own[i]
        for i in range(size):
            squares[i] = 1 / total[i]
        for k in range(count):
            pulls, own, sums, mass = pull[k], shares[k], out[rows[k], start:], 0.0
            if pulling:
                for i in range(size):
                    sums[i] = own[i] * squares[i] * pulls[i]
                    mass += own[i] * squares[i]
            elif k == 0 or rows[k] != rows[k - 1]:
                for i in range(size):
                    sums[i] = own[i] * squares[i]
            else:
                for i in range(size):
                    sums[i] += own[i] * squares[i]
            sizes[k] += mass


@kernel
def _three_bits(x: float, bits: int) -> tuple[float, float]:
    """x to the power of the lowest three `bits`, and to the power of 8."""
    second = x * x + _TINY
    fourth = second * second + _TINY
    low = (x if bits & 1 else 1.0) * (second if bits & 2 else 1.0)
    return low * (fourth if bits & 4 else 1.0), fourth * fourth + _TINY


@kernel
def _add_squares(
    block: np.ndarray,
    size: int,
    root: np.ndarray,
    white: np.ndarray,
    rest: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add the squared Mahalanobis distances of `size` events, four columns to a pass.

    `root` is a Cholesky factor with its diagonal inverted, and then a row for the centre.
    """
    padded = root.shape[1]
    for a in range(0, padded, 4):
        x = block[a:]
        for j in range(4 if a else 0):
            left, given = rest[j], x[j]
            for i in range(size):
                left[i] = given[i]
            for b in range(0, a, 4):
                w, slopes = white[b:], root[a + j, b:]
                s0, s1, s2, s3 = slopes[0], slopes[1], slopes[2], slopes[3]
                for i in range(size):
                    left[i] -= s0 * w[0, i] + s1 * w[1, i] + s2 * w[2, i] + s3 * w[3, i]
        x, w = rest if a else x, white[a:]
        r0, r1, r2, r3 = root[a, a:], root[a + 1, a:], root[a + 2, a:], root[a + 3, a:]
        c0, c1, c2, c3 = (
            root[padded, a],
            root[padded, a + 1],
            root[padded, a + 2],
            root[padded, a + 3],
        )
        r00, r10, r11, r20, r21, r22 = r0[0], r1[0], r1[1], r2[0], r2[1], r2[2]
        r30, r31, r32, r33 = r3[0], r3[1], r3[2], r3[3]
        for i in range(size):
            w0 = (x[0, i] - c0) * r00
            w1 = (x[1, i] - c1 - r10 * w0) * r11
            w2 = (x[2, i] - c2 - r20 * w0 - r21 * w1) * r22
            w3 = (x[3, i] - c3 - r30 * w0 - r31 * w1 - r32 * w2) * r33
            squares[i] += w0 * w0 + w1 * w1 + w2 * w2 + w3 * w3
            w[0, i], w[1, i], w[2, i], w[3, i] = w0, w1, w2, w3


@kernel
def greatest(rows: np.ndarray, best: np.ndarray, which: np.ndarray) -> None:
    """`rows.argmax(axis=0)`, which NumPy would begin with a transposed copy."""
    for k in range(len(rows)):
        for i in range(len(best)):
            higher = (k == 0) | (rows[k, i] > best[i])
            which[i] = k if higher else which[i]
            best[i] = rows[k, i] if higher else best[i]


@kernel
def shape_patches(
    columns: np.ndarray,
    pulls: np.ndarray,
    sizes: np.ndarray,
    category: np.ndarray,
    share: np.ndarray,
    centre: np.ndarray,
    scatter: np.ndarray,
    near: np.ndarray,
    work: np.ndarray,
) -> None:
    """The `share`, `centre` and `scatter` of each patch, which leans on the pooled shape.

    `near` has shape (n + 1,), and `work` (d + 1, n).
    """
    d, n = columns.shape
    weights = work[d]
    for k in range(len(pulls)):
        m, mass = 0, 1e-300
        for i in range(n):
            near[m] = i
            m += pulls[k, i] > _NEGLIGIBLE
        for i in range(m):
            weights[i] = pulls[k, near[i]]
            mass += weights[i]
        for a in range(d):
            offsets, total = work[a], 0.0
            for i in range(m):
                offsets[i] = columns[a, near[i]]
                total += weights[i] * offsets[i]
            centre[k, a] = middle = total / mass
            for i in range(m):
                offsets[i] -= middle
            for b in range(a + 1):
                others, total = work[b], 0.0
                for i in range(m):
                    total += weights[i] * offsets[i] * others[i]
                scatter[k, a, b] = total
    n_events, priors = 0.0, share  # The shares are written last.
    for k in range(len(pulls)):
        n_events += sizes[k]
        siblings = 0
        for other in range(len(pulls)):
            siblings += category[other] == category[k]
        # The pooled shape counts as this many events, so that no category sprawls over others.
        # The patches of a winding category all point different ways, and keep their own shape.
        priors[k] = 1 + d + d * d / 4 + (min(n / 45, 20.0) if siblings <= 4 else 0.0)
    for a in range(d):
        for b in range(a + 1):
            pooled = 0.0
            for k in range(len(pulls)):
                pooled += scatter[k, a, b]
            pooled *= (1.0 if a == b else 0.7) / n_events  # Its slant is trusted less.
            for k in range(len(pulls)):
                own = (scatter[k, a, b] + priors[k] * pooled) / (sizes[k] + priors[k])
                scatter[k, a, b] = scatter[k, b, a] = own + _FLOOR * (a == b)
    for k in range(len(pulls)):
        share[k] = sizes[k] / n_events


@kernel
def compare_regions(
    regions: np.ndarray,
    known: np.ndarray,
    projections: np.ndarray,
    events: np.ndarray,
    chance: float,
    least_share: float,
    totals: np.ndarray,
    means: np.ndarray,
    chi2: np.ndarray,
) -> None:
    """Bring `chi2` up to date for the regions whose cells have changed since they were `known`.

    `means` gets each region's projection. `totals`, shape (3, n_cells), gets its events, its
    cells, and whether it changed. A χ² that forbids a merge is infinite.
    """
    size, d = projections.shape
    mass, n_cells, changed = totals[0], totals[1], totals[2]
    for cell in range(size):
        changed[cell] = 0.0
    for cell in range(size):
        for region in (regions[cell], known[cell]):
            if regions[cell] != known[cell] and region >= 0:
                changed[region], mass[region], n_cells[region] = 1.0, 0.0, 0.0
                for j in range(d):
                    means[region, j] = 0.0
    for cell in range(size):
        known[cell] = region = regions[cell]
        if region >= 0 and changed[region]:
            mass[region] += events[cell]
            n_cells[region] += 1
            step = events[cell] / (mass[region] + 1e-300)
            for j in range(d):
                means[region, j] += step * (projections[cell, j] - means[region, j])
    for a in range(size):
        for b in range(size if changed[a] else 0):
            chi2[a, b] = chi2[b, a] = np.inf
            if a != b and mass[a] and mass[b]:
                gap, together = 0.0, mass[a] + mass[b]
                for j in range(d):
                    gap += (means[a, j] - means[b, j]) * (means[a, j] - means[b, j])
                gap *= mass[a] * mass[b] / together
                if gap <= chance + n_cells[a] + n_cells[b] or gap <= least_share * together:
                    chi2[a, b] = chi2[b, a] = gap
