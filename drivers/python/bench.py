"""Times each function beside torch.linalg on a GPU, on fixed shapes or with --sweep on random ones.

A time is the median, in microseconds, of calls that are each followed by a wait for the device.
The two libraries take turns.
"""

import argparse
import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import flag_linalg as fl
import torch
import torch.linalg as tl

SHAPES = [(8, 8), (2000, 8, 8), (128, 128), (100, 64, 64), (1024, 1024), (4096, 4096)]
TYPES = {"s": torch.float32, "d": torch.float64, "c": torch.complex64, "z": torch.complex128}
RECTANGULAR = ("lu_factor", "qr", "lstsq", "svd", "svdvals", "pinv", "matrix_rank")
SLOW_IN_TORCH = ("qr", "eigh", "eigvalsh", "svd", "svdvals", "pinv", "matrix_rank")
SECONDS = 0.03  # for each pair of times, after a first turn

Timed = Callable[[], object]


def seconds(call: Timed) -> float:
    start = time.perf_counter()
    _results = call()  # which are released after the clock has stopped
    torch.cuda.synchronize()
    return time.perf_counter() - start


def microseconds(pair: tuple[Timed, Timed]) -> list[int]:
    """Each must have run before."""
    torch.cuda.synchronize()
    turns: list[list[float]] = []
    while sum(map(sum, turns)) < SECONDS:
        turns.append([seconds(call) for call in pair])
    return [round(1e6 * statistics.median(times)) for times in zip(*turns, strict=True)]


def problem(shape: tuple[int, ...], dtype: Any = torch.float64, k: int = 1) -> tuple[Any, Any, Any]:
    """A general matrix, a positive definite one, and k right-hand sides."""
    a, order = torch.randn(shape, dtype=dtype, device="cuda"), min(shape[-2:])
    square = a[..., :order, :order]
    spd = square @ square.mH + order * torch.eye(order, device="cuda")
    return a, spd, torch.randn((*shape[:-1], k), dtype=dtype, device="cuda")


def calls(a: Any, spd: Any, b: Any) -> dict[str, tuple[Timed, Timed]]:
    """FLAG's and PyTorch's. Where PyTorch checks nothing, neither does FLAG."""
    c, ours, theirs = fl.cholesky(spd), fl.lu_factor(a), tl.lu_factor(a)

    def both(name: str, *arguments: Any, **options: Any) -> tuple[Timed, Timed]:
        f, g = getattr(fl, name), getattr(tl, name)
        return lambda: f(*arguments, **options), lambda: g(*arguments, **options)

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
        "svd": both("svd", a, full_matrices=False),
        **{name: both(name, a) for name in ("svdvals", "pinv", "matrix_rank")},
    }


def random_shape(chance: random.Random, name: str) -> tuple[int, ...]:
    """Sizes are uniform in their logarithm, and end where PyTorch would take seconds."""

    def up_to(most: float) -> int:
        return round(2 * math.pow(most / 2, chance.random()))

    order, members, elements = (
        (1024, 2000, 2**18) if name in SLOW_IN_TORCH else (4096, 10**5, 2**23)
    )
    is_batch = chance.random() < 0.5
    m = n = up_to(order / 4 if is_batch else order)
    if name in RECTANGULAR and chance.random() < 0.5:
        m *= up_to(4 if is_batch else min(1000, 4 * order / n))
        m, n = (n, m) if name != "lstsq" and chance.random() < 0.5 else (m, n)
    return (up_to(max(2, min(members, elements / (m * n)))), m, n) if is_batch else (m, n)


def unique_part(name: str, result: Any, first_pivot: int) -> Any:
    """What is the same whichever pivots and signs a library chooses."""
    match name, result:
        case "lu_factor", (lu, pivots):
            p, lower, upper = torch.lu_unpack(lu, pivots.contiguous() + 1 - first_pivot)
            return p @ lower @ upper
        case "qr", (q, r):
            return torch.cat((q @ r.triu(), q @ q.mH @ q), -1)
        case "eigh", (w, v):
            return v * w[..., None, :] @ v.mH
        case "svd", (u, s, vh):
            return u * s[..., None, :] @ vh
        case "slogdet", (sign, logarithm):
            return sign * logarithm.exp()
    return result[0] if name == "lstsq" else result * 1.0


def random_case(seed: int, name: str) -> tuple[float, bool, str]:
    """The ratio, which is 0 if the results differ, whether it is of a batch, and the row."""
    chance = random.Random(f"{seed} {name}")
    torch.manual_seed(seed)
    shape, letter = random_shape(chance, name), chance.choice("sdcz")
    k = (
        chance.choice((1, round(256 ** chance.random())))
        if name == "lstsq" or "solve" in name
        else 1
    )
    k = min(k, 4 * shape[-1]) if len(shape) > 2 else k
    layout = chance.choice(("rows", "columns"))
    a, spd, b = problem(shape, TYPES[letter], k)
    # It is well conditioned, has a determinant near 1, and needs its rows exchanged.
    a = a / (3 * max(shape[-2:]) ** 0.5) + torch.eye(*shape[-2:], device="cuda").flip(0)
    pair = calls(*(x if layout == "rows" else x.mT.contiguous().mT for x in (a, spd, b)))[name]
    ours, theirs = (unique_part(name, call(), side) for side, call in enumerate(pair))
    agree = bool((ours - theirs).norm() <= 10 * torch.finfo(a.dtype).eps ** 0.5 * theirs.norm())
    flag, peer = microseconds(pair)
    ratio = f"{peer / flag:.2f}" if agree else "the results differ"
    row = f"{name},{'x'.join(map(str, shape))},{flag},{peer},{ratio},{letter},{k},{layout},{seed}"
    return agree * peer / flag, len(shape) > 2, row


def sweep(seeds: list[int]) -> bool:
    """Returns whether all results agree."""
    names = calls(*problem((2, 2)))
    rows = sorted(random_case(seed, name) for seed in seeds for name in names)
    print("function,shape,flag,torch,ratio,type,k,layout,seed", *(row[2] for row in rows), sep="\n")
    for is_batch, group in enumerate(("single matrices", "batches")):
        if ratios := [row[0] for row in rows if row[0] > 0 and row[1] == is_batch]:
            mean = statistics.geometric_mean(ratios)
            print(f"{group}: geometric mean {mean:.2f}, worst {ratios[0]:.2f}", file=sys.stderr)
    return rows[0][0] > 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweep", type=int, nargs="+", metavar="SEED")
    seeds = parser.parse_args().sweep
    if seeds:
        sys.exit(not sweep(seeds))
    print("function,shape,flag,torch")
    for shape in SHAPES:
        for name, pair in calls(*problem(shape)).items():
            for call in pair:
                call()
            print(name, "x".join(map(str, shape)), *microseconds(pair), sep=",")
