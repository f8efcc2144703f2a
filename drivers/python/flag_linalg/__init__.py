"""FLAG's factorizations and solves for NumPy, PyTorch, CuPy and JAX arrays.

Each function computes where its arrays are, and gives arrays of their library. Leading dimensions
are a batch, and broadcast.
"""

from ._core import variants, version
from ._orthogonal import eigh, eigvalsh, lstsq, matrix_rank, pinv, qr, svd, svdvals
from ._status import Code, LinAlgError, Status
from ._systems import (
    cho_solve,
    cholesky,
    det,
    inv,
    lu_factor,
    lu_solve,
    slogdet,
    solve,
    solve_banded,
    solve_triangular,
)

__all__ = [
    "Code",
    "LinAlgError",
    "Status",
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu_factor",
    "lu_solve",
    "matrix_rank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_banded",
    "solve_triangular",
    "svd",
    "svdvals",
    "variants",
    "version",
]
