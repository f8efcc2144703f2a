import os

import numpy as np
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


class Place:
    """A library and a device, with the ways there and back."""

    def __init__(self, put, get):
        self.put, self.get = put, get
        self.array_type = type(put(np.ones(1)))

    def call(self, function, *arguments, **options):
        """Calls on NumPy arrays, and checks that they stay and that results are the library's."""
        pairs = []

        def send(x):
            if isinstance(x, np.ndarray):
                pairs.append((x, self.put(x.copy())))
                return pairs[-1][1]
            return tuple(map(send, x)) if isinstance(x, tuple) else x

        def fetch(x):
            if x is None:
                return None
            if isinstance(x, tuple):
                return tuple(map(fetch, x))
            assert isinstance(x, self.array_type | np.generic)
            assert x.device == pairs[0][1].device
            return self.get(x)

        results = fetch(function(*send(arguments), **options))
        for original, sent in pairs:
            np.testing.assert_array_equal(self.get(sent), original)
        return results


def open_place(name):
    if name == "numpy":
        return Place(np.asarray, np.asarray)
    library, device = name.split("-")
    xp = pytest.importorskip(library)
    if library == "jax":
        xp.config.update("jax_enable_x64", True)
        try:
            there = xp.devices(device)[0]
        except RuntimeError:
            pytest.skip("JAX has no such device")
        return Place(lambda x: xp.device_put(x, there), np.asarray)
    if device == "cuda" and not xp.cuda.is_available():
        pytest.skip("there is no GPU")
    if library == "cupy":
        return Place(xp.asarray, xp.asnumpy)
    return Place(lambda x: xp.as_tensor(x, device=device), lambda x: x.cpu().numpy())


@pytest.fixture(
    scope="session", params=["numpy", "torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"]
)
def place(request):
    return open_place(request.param)


@pytest.fixture(params=["float32", "float64", "complex64", "complex128"])
def dtype(request):
    return np.dtype(request.param)


@pytest.fixture(params=[(), (2, 3)], ids=["lone", "batch"])
def batch(request):
    return request.param
