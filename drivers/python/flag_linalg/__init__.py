"""FLAG's factorizations and solves for NumPy, PyTorch, CuPy and JAX arrays."""

from ._core import version

__all__ = ["version"]
