#!/usr/bin/env python3
"""Times the LAPACK drop-in beside the OpenBLAS of SciPy's wheel, at the thresholds in list.h.

Each routine runs in the shapes at which it only just goes to FLAG, or with --sweep in a random one
above those. A row has the routine, its option and sizes, the padding of its columns, both times in
milliseconds, OpenBLAS's best number of threads, and the ratio. A loss fails the run, and so do
results that differ.
"""

import argparse
import ctypes
import math
import os
import random
import re
import statistics
import sys
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
import scipy

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
COMPLEX_NAMES = {"orgqr": "ungqr", "ormqr": "unmqr", "syevd": "heevd", "syevr": "heevr"}
COMPLEX_NAMES["sygvd"] = "hegvd"
HERMITIAN = ("hetrf", "hesv")
SPECTRAL = ("syevd", "syevr", "sygvd", "gesdd", "gesvd")
NOISE = np.random.default_rng(0).random(2**20 + 1) - 0.5
LENGTH = 2**23  # of each workspace
WORK, RWORK = np.empty((2, 2 * LENGTH))
IWORK, SUPPORTS = np.empty((2, LENGTH), np.int32)
IDENTITY = np.arange(1, LENGTH, dtype=np.int32)

Case = namedtuple("Case", "letter name option m n k padding")


class Written:
    """An array that is restored before each call. Its first `count` elements are a result."""

    def __init__(self, values, count=None):
        self.values, self.array, self.count = values, np.empty_like(values), count

    def restored(self):
        np.copyto(self.array, self.values)
        return self.array

    def sample(self):
        return self.array[: self.count : 1 if self.array.size < 2**18 else 101].copy()


def thresholds():
    text = (Path(__file__).parent.parent / "drivers/lapack/list.h").read_text()
    rows = re.findall(r"(ALL|REAL|COMPLEX)\((\w+),.* (\d+), +(\d+)\)", text)
    return {
        name: (int(order), int(thinnest))
        for kind, name, order, thinnest in rows
        if kind != "COMPLEX" or name in HERMITIAN
    }


def corners(name, order, thin):
    """Gives (option, m, n, k). A band has m columns and n diagonals, and for LU k more above."""
    long, side = math.ceil(order**3 / thin**2), math.ceil(math.sqrt(order**3 / thin))
    square, tall, wide = (order,) * 3, (long, thin, thin), (thin, long, thin)
    options, shapes = "LU", [square]
    if name in ("getrf", "gesv", "getri", "orgqr", "gbtrf", "gbsv"):
        options = "N"
    elif name in ("getrs", "gbtrs"):
        options = "NC"
    if name in ("syevd", "syevr", "sygvd"):
        options = "NVI" if name == "syevr" else "NV"
    elif name in ("potrs", "getrs", "trtrs"):
        shapes += [(side, side, thin), (thin, thin, long)]
    elif name in ("getrf", "orgqr"):
        shapes += [tall]  # OpenBLAS's getrf can crash on a wide matrix with many threads
    elif name in ("geqrf", "geqp3", "gels", "gelsd", "gelsy", "gesdd", "gesvd"):
        options, shapes = "NS" if name in SPECTRAL else "N", [square, tall, wide]
    elif name == "ormqr":
        options, shapes = "N", [square, tall, (side, side, thin), (side, thin, side), wide]
    elif name == "pbtrf":
        shapes = [(m + n + k, n, k) for m, n, k in (square, tall, (thin, side, side))]
    elif name in ("gbtrf", "gbsv"):
        shapes = [(m + n + k, n, k) for m, n, k in (square, tall, (long // 4, 4 * thin, thin))]
    elif name in ("gbtrs", "pbtrs"):
        shapes = [tall, (side, thin, side), (side, side - 1, thin), (2 * thin, thin, long // 2)]
    return [(option, *shape) for shape in shapes for option in options]


def random_case(seed, letters, name, order, thin):
    """Larger cases would take OpenBLAS seconds."""
    chance = random.Random(f"{seed} {name}")
    scale = chance.uniform(1, 1 + 256 / order)
    shapes = corners(name, round(scale * order), round(scale * thin * chance.uniform(1, 2)))
    return Case(chance.choice(letters), name, *chance.choice(shapes), chance.choice((0, 0, 1, 7)))


def arguments(case):
    """Those before info."""
    letter, name, option, m, n, k, padding = case
    dtype = TYPES[letter]
    real = np.finfo(dtype).dtype
    rwork = [RWORK] if dtype != real else []

    def matrix(rows, columns, diagonal=slice(0), is_written=True, count=None):
        """With its leading dimension. A large diagonal leaves no doubt about the pivots."""
        ld = rows + padding
        noise = (NOISE / (rows if diagonal.step else 1)).astype(real)
        values = np.resize(noise, ld * columns * (1 + len(rwork))).view(dtype)
        values[diagonal] = np.linspace(2, 3, len(values[diagonal]))
        return [Written(values, count) if is_written else values, ld]

    def crossed(count=None):
        """The diagonal rises from the last row, so that rows and columns are exchanged."""
        step = m + padding - 1
        return matrix(m, n, slice(m - 1, m - 1 + min(m, n) * step, step), count=count)

    def dominant(is_written=True):
        return matrix(n, n, slice(0, None, n + padding + 1), is_written)

    def band(rows, diagonal, is_written=True):
        return matrix(rows, m, slice(diagonal, None, rows + padding), is_written)

    def room(length, kind=dtype, count=None):
        return Written(np.zeros(length, kind), count)

    def system():
        return [m, n, 1, *crossed(count=0), *matrix(max(m, n), 1, count=n)]

    def symmetric():
        return ["L", n, *matrix(n, n, count=None if option == "V" and name != "syevr" else 0)]

    def singular():
        return [m, n, *matrix(m, n, count=0), values, room(m * k), m, room(k * n), k, *work, *rwork]

    work, small = [WORK, LENGTH], np.array([1e-6], real)
    spectral = [*work, *(rwork and [RWORK, LENGTH]), IWORK, LENGTH]
    values, number = room(k, real, 5 if option == "I" else None), room(1, np.int32)
    tau, pivots = np.full(min(m, k), 1 / m, dtype), room(max(m, n), np.int32)
    upper = n if option == "U" else 0
    which = ["V", "I"] if option == "I" else [option, "A"]
    bounds = [small, small, 1, 5, np.zeros(1, real)]
    return {
        "potrf": lambda: [option, n, *dominant()],
        "potrs": lambda: [option, n, k, *dominant(False), *matrix(n, k)],
        "posv": lambda: [option, n, 1, *dominant(), *matrix(n, 1)],
        "potri": lambda: [option, n, *dominant()],
        "getrf": lambda: [m, n, *crossed(), pivots],
        "getrs": lambda: [option, n, k, *dominant(False), IDENTITY, *matrix(n, k)],
        "gesv": lambda: [n, 1, *crossed(), pivots, *matrix(n, 1)],
        "getri": lambda: [n, *dominant(), IDENTITY, *work],
        "trtri": lambda: [option, "N", n, *dominant()],
        "trtrs": lambda: [option, "N", "N", n, k, *dominant(False), *matrix(n, k)],
        "sytrf": lambda: [option, n, *crossed(), pivots, *work],
        "sysv": lambda: [option, n, 1, *crossed(), pivots, *matrix(n, 1), *work],
        "geqrf": lambda: [m, n, *matrix(m, n), room(k), *work],
        "orgqr": lambda: [m, n, k, *matrix(m, n), tau, *work],
        "ormqr": lambda: [
            "L",
            "N",
            m,
            n,
            k,
            *matrix(m, k, is_written=False),
            tau,
            *matrix(m, n),
            *work,
        ],
        "geqp3": lambda: [m, n, *crossed(), pivots, room(k), *work, *rwork],
        "gels": lambda: ["N", *system(), *work],
        "gelsd": lambda: [*system(), values, small, number, *work, *rwork, IWORK],
        "gelsy": lambda: [*system(), pivots, small, number, *work, *rwork],
        "gbtrf": lambda: [m, m, n, k, *band(2 * n + k + 1, n + k), pivots],
        "gbtrs": lambda: [option, m, n, 0, k, *band(2 * n + 1, n, False), IDENTITY, *matrix(m, k)],
        "gbsv": lambda: [m, n, k, 1, *band(2 * n + k + 1, n + k), pivots, *matrix(m, 1)],
        "pbtrf": lambda: [option, m, n, *band(n + 1, upper)],
        "pbtrs": lambda: [option, m, n, k, *band(n + 1, upper, False), *matrix(m, k)],
        "syevd": lambda: [option, *symmetric(), values, *spectral],
        "syevr": lambda: [
            *which,
            *symmetric(),
            *bounds,
            number,
            values,
            room(n * n),
            n,
            SUPPORTS,
            *spectral,
        ],
        "sygvd": lambda: [1, option, *symmetric(), *dominant(), values, *spectral],
        "gesdd": lambda: [option, *singular(), IWORK],
        "gesvd": lambda: [option, option, *singular()],
    }[name.replace("he", "sy")]()


def by_reference(value):
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, int):
        return ctypes.byref(ctypes.c_int(value))
    return ctypes.c_void_p((value.restored() if isinstance(value, Written) else value).ctypes.data)


def milliseconds(library, symbol, given):
    info, addresses = ctypes.c_int(), [by_reference(value) for value in given]
    start = time.perf_counter()
    getattr(library, symbol)(*addresses, ctypes.byref(info), *[ctypes.c_size_t(1)] * 3)
    elapsed = time.perf_counter() - start
    if info.value != 0:
        sys.exit(f"{symbol} gave info = {info.value}")
    return 1e3 * elapsed


def best_of_openblas(openblas, symbol, given, rival):
    """Gives the time and the threads. It tries fewer while that may pay, and may beat the rival."""
    cores = len(os.sched_getaffinity(0))
    best = (math.inf, 0)
    for tried, threads in enumerate((cores, cores, math.ceil(cores / 2), math.ceil(cores / 4), 1)):
        openblas.scipy_openblas_set_num_threads(threads)
        took = milliseconds(openblas, symbol, given)
        best = min(best, (took, threads))
        is_hopeless = best[0] > 20 and best[0] > (32 if tried == 0 else 6) * rival
        if is_hopeless or (threads < cores and took > 1.3 * best[0]):
            break
    return best


def results(case, given):
    """The phase of an eigenvector or a singular vector is free."""
    samples = [value.sample() for value in given if isinstance(value, Written)]
    return [abs(sample) if case.name in SPECTRAL else sample for sample in samples]


def difference(ours, theirs):
    """The mean of the relative differences, so that small elements count as much as large ones."""
    return (abs(ours - theirs) / (abs(ours) + abs(theirs) + 1e-30)).sum() / max(ours.size, 1)


def measure(flag, openblas, case):
    """Gives the ratio, which is 0 if the results differ, and the row."""
    own = COMPLEX_NAMES.get(case.name, case.name) if case.letter in "cz" else case.name
    symbol, given = f"scipy_{case.letter}{own}_", arguments(case)
    ours = min(milliseconds(flag, symbol, given) for _ in range(3))
    our_results = results(case, given)
    theirs, threads = best_of_openblas(openblas, symbol, given, ours)
    tolerance = 1e-3 if case.letter in "sc" else 1e-11
    agree = all(d < tolerance for d in map(difference, our_results, results(case, given)))
    row = "{:6} {} {:6} {:6} {:6} +{}".format(case.letter + own, *case[2:])
    row += f"  OpenBLAS {theirs:6.1f} on {threads:2}  FLAG {ours:6.1f}  "
    return agree * theirs / ours, row + (f"{theirs / ours:6.2f}" if agree else "the results differ")


def cases(options):
    table = thresholds()
    for name in options.routines or table:
        letters = [letter for letter in options.types if letter in "cz" or name not in HERMITIAN]
        threshold = [round(options.scale * size) for size in table[name]]
        if options.sweep and letters:
            yield from (random_case(seed, letters, name, *threshold) for seed in options.sweep)
        else:
            for corner in corners(name, *threshold):
                yield from (Case(letter, name, *corner, 0) for letter in letters)


def libraries(drop_in):
    os.environ["FLAG_LAPACK_MIN_N"] = "0"
    (path,) = Path(scipy.__file__).parent.with_suffix(".libs").glob("libscipy_openblas*")
    return ctypes.CDLL(drop_in), ctypes.CDLL(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libflag_lapack.so")
    parser.add_argument("routines", nargs="*", help="such as potrf; the default is all")
    parser.add_argument("--types", default="sdcz")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the thresholds")
    parser.add_argument("--sweep", type=int, nargs="+", metavar="SEED")
    options = parser.parse_args()
    flag, openblas = libraries(options.library)
    rows = sorted(measure(flag, openblas, case) for case in cases(options))
    print(*(row for _, row in rows), sep="\n")
    if ratios := [ratio for ratio, _ in rows if ratio > 0]:
        print(f"geometric mean {statistics.geometric_mean(ratios):.2f}, worst {ratios[0]:.2f}")
    return any(ratio < 1 for ratio, _ in rows)


if __name__ == "__main__":
    sys.exit(main())
