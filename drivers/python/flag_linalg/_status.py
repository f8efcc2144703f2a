"""Failures, as exceptions or as arrays."""

import enum
from typing import Literal

import numpy

from ._libraries import Array, Shape

_ARGUMENT, _SHAPE, _MEMORY = 2, 4, 6  # of FLAG_Error


class Code(enum.IntEnum):
    """The outcome of a member."""

    SUCCESS = 0
    INVALID = _ARGUMENT  # a pivot is out of range, or the data of a call that waits are not finite
    NOT_POSITIVE_DEFINITE = 100
    SINGULAR = 101  # with the column 0: a number is not finite
    NO_CONVERGENCE = 103


class LinAlgError(numpy.linalg.LinAlgError):
    """A numerical failure, or a matrix of the wrong shape."""

    code: Code = Code.INVALID
    member: Shape | None = None  # its index in the broadcast batch, unless all members share it
    column: int | None = None  # counted from 1, as LAPACK's info


class Status:
    """Pass one as `status`, and the call neither waits nor raises for a numerical failure.

    It then has arrays of the batch's shape, on the inputs' device.
    """

    _records: Array = None  # as flag/borrow.h says

    def _word(self, k: int) -> Array:
        if self._records is None:
            raise ValueError("no call has had this Status yet")
        return self._records[..., k]

    @property
    def code(self) -> Array:
        """The Code of each member."""
        return self._word(0)

    @property
    def column(self) -> Array:
        """The column of each member's failure, counted from 1, or 0."""
        return self._word(2)


# None raises a failure, and False ignores it.
Reporting = Status | Literal[False] | None


def exception(
    name: str, code: int, message: str, batch: Shape, member: int, column: int
) -> Exception:
    """What FLAG's status of the function `name` means in Python."""
    cause = message.split(": ", 1)[-1].removesuffix(f" in member {member}")
    if code not in list(Code):
        return {_SHAPE: ValueError, _MEMORY: MemoryError}.get(code, RuntimeError)(
            f"{name}: {cause}"
        )
    index = tuple(map(int, numpy.unravel_index(member, batch))) if member >= 0 and batch else None
    error = LinAlgError(f"{name}: {cause}" + (f" in member {list(index)}" if index else ""))
    error.code, error.member, error.column = Code(code), index, column or None
    return error
