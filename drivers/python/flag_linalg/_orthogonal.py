"""QR, eigenvalues and the SVD, and what follows from them."""

from typing import Any, Literal, NamedTuple, Unpack

import numpy

from ._core import Call
from ._libraries import Array, library_of
from ._status import Reporting
from ._systems import Choice

Mode = Literal["reduced", "economic", "complete", "full", "r", "raw"]
_MODES = ("reduced", "economic", "complete", "full", "r", "raw")


class QRResult(NamedTuple):
    Q: Array
    R: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def qr(
    a: Array, /, mode: Mode = "reduced", *, pivoting: bool = False, **choice: Unpack[Choice]
) -> Any:
    """(Q, R) with a = Q R; R alone in the mode "r"; or NumPy's (h, tau) in the mode "raw".

    With pivoting P follows, where a[:, P] = Q R.
    """
    if mode not in _MODES or (pivoting and mode == "raw"):
        raise ValueError(f"qr: mode is {mode!r}, not one of {_MODES[: -1 if pivoting else None]}")
    call = Call("qr", a)
    m, n = call.m, call.n
    k = m if mode in ("complete", "full") else min(m, n)
    if mode == "raw":
        call.result((m, n))
        call.result((k,))
        reflectors, tau = call.run("qr_raw", None, choice)
        return call.library.finish(reflectors, (n, m), True), tau
    if pivoting:
        call.result((n,), "index")
    call.result((k, n))
    if mode != "r":
        call.result((m, k))
    results = call.run("qr_pivoted" if pivoting else "qr", None, choice)[::-1]
    if pivoting:
        return tuple(results)
    return results[0] if mode == "r" else QRResult(*results)


def _begin_eigh(name: str, a: Array, uplo: str) -> Call:
    if uplo not in ("L", "U", "l", "u"):
        raise ValueError(f"{name}: UPLO is {uplo!r}, not 'L' or 'U'")
    call = Call(name, a, True)
    if uplo in "Uu":
        call.settings(True)
    call.result((call.n,), "real")
    return call


def eigh(a: Array, /, UPLO: str = "L", *, status: Reporting = None) -> EighResult:
    """The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns."""
    call = _begin_eigh("eigh", a, UPLO)
    call.result((call.n, call.n))
    return EighResult(*call.run("eigh", status))


def eigvalsh(a: Array, /, UPLO: str = "L", *, status: Reporting = None) -> Array:
    """The ascending eigenvalues of a Hermitian matrix."""
    return _begin_eigh("eigvalsh", a, UPLO).run("eigh", status)[0]


def _begin_svd(name: str, a: Array, hermitian: bool) -> Call:
    call = Call(name, a, hermitian)
    if hermitian:
        call.settings(hermitian=True)
    call.result((min(call.m, call.n),), "real")
    return call


def svdvals(a: Array, /, *, status: Reporting = None) -> Array:
    """The descending singular values."""
    return _begin_svd("svdvals", a, False).run("svd", status)[0]


def svd(
    a: Array,
    /,
    full_matrices: bool = True,
    compute_uv: bool = True,
    hermitian: bool = False,
    *,
    status: Reporting = None,
) -> Any:
    """(U, S, Vh) with a = U diag(S) Vh, or S alone. `hermitian` reads the lower triangle."""
    call = _begin_svd("svd", a, hermitian)
    if not compute_uv:
        return call.run("svd", status)[0]
    m, n = call.m, call.n
    k = min(m, n)
    call.result((m, m if full_matrices else k))
    call.result((n if full_matrices else k, n), by_rows=True)
    s, u, vh = call.run("svd", status)
    return SVDResult(u, s, vh)


def pinv(
    a: Array,
    /,
    rcond: float | None = None,
    hermitian: bool = False,
    *,
    rtol: float | None = None,
    status: Reporting = None,
) -> Array:
    """The pseudo-inverse, with rtol as in matrix_rank. rcond is its older name."""
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: give rcond or rtol, not both")
    call = Call("pinv", a, hermitian)
    call.settings(tolerance=rtol if rcond is None else rcond, hermitian=hermitian)
    call.result((call.n, call.m))
    return call.run("pinv", status)[0]


def matrix_rank(
    a: Array, /, tol: float | None = None, hermitian: bool = False, *, rtol: float | None = None
) -> Array:
    """How many singular values exceed tol, or rtol times the largest: by default max(m, n) eps."""
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, not both")
    if numpy.ndim(a) < 2:
        a = library_of(a).xp.reshape(a, (1, -1))
    call = Call("matrix_rank", a, hermitian)
    is_absolute = tol is not None
    call.settings(
        tolerance=tol if is_absolute else rtol, hermitian=hermitian, is_absolute=is_absolute
    )
    call.result((), "index")
    return call.run("matrix_rank")[0]


def lstsq(
    a: Array, b: Array, rcond: float | None = None, *, singular_values: bool = True
) -> tuple[Array, Array, Array, Array]:
    """The least x that minimizes |b - a x|, the squared residuals, the rank and singular values.

    A value counts as zero up to rcond times the largest: by default max(m, n) eps, and the unit
    roundoff for any rcond that is not between 0 and 1.

    With neither rcond nor singular_values, which gives None for them, x comes from QR. That is
    faster, and judges the rank with the columns of a scaled.
    """
    call = Call("lstsq", a)
    columns = call.right_side(b, call.m)
    call.result((call.n, *columns))
    is_tall = call.m > call.n
    call.result((columns or (1,)) if is_tall else (0,), "real")
    call.result((), "index")
    if singular_values or rcond is not None:
        call.settings(tolerance=None if rcond is None else max(rcond, 0.0))
        call.result((min(call.m, call.n),), "real")
    x, residuals, rank, *s = call.run("lstsq")
    if is_tall and not call.batch and call.rank < call.n:
        residuals = residuals[..., :0]
    return x, residuals, rank, s[0] if singular_values else None
