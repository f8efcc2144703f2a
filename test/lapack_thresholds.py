#!/usr/bin/env python3
"""Times the LAPACK drop-in beside the OpenBLAS of SciPy's wheel, at the thresholds in list.h.

Each routine runs in the shapes at which it only just goes to FLAG. A result is "OpenBLAS/FLAG" in
milliseconds, and then OpenBLAS's best number of threads. "!" marks a loss, which fails the run.
"""

import argparse
import ctypes
import math
import os
import re
import sys
import time
from pathlib import Path

import numpy as np
import scipy

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
COMPLEX_NAMES = {"orgqr": "ungqr", "ormqr": "unmqr", "syevd": "heevd", "syevr": "heevr"}
COMPLEX_NAMES["sygvd"] = "hegvd"
NOISE = np.random.default_rng(0).random(2**20 + 1) - 0.5
LENGTH = 2**23  # of each workspace
WORK, RWORK, VALUES, LEFT, RIGHT = (np.ones(2 * LENGTH) for _ in range(5))
IWORK, COUNTS = np.ones((2, LENGTH), np.int32)
IDENTITY = np.arange(1, LENGTH, dtype=np.int32)


def thresholds():
    text = (Path(__file__).parent.parent / "drivers/lapack/list.h").read_text()
    rows = re.findall(r"(?:ALL|REAL)\((\w+),.* (\d+), +(\d+)\)", text)
    return {name: (int(order), int(thinnest)) for name, order, thinnest in rows}


def corners(name, order, thin):
    """Gives (option, m, n, k). A band has m columns and n diagonals, and for LU k more above."""
    long, side = math.ceil(order**3 / thin**2), math.ceil(math.sqrt(order**3 / thin))
    square, tall, wide = (order,) * 3, (long, thin, thin), (thin, long, thin)
    options, shapes = "L", [square]
    if name in ("potrf", "posv", "potri", "trtri", "sytrf", "sysv"):
        options = "LU"
    elif name in ("syevd", "syevr", "sygvd"):
        options = "NVI" if name == "syevr" else "NV"
    elif name in ("potrs", "getrs", "trtrs"):
        shapes += [(side, side, thin), (thin, thin, long)]
    elif name == "getrf":
        shapes += [tall]  # OpenBLAS can crash on a wide matrix with many threads
    elif name in ("geqrf", "geqp3", "gels", "gelsd", "gelsy", "gesdd", "gesvd"):
        options, shapes = "N", [square, tall, wide]
    elif name == "orgqr":
        shapes += [tall]
    elif name == "ormqr":
        shapes += [tall, (side, side, thin), (side, thin, side), wide]
    elif name == "pbtrf":
        options, shapes = (
            "LU",
            [(m + n + k, n, k) for m, n, k in (square, tall, (thin, side, side))],
        )
    elif name in ("gbtrf", "gbsv"):
        shapes = [(m + n + k, n, k) for m, n, k in (square, tall, (long // 4, 4 * thin, thin))]
    elif name in ("gbtrs", "pbtrs"):
        shapes = [tall, (side, thin, side), (side, side - 1, thin), (2 * thin, thin, long // 2)]
    return [(option, *shape) for shape in shapes for option in options]


def arguments(name, dtype, option, m, n, k):
    """Those before info. What the routine overwrites is a function that gives a fresh copy."""
    real = np.finfo(dtype).dtype
    rwork = [RWORK] if dtype != real else []

    def matrix(rows, columns, diagonal=slice(0)):
        values = np.resize(NOISE.astype(real), rows * columns * (1 + len(rwork))).view(dtype)
        values[diagonal] = 2 * rows
        return values

    def fresh(values):
        copy = values.copy()
        return lambda: np.copyto(copy, values) or copy

    def general(rows=m, columns=n):
        return [fresh(matrix(rows, columns)), rows]

    def dominant(wrap=fresh):
        return [wrap(matrix(n, n, slice(0, None, n + 1))), n]

    def band(rows, diagonal, wrap=fresh):
        return [wrap(matrix(rows, m, slice(diagonal, None, rows))), rows]

    def kept(values):
        return values

    def system():
        return [m, n, 1, *general(), *general(max(m, n), 1)]

    work, small = [WORK, LENGTH], np.array([1e-6], real)
    spectral = [*work, *(rwork and [RWORK, LENGTH]), IWORK, LENGTH]
    singular = [VALUES, LEFT, m, RIGHT, k, *work, *rwork]
    tau, free = np.full(min(m, k), 1 / m, dtype), fresh(np.zeros(n, np.int32))
    upper = n if option == "U" else 0
    which = ["V", "I"] if option == "I" else [option, "A"]
    bounds = [small, small, 1, 5, small]
    return {
        "potrf": lambda: [option, n, *dominant()],
        "potrs": lambda: [option, n, k, *dominant(kept), *general(n, k)],
        "posv": lambda: [option, n, 1, *dominant(), *general(n, 1)],
        "potri": lambda: [option, n, *dominant()],
        "getrf": lambda: [m, n, *general(), COUNTS],
        "getrs": lambda: ["N", n, k, *dominant(kept), IDENTITY, *general(n, k)],
        "gesv": lambda: [n, 1, *general(), COUNTS, *general(n, 1)],
        "getri": lambda: [n, *dominant(), IDENTITY, *work],
        "trtri": lambda: [option, "N", n, *dominant()],
        "trtrs": lambda: [option, "N", "N", n, k, *dominant(kept), *general(n, k)],
        "sytrf": lambda: [option, n, *general(), COUNTS, *work],
        "sysv": lambda: [option, n, 1, *general(), COUNTS, *general(n, 1), *work],
        "geqrf": lambda: [m, n, *general(), VALUES, *work],
        "orgqr": lambda: [m, n, k, *general(), tau, *work],
        "ormqr": lambda: ["L", "N", m, n, k, matrix(m, k), m, tau, *general(), *work],
        "geqp3": lambda: [m, n, *general(), free, VALUES, *work, *rwork],
        "gels": lambda: ["N", *system(), *work],
        "gelsd": lambda: [*system(), VALUES, small, COUNTS, *work, *rwork, IWORK],
        "gelsy": lambda: [*system(), free, small, COUNTS, *work, *rwork],
        "gbtrf": lambda: [m, m, n, k, *band(2 * n + k + 1, n + k), COUNTS],
        "gbtrs": lambda: ["N", m, n, 0, k, *band(2 * n + 1, n, kept), IDENTITY, *general(m, k)],
        "gbsv": lambda: [m, n, k, 1, *band(2 * n + k + 1, n + k), COUNTS, *general(m, 1)],
        "pbtrf": lambda: [option, m, n, *band(n + 1, upper)],
        "pbtrs": lambda: [option, m, n, k, *band(n + 1, upper, kept), *general(m, k)],
        "syevd": lambda: [option, "L", n, *general(), VALUES, *spectral],
        "syevr": lambda: [
            *which,
            "L",
            n,
            *general(),
            *bounds,
            COUNTS,
            VALUES,
            LEFT,
            n,
            COUNTS[2:],
            *spectral,
        ],
        "sygvd": lambda: [1, option, "L", n, *general(), *dominant(), VALUES, *spectral],
        "gesdd": lambda: [option, m, n, *general(), *singular, IWORK],
        "gesvd": lambda: [option, option, m, n, *general(), *singular],
    }[name]()


def by_reference(value):
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, int):
        return ctypes.byref(ctypes.c_int(value))
    return ctypes.c_void_p((value() if callable(value) else value).ctypes.data)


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the path of libflag_lapack.so")
    parser.add_argument("routines", nargs="*", help="such as potrf; the default is all")
    parser.add_argument("--types", default="sdcz")
    parser.add_argument("--scale", type=float, default=1, help="a factor for the thresholds")
    options = parser.parse_args()
    os.environ["FLAG_LAPACK_MIN_N"] = "0"
    (path,) = Path(scipy.__file__).parent.with_suffix(".libs").glob("libscipy_openblas*")
    openblas, flag = ctypes.CDLL(path), ctypes.CDLL(options.library)
    table, losses = thresholds(), 0
    for name in options.routines or table:
        for corner in corners(name, *(round(options.scale * x) for x in table[name])):
            print("{:5} {} {:6} {:6} {:6}".format(name, *corner), end="")
            for letter in options.types:
                own = COMPLEX_NAMES.get(name, name) if letter in "cz" else name
                symbol, given = f"scipy_{letter}{own}_", arguments(name, TYPES[letter], *corner)
                ours = min(milliseconds(flag, symbol, given) for _ in range(3))
                theirs, threads = best_of_openblas(openblas, symbol, given, ours)
                losses += theirs < ours
                print(
                    f"  {letter} {theirs:5.1f}/{ours:<5.1f} {threads:2}{' !'[theirs < ours]}",
                    end="",
                )
            print(flush=True)
    return losses > 0


if __name__ == "__main__":
    sys.exit(main())
