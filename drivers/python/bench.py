"""Times each function beside torch.linalg on a GPU, in double precision.

A time is the median, in microseconds, of calls that are each followed by a wait for the device.
The two libraries take turns.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import flag_linalg as fl
import torch
import torch.linalg as tl

SHAPES = [(8, 8), (2000, 8, 8), (128, 128), (100, 64, 64), (1024, 1024), (4096, 4096)]
SECONDS = 0.03  # for each pair of times, after a first turn

Timed = Callable[[], object]


def seconds(call: Timed) -> float:
    start = time.perf_counter()
    _results = call()  # which are released after the clock has stopped
    torch.cuda.synchronize()
    return time.perf_counter() - start


def microseconds(pair: tuple[Timed, Timed]) -> list[int]:
    for call in pair:
        seconds(call)
    turns: list[list[float]] = []
    while sum(map(sum, turns)) < SECONDS:
        turns.append([seconds(call) for call in pair])
    return [round(1e6 * statistics.median(times)) for times in zip(*turns, strict=True)]


def problem(shape: tuple[int, ...]) -> tuple[Any, Any, Any]:
    """A general matrix, a positive definite one, and a right-hand side."""
    a = torch.randn(shape, dtype=torch.float64, device="cuda")
    spd = a @ a.mT + shape[-1] * torch.eye(shape[-1], device="cuda")
    return a, spd, a[..., :1].contiguous() + 1


def calls(a: Any, spd: Any, b: Any) -> dict[str, tuple[Timed, Timed]]:
    """FLAG's and PyTorch's. Where PyTorch checks nothing, neither does FLAG."""
    c, ours, theirs = fl.cholesky(spd), fl.lu_factor(a), tl.lu_factor(a)

    def both(name: str, *arguments: Any) -> tuple[Timed, Timed]:
        f, g = getattr(fl, name), getattr(tl, name)
        return lambda: f(*arguments), lambda: g(*arguments)

    return {
        "cholesky": both("cholesky", spd),
        "solve": both("solve", a, b),
        **{name: both(name, a) for name in ("inv", "det", "slogdet", "lu_factor", "qr")},
        "lu_solve": (lambda: fl.lu_solve(ours, b, status=False), lambda: tl.lu_solve(*theirs, b)),
        "cho_solve": (
            lambda: fl.cho_solve((c, True), b, status=False),
            lambda: torch.cholesky_solve(b, c),
        ),
        "solve_triangular": (
            lambda: fl.solve_triangular(c, b, lower=True, status=False),
            lambda: tl.solve_triangular(c, b, upper=False),
        ),
        "lstsq": (lambda: fl.lstsq(a, b, singular_values=False), lambda: tl.lstsq(a, b)),
        **{name: both(name, spd) for name in ("eigh", "eigvalsh")},
        **{name: both(name, a) for name in ("svd", "svdvals", "pinv", "matrix_rank")},
    }


if __name__ == "__main__":
    print("function,shape,flag,torch")
    for shape in SHAPES:
        for name, pair in calls(*problem(shape)).items():
            print(name, "x".join(map(str, shape)), *microseconds(pair), sep=",")
