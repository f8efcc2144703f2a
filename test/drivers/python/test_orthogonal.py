import flag_linalg as fl
import numpy as np
import pytest
import scipy.linalg as sl
from matrices import adjoint, assert_close, assert_orthonormal, each, random, well_conditioned

shapes = pytest.mark.parametrize("shape", [(1, 1), (37, 9), (9, 37)])


@shapes
def test_qr_is_numpys(place, dtype, batch, shape):
    a = well_conditioned(batch + shape, dtype)
    for mode in "reduced", "complete", "raw":
        for ours, theirs in zip(place.call(fl.qr, a, mode), np.linalg.qr(a, mode), strict=True):
            assert_close(ours, theirs)
    assert_close(place.call(fl.qr, a, "r"), np.linalg.qr(a, "r"))


@shapes
def test_pivoted_qr_is_scipys(place, dtype, batch, shape):
    a = random(batch + shape, dtype)
    for mode in "economic", "full":
        q, r, order = place.call(fl.qr, a, mode, pivoting=True)
        np.testing.assert_array_equal(order, each(lambda x: sl.qr(x, pivoting=True)[2], a))
        assert_close(q @ np.triu(r), np.take_along_axis(a, order[..., None, :], -1))
        assert_orthonormal(q)
    assert_close(place.call(fl.qr, a, "r", pivoting=True)[0], r[..., : min(shape), :])


@pytest.mark.parametrize("uplo", "LU")
def test_eigh_reads_one_triangle(place, dtype, batch, uplo):
    a = random((*batch, 37, 37), dtype)
    values, vectors = np.linalg.eigh(a, uplo)
    w, v = place.call(fl.eigh, a, uplo)
    assert_close(w, values)
    assert_close(
        v * w[..., None, :] @ adjoint(v), vectors * values[..., None, :] @ adjoint(vectors)
    )
    assert_orthonormal(v)
    assert_close(place.call(fl.eigvalsh, a, uplo), values)


@shapes
def test_svd(place, dtype, batch, shape):
    a, k = random(batch + shape, dtype), min(shape)
    for full in True, False:
        u, s, vh = results = place.call(fl.svd, a, full)
        assert [x.shape for x in results] == [x.shape for x in np.linalg.svd(a, full)]
        assert_close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
        assert_orthonormal(u)
        assert_orthonormal(adjoint(vh))
    assert_close(place.call(fl.svd, a, compute_uv=False), np.linalg.svdvals(a))


def test_rank_and_pseudo_inverse(place, dtype, batch):
    a = well_conditioned((*batch, 9, 3), dtype) @ well_conditioned((*batch, 3, 6), dtype)
    assert_close(place.call(fl.pinv, a), np.linalg.pinv(a, 1e-4))
    np.testing.assert_array_equal(place.call(fl.matrix_rank, a), np.full(batch, 3))
    a = well_conditioned((*batch, 3, 5), dtype)
    assert_close(place.call(fl.pinv, a, rtol=0.6), np.linalg.pinv(a, 0.6))
    np.testing.assert_array_equal(place.call(fl.matrix_rank, a, rtol=0.6), np.full(batch, 2))


@shapes
@pytest.mark.parametrize("results", [4, 3], ids=["by svd", "by qr"])
def test_lstsq_is_numpys(place, dtype, batch, shape, results):
    a, b = well_conditioned(batch + shape, dtype), random((*batch, shape[0], 2), dtype)
    for k, ours in enumerate(place.call(fl.lstsq, a, b, singular_values=results == 4)[:results]):
        theirs = each(lambda x, y, k=k: np.linalg.lstsq(x, y)[k], a, b)
        (np.testing.assert_array_equal if k == 2 else assert_close)(ours, theirs)


def test_members_of_different_ranks(place):
    a = np.array([np.diag(np.arange(3) < rank) for rank in (2, 0, 3)])
    assert place.call(fl.matrix_rank, a).tolist() == [2, 0, 3]
    assert place.call(fl.lstsq, a, np.ones(3))[2].tolist() == [2, 0, 3]


def test_lstsq_without_full_rank(place, dtype):
    a = well_conditioned((9, 3), dtype) @ well_conditioned((3, 6), dtype)
    b = random((9,), dtype)
    for singular_values in True, False:
        x, residuals, rank, s = place.call(fl.lstsq, a, b, singular_values=singular_values)
        assert_close(x, np.linalg.lstsq(a, b, 1e-4)[0])
        assert (residuals.shape, rank, s is not None) == ((0,), 3, singular_values)


@pytest.mark.parametrize("rcond", [None, 1e-3, 1e-7, 2e-16, -1, -2, 0, 1, 2])
def test_rcond_applies_to_the_columns_as_they_are(place, rcond):
    a, b = np.diag([1, 1e-5, 3e-16, 1.5e-16, 1e-20]), np.ones(5)
    x, _, rank, s = np.linalg.lstsq(a, b, rcond)
    ours = place.call(fl.lstsq, a, b, rcond)
    np.testing.assert_allclose(ours[0], x, 1e-14)
    np.testing.assert_allclose(ours[3], s, 1e-14)
    assert ours[2] == rank
    assert fl.lstsq(a, b, rcond, singular_values=False)[2] == (5 if rcond is None else rank)


@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
def test_lstsq_drops_small_values(place, dtype, shape):
    a, b = well_conditioned(shape, dtype), random((shape[0], 3), dtype)
    a[:, 150:] /= 1000
    x, _, rank, _ = place.call(fl.lstsq, a, b, 0.01)
    assert_close(x, np.linalg.lstsq(a, b, 0.01)[0])
    assert rank == 150


def test_hermitian_reads_the_lower_triangle(place, dtype, batch):
    a = well_conditioned((*batch, 6, 6), dtype) + 5 * np.eye(6, dtype=dtype)
    s = np.linalg.svd(a, compute_uv=False, hermitian=True)
    assert_close(place.call(fl.svd, a, hermitian=True)[1], s)
    assert_close(place.call(fl.svd, a, compute_uv=False, hermitian=True), s)
    assert_close(place.call(fl.pinv, a, hermitian=True), np.linalg.pinv(a, hermitian=True))
    assert place.call(fl.matrix_rank, np.triu(np.ones((4, 4)), 1), hermitian=True) == 0


def test_rank_with_an_absolute_tolerance_and_of_a_vector(place):
    a = np.array([np.diag([8.0, 4, 2]), np.diag([3.0, 2, 1])])
    assert place.call(fl.matrix_rank, a, 2.5).tolist() == [2, 1]
    assert place.call(fl.matrix_rank, np.ones(4)) == 1
    assert place.call(fl.matrix_rank, np.zeros(4)) == 0
