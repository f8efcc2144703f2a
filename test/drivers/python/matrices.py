"""Inputs and comparisons."""

import numpy as np


def random(shape, dtype="float64"):
    rng = np.random.default_rng([len(shape), *shape])
    x = rng.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        x = x + 1j * rng.standard_normal(shape)
    return x.astype(dtype)


def adjoint(a):
    return a.conj().mT


def well_conditioned(shape, dtype="float64"):
    """With singular values from 1 to 2."""
    u, s, vh = np.linalg.svd(random(shape, dtype), full_matrices=False)
    return (u * np.linspace(2, 1, s.shape[-1]) @ vh).astype(dtype)


def definite(shape, dtype="float64"):
    a = well_conditioned(shape, dtype)
    return a @ adjoint(a)


def each(function, *batches):
    """The function of each member of batches of matrices."""
    shape = batches[0].shape[:-2]
    results = np.array([function(*(x[k] for x in batches)) for k in np.ndindex(shape)])
    return results.reshape(shape + results.shape[1:])


def assert_close(actual, expected):
    """Of one shape and type, and within 30 n epsilon as in LAPACK's tests."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    size = max(expected.shape[-2:], default=1) * np.abs(expected).max(initial=1)
    np.testing.assert_allclose(actual, expected, 0, 30 * size * np.finfo(actual.dtype).eps)


def assert_orthonormal(q):
    gram = adjoint(q) @ q
    assert_close(gram, np.broadcast_to(np.eye(q.shape[-1], dtype=q.dtype), gram.shape))
