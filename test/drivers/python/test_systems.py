import flag_linalg as fl
import numpy as np
import pytest
import scipy.linalg as sl
from matrices import adjoint, assert_close, definite, each, random, well_conditioned

orders = pytest.mark.parametrize("n", [1, 37, 130])


@orders
def test_cholesky_reads_one_triangle(place, dtype, batch, n):
    a, b = definite((*batch, n, n), dtype), random((*batch, n, 2), dtype)
    unread = np.triu(np.full((n, n), np.nan, dtype), 1)
    lower = place.call(fl.cholesky, a + unread)
    upper = place.call(fl.cholesky, a + unread.T, upper=True)
    assert_close(lower, np.linalg.cholesky(a))
    assert_close(upper, adjoint(lower))
    assert_close(place.call(fl.cho_solve, (lower + unread, True), b), np.linalg.solve(a, b))
    assert_close(place.call(fl.cho_solve, (upper + unread.T, False), b), np.linalg.solve(a, b))


@orders
def test_solve_and_inverse(place, dtype, batch, n):
    a = well_conditioned((*batch, n, n), dtype)
    for b in random((n,), dtype), random((*batch, n, 2), dtype):
        assert_close(place.call(fl.solve, a, b), np.linalg.solve(a, b))
    assert_close(place.call(fl.inv, a), np.linalg.inv(a))


def test_determinants(place, dtype, batch):
    a = well_conditioned((*batch, 5, 5), dtype)
    assert_close(place.call(fl.det, a), np.linalg.det(a))
    for ours, theirs in zip(place.call(fl.slogdet, a), np.linalg.slogdet(a), strict=True):
        assert_close(ours, theirs)
    a[..., 2] = 0
    sign, logarithm = place.call(fl.slogdet, a)
    assert np.all(sign == 0) and np.all(logarithm == -np.inf)
    assert np.all(place.call(fl.det, a) == 0)


@pytest.mark.parametrize("shape", [(1, 1), (7, 7), (7, 4), (4, 7)])
def test_lu_is_scipys(place, dtype, batch, shape):
    a = random(batch + shape, dtype)
    lu, piv = place.call(fl.lu_factor, a)
    assert_close(lu, each(lambda x: sl.lu_factor(x)[0], a))
    np.testing.assert_array_equal(piv, each(lambda x: sl.lu_factor(x)[1], a))


def test_lu_solve(place, dtype, batch):
    a, b = well_conditioned((*batch, 37, 37), dtype), random((*batch, 37, 2), dtype)
    lu, piv = place.call(fl.lu_factor, a)
    for trans, op in enumerate([a, a.mT, adjoint(a)]):
        x = place.call(fl.lu_solve, (lu, piv.astype(np.int64)), b, trans)
        assert_close(x, np.linalg.solve(op, b))


def test_solve_triangular(place, dtype, batch):
    a = random((*batch, 9, 9), dtype) / 9 + 2 * np.eye(9, dtype=dtype)
    b = random((*batch, 9, 2), dtype)
    for how in [("N", False, False), ("T", True, False), ("C", False, True)]:
        expected = each(lambda x, y, how=how: sl.solve_triangular(x, y, *how), a, b)
        assert_close(place.call(fl.solve_triangular, a, b, *how), expected)


@pytest.mark.parametrize("kl, ku, n", [(1, 1, 40), (2, 3, 40), (0, 0, 5), (3, 0, 9), (4, 5, 3)])
def test_solve_banded(place, dtype, batch, kl, ku, n):
    ab, b = random((*batch, kl + ku + 1, n), dtype), random((*batch, n, 2), dtype)
    ab[..., ku, :] += 12
    expected = each(lambda x, y: sl.solve_banded((kl, ku), x, y), ab, b)
    rows = np.arange(-ku, kl + 1)[:, None] + np.arange(n)
    ab[..., (rows < 0) | (rows >= n)] = np.nan
    assert_close(place.call(fl.solve_banded, (kl, ku), ab, b), expected)


def test_the_range_of_determinants(place):
    a = np.diag([1e10, 1e10, -3e10]).astype("float32")
    np.testing.assert_allclose(place.call(fl.det, a), np.linalg.det(a), np.finfo("float32").eps)
    a = np.array([np.diag([x, -x]) for x in (1e200, 1e-200, 0, np.nan)])
    for dtype in "float64", "complex128":
        np.testing.assert_array_equal(place.call(fl.det, a.astype(dtype)), [-np.inf, 0, 0, np.nan])
