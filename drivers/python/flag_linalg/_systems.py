"""Cholesky and LU, and the square systems."""

from typing import Literal, NamedTuple, TypedDict, Unpack

from ._core import Call
from ._libraries import Array
from ._status import Reporting

Trans = Literal[0, 1, 2, "N", "T", "C"]
_TRANS = {0: 0, 1: 1, 2: 2, "N": 0, "T": 1, "C": 2}


class Choice(TypedDict, total=False):
    """How to factor. What is left out is FLAG's choice."""

    variant: str | None
    block_size: int | None
    strategy: Literal["device", "imp1", "imp2"] | None


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _trans(trans: Trans) -> int:
    if trans not in _TRANS:
        raise ValueError(f"trans is {trans!r}, not one of {list(_TRANS)}")
    return _TRANS[trans]


def _add_system(call: Call, b: Array) -> None:
    call.result((call.n, *call.right_side(b, call.n)))


def cholesky(
    a: Array, /, *, upper: bool = False, status: Reporting = None, **choice: Unpack[Choice]
) -> Array:
    """L with a = L Lᴴ, from the lower triangle of a; or U with a = Uᴴ U, from the upper one."""
    call = Call("cholesky", a, True)
    call.settings(upper)
    call.result((call.n, call.n), "scalar", upper)
    return call.run("cholesky", status, choice)[0]


def cho_solve(c_and_lower: tuple[Array, bool], b: Array, *, status: Reporting = None) -> Array:
    """x with a x = b, from a Cholesky factor of a and whether that is the lower one."""
    c, lower = c_and_lower
    call = Call("cho_solve", c, True)
    call.settings(not lower)
    _add_system(call, b)
    return call.run("cho_solve", status)[0]


def lu_factor(
    a: Array, *, status: Reporting = None, **choice: Unpack[Choice]
) -> tuple[Array, Array]:
    """L and U in one matrix, and the pivots: step i exchanged the rows i and piv[i]."""
    call = Call("lu_factor", a)
    call.result((call.m, call.n))
    call.result((min(call.m, call.n),), "index")
    lu, piv = call.run("lu_factor", status, choice)
    return lu, piv


def lu_solve(
    lu_and_piv: tuple[Array, Array], b: Array, trans: Trans = 0, *, status: Reporting = None
) -> Array:
    """x with a x = b, aᵀ x = b or aᴴ x = b for a `trans` of 0, 1 or 2, from lu_factor(a)."""
    lu, piv = lu_and_piv
    call = Call("lu_solve", lu, True)
    call.settings(trans=_trans(trans))
    call.pivots(piv)
    _add_system(call, b)
    return call.run("lu_solve", status)[0]


def solve(a: Array, b: Array, /, *, status: Reporting = None, **choice: Unpack[Choice]) -> Array:
    """x with a x = b, by LU. b is a vector only if it has one dimension."""
    call = Call("solve", a, True)
    _add_system(call, b)
    return call.run("solve", status, choice)[0]


def inv(a: Array, /, *, status: Reporting = None, **choice: Unpack[Choice]) -> Array:
    """The inverse, by LU."""
    call = Call("inv", a, True)
    call.result((call.n, call.n))
    return call.run("inv", status, choice)[0]


def slogdet(a: Array, /, **choice: Unpack[Choice]) -> SlogdetResult:
    """The determinant as sign * exp(logabsdet). A singular matrix gives 0 and -inf."""
    call = Call("slogdet", a, True)
    call.result(())
    call.result((), "real")
    return SlogdetResult(*call.run("slogdet", None, choice))


def det(a: Array, /, **choice: Unpack[Choice]) -> Array:
    """The determinant, from its logarithm as in NumPy."""
    call = Call("det", a, True)
    call.result(())
    return call.run("det", None, choice)[0]


def solve_triangular(
    a: Array,
    b: Array,
    trans: Trans = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    *,
    status: Reporting = None,
) -> Array:
    """As lu_solve, for one triangle of a."""
    call = Call("solve_triangular", a, True)
    call.settings(not lower, _trans(trans), unit_diagonal)
    _add_system(call, b)
    return call.run("solve_triangular", status)[0]


def solve_banded(
    l_and_u: tuple[int, int], ab: Array, b: Array, *, status: Reporting = None
) -> Array:
    """x with a x = b, where a has l diagonals below and u above, and ab[u + i - j, j] = a[i, j]."""
    kl, ku = l_and_u
    call = Call("solve_banded", ab)
    if min(kl, ku) < 0 or call.m != kl + ku + 1:
        raise ValueError(f"solve_banded: ab has {call.m} rows, which (l, u) = {l_and_u} do not fit")
    call.settings(kl=kl, ku=ku)
    _add_system(call, b)
    return call.run("solve_banded", status)[0]
