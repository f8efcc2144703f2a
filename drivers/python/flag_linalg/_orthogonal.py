"""QR, eigenvalues and the SVD, and what follows from them."""

from typing import Any, Literal, NamedTuple, Unpack

from ._core import Call
from ._libraries import Array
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
    if "status" in choice:
        raise TypeError("qr takes no status")
    call = Call("qr", a)
    m, n = call.m, call.n
    k = m if mode in ("complete", "full") else min(m, n)
    if mode == "raw":
        call.result((m, n))
        call.result((k,))
        reflectors, tau = call.run("qr_raw", **choice)
        return call.library.finish(reflectors, (n, m), True), tau
    if pivoting:
        call.result((n,), "index")
    call.result((k, n))
    if mode != "r":
        call.result((m, k))
    results = call.run("qr_pivoted" if pivoting else "qr", **choice)[::-1]
    if pivoting:
        return tuple(results)
    return results[0] if mode == "r" else QRResult(*results)


def _begin_eigh(name: str, a: Array, uplo: str) -> Call:
    if uplo.upper() not in ("L", "U"):
        raise ValueError(f"{name}: UPLO is {uplo!r}, not 'L' or 'U'")
    call = Call(name, a, True)
    call.settings(uplo.upper() == "U")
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


def svdvals(a: Array, /, *, status: Reporting = None) -> Array:
    """The descending singular values."""
    call = Call("svdvals", a)
    call.result((min(call.m, call.n),), "real")
    return call.run("svd", status)[0]


def svd(
    a: Array,
    /,
    full_matrices: bool = True,
    compute_uv: bool = True,
    *,
    status: Reporting = None,
) -> Any:
    """(U, S, Vh) with a = U diag(S) Vh, or S alone."""
    if not compute_uv:
        return svdvals(a, status=status)
    call = Call("svd", a)
    m, n = call.m, call.n
    k = min(m, n)
    call.result((k,), "real")
    call.result((m, m if full_matrices else k))
    call.result((n if full_matrices else k, n), by_rows=True)
    s, u, vh = call.run("svd", status)
    return SVDResult(u, s, vh)


def pinv(
    a: Array,
    /,
    rcond: float | None = None,
    *,
    rtol: float | None = None,
    status: Reporting = None,
) -> Array:
    """The pseudo-inverse, with rtol as in matrix_rank. rcond is its older name."""
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: give rcond or rtol, not both")
    call = Call("pinv", a)
    call.settings(tolerance=rtol if rcond is None else rcond)
    call.result((call.n, call.m))
    return call.run("pinv", status)[0]


def matrix_rank(a: Array, /, *, rtol: float | None = None) -> Array:
    """How many singular values exceed rtol times the largest. The default is max(m, n) eps."""
    call = Call("matrix_rank", a)
    call.settings(tolerance=rtol)
    call.result((), "index")
    return call.run("matrix_rank")[0]


def lstsq(
    a: Array, b: Array, rcond: float | None = None, *, singular_values: bool = True
) -> tuple[Array, Array, Array, Array]:
    """The least x that minimizes |b - a x|, the squared residuals, the rank and singular values.

    x comes from QR, so leaving out the singular values, which gives None, saves most of the time.
    """
    call = Call("lstsq", a)
    columns = call.right_side(b, call.m)
    call.settings(tolerance=None if rcond == -1 else rcond)
    call.result((call.n, *columns))
    is_tall = call.m > call.n
    call.result((columns or (1,)) if is_tall else (0,), "real")
    call.result((), "index")
    if singular_values:
        call.result((min(call.m, call.n),), "real")
    x, residuals, rank, *s = call.run("lstsq")
    if is_tall and not call.batch and call.rank < call.n:
        residuals = residuals[..., :0]
    return x, residuals, rank, s[0] if s else None
