"""Builds the one compiled module, against the libflag.so in the folder FLAG_LIBDIR."""

import os
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

core = Extension(
    "flag_linalg._core",
    ["flag_linalg/_core.pyx", *sorted(glob("src/*.c"))],
    include_dirs=["src", "../../include"],
    libraries=["flag", "m"],
    library_dirs=[os.environ["FLAG_LIBDIR"]],
    runtime_library_dirs=[os.environ["FLAG_LIBDIR"]],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
)
setup(ext_modules=cythonize([core], build_dir="../../build/cython"))
