# cython: language_level=3
"""The compiled module."""

cdef extern from "flag.h":
    enum: FLAG_INFO_VERSION
    const char *FLAG_Get_info(int what)


def version():
    """The release of the library."""
    return FLAG_Get_info(FLAG_INFO_VERSION).decode()
