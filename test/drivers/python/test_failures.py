import contextlib
import pickle

import flag_linalg as fl
import numpy as np
import pytest
from matrices import assert_close, definite

B = np.ones(5)
SINGULAR, INDEFINITE = fl.Code.SINGULAR, fl.Code.NOT_POSITIVE_DEFINITE
PIVOTS = np.arange(5)

# The arguments for a matrix whose column 4 is zero, and the failure.
AT_A_COLUMN = {
    "cholesky": (lambda a: (a,), INDEFINITE),
    "inv": (lambda a: (a,), SINGULAR),
    "lu_factor": (lambda a: (a,), SINGULAR),
    "solve": (lambda a: (a, B), SINGULAR),
    "solve_triangular": (lambda a: (a, B), SINGULAR),
    "cho_solve": (lambda a: ((a, True), B), SINGULAR),
    "lu_solve": (lambda a: ((a, PIVOTS), B), SINGULAR),
    "solve_banded": (lambda a: ((2, 2), a, B), SINGULAR),
}


def spoiled(value):
    a = definite((2, 3, 5, 5))
    a[1, 2, :, 3] = value
    return a


@pytest.mark.parametrize("name", AT_A_COLUMN)
def test_an_error_names_the_member_and_the_column(place, name):
    arguments, code = AT_A_COLUMN[name]
    with pytest.raises(
        np.linalg.LinAlgError, match=rf"^{name}: .* 4 in member \[1, 2\]$"
    ) as caught:
        place.call(getattr(fl, name), *arguments(spoiled(0)))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.member, error.column) == (code, (1, 2), 4)
    with pytest.raises(fl.LinAlgError, match=r"at column 4$") as caught:
        place.call(getattr(fl, name), *arguments(spoiled(0)[1, 2]))
    assert (caught.value.member, caught.value.column) == (None, 4)
    with pytest.raises(fl.LinAlgError, match=r"member \[1, 2\]"):  # and not "failed before"
        place.call(getattr(fl, name), *arguments(spoiled(0)))


@pytest.mark.parametrize("name", AT_A_COLUMN)
def test_a_status_takes_the_place_of_the_error(place, name):
    (arguments, code), function, status = AT_A_COLUMN[name], getattr(fl, name), fl.Status()
    a = spoiled(0)
    results = place.call(function, *arguments(a), status=status)
    np.testing.assert_array_equal(place.get(status.code), [[0, 0, 0], [0, 0, code]])
    np.testing.assert_array_equal(place.get(status.column), [[0, 0, 0], [0, 0, 4]])
    sound = place.call(function, *arguments(a[0]))  # which must not inherit that failure
    if name == "lu_factor":
        results, sound = results[0], sound[0]
    assert_close(results[0], sound)
    place.call(function, *arguments(a[1, 2]), status=status)
    assert (place.get(status.code), place.get(status.column)) == (code, 4)


@pytest.mark.parametrize("name", AT_A_COLUMN)
def test_a_failure_may_be_ignored(place, name):
    arguments, function = AT_A_COLUMN[name][0], getattr(fl, name)
    results = place.call(function, *arguments(spoiled(0)), status=False)
    sound = place.call(function, *arguments(spoiled(0)[0]))
    if name == "lu_factor":
        results, sound = results[0], sound[0]
    assert_close(results[0], sound)


def test_a_shared_matrix_fails_every_member(place):
    status = fl.Status()
    place.call(fl.cho_solve, (spoiled(0)[1, 2], True), np.ones((3, 5, 1)), status=status)
    np.testing.assert_array_equal(place.get(status.code), [SINGULAR] * 3)


@pytest.mark.parametrize("function", [fl.eigh, fl.eigvalsh, fl.svd, fl.svdvals, fl.pinv, fl.inv])
def test_nan(place, function):
    with pytest.raises(fl.LinAlgError, match=r"member \[1, 2\]"):
        place.call(function, spoiled(np.nan))
    status = fl.Status()
    place.call(function, spoiled(np.nan), status=status)
    np.testing.assert_array_equal(place.get(status.code) != 0, [[0, 0, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    "function", [fl.matrix_rank, lambda a: fl.lstsq(a, a), lambda a: fl.qr(a, pivoting=True)]
)
def test_nan_in_a_call_that_waits(place, function):
    with pytest.raises(fl.LinAlgError, match=r"member \[1, 2\]"):
        place.call(function, spoiled(np.nan))
    with pytest.raises(fl.LinAlgError):
        place.call(function, spoiled(np.nan)[1, 2])


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_triangular_system_must_be_finite(place, value):
    for row, column in (0, 3), (3, 3):
        a, status = definite((2, 5, 5)), fl.Status()
        a[1, row, column] = value
        with pytest.raises(fl.LinAlgError, match=r"member \[1\]"):
            place.call(fl.solve_triangular, a, B)
        place.call(fl.solve_triangular, a, B, status=status)
        assert place.get(status.code).tolist() == [0, SINGULAR]
    for function in fl.solve_triangular, fl.lstsq:
        with pytest.raises(fl.LinAlgError, match="not finite"):
            place.call(function, a[0], B * value)


@pytest.mark.parametrize("n", [5, 300])
def test_an_ignored_failure_leaves_no_trace(place, n):
    a = definite((n, n))
    for name in "cholesky", "inv", "eigvalsh", "pinv":
        place.call(getattr(fl, name), a * np.nan, status=False)
        assert place.call(fl.det, 0 * a) == 0
        assert_close(place.call(getattr(fl, name), a, status=False), getattr(np.linalg, name)(a))


def test_a_pivot_out_of_range(place, batch):
    a, status = definite((*batch, 5, 5)), fl.Status()
    for piv in PIVOTS + 1, PIVOTS + 2**32, (PIVOTS + 2**32).astype("u8"):
        with pytest.raises(fl.LinAlgError, match="out of range"):
            place.call(fl.lu_solve, (a, piv), B)
    with contextlib.suppress(fl.LinAlgError):  # which only the CPU can raise at once
        place.call(fl.lu_solve, (a, PIVOTS + 1), B, status=status)
        assert place.get(status.code).all()


A = np.eye(5)


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda: fl.inv(B), fl.LinAlgError, "two dimensions"),
        (lambda: fl.inv(A[:4]), fl.LinAlgError, "4 x 5, not square"),
        (lambda: fl.inv(A.astype("f2")), TypeError, "float16"),
        (lambda: fl.inv(A.astype(object)), TypeError, "object"),
        (lambda: fl.solve(A, B[:4]), fl.LinAlgError, "needs 5 rows"),
        (lambda: fl.solve(A, 1.0), ValueError, "needs 5 rows"),
        (lambda: fl.solve([A] * 2, [A] * 3), ValueError, "broadcast"),
        (lambda: fl.lu_solve((A, B), B), TypeError, "integers"),
        (lambda: fl.lu_solve((A, PIVOTS), B, 3), ValueError, "trans"),
        (lambda: fl.solve_banded((1, 1), A, B), ValueError, "5 rows"),
        (lambda: fl.eigh(A, "X"), ValueError, "UPLO"),
        (lambda: fl.qr(A, "raw", pivoting=True), ValueError, "mode"),
        (lambda: fl.qr(A, pivoting=True, block_size=2), TypeError, "no variant"),
        (lambda: fl.pinv(A, rtol=np.nan), ValueError, "tolerance"),
        (lambda: fl.pinv([A, A], rtol=np.ones(2)), TypeError, "one number"),
        (lambda: fl.matrix_rank(A, 1, rtol=1), ValueError, "not both"),
        (lambda: fl.svd(A[:4], hermitian=True), fl.LinAlgError, "not square"),
        (lambda: fl.inv(A, status=True), TypeError, "Status"),
        (lambda: fl.det(A, status=fl.Status()), TypeError, r"det\(\) .* 'status'"),
        (lambda: fl.inv(A, variant="blk_var1"), ValueError, "blk_var3"),
        (lambda: fl.inv(A, block_size=0), ValueError, "least is 1"),
        (lambda: fl.inv(A, strategy="imp3"), ValueError, "imp2"),
        (lambda: fl.inv([A, A], strategy="imp1"), ValueError, "one matrix"),
        (lambda: fl.inv(A, blocksize=2), TypeError, r"inv\(\) .* 'blocksize'"),
    ],
)
def test_bad_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()
