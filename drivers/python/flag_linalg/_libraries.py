"""What DLPack leaves to each array library: making arrays, and naming its stream and device."""

import sys
from typing import Any

import numpy

Array = Any
Shape = tuple[int, ...]

_CUDA_DEVICES = (2, 13)  # DLPack's numbers for device and managed memory
_DEFAULT_STREAM = 1  # DLPack's number for it, which is also CUDA's


class Library:
    """Any library of the array API."""

    # Whether it orders its own work after what is queued on `stream`. If not, every call waits.
    has_streams = False

    # Whether there is nothing for `select` to do.
    has_one_gpu = False

    # A function of (like, shape, strides, dtype=like's), quicker than `empty` and `finish`.
    empty_strided: Any = None

    # A capsule with DLPack's C functions, which are quicker than `export` and `stream`.
    exchange: object = None

    def __init__(self, xp: Any) -> None:
        self.xp = xp

    def adopt(self, x: Any, like: Array = None) -> Array:
        """x as an array that `export` takes. A list goes to the device of `like`."""
        if hasattr(x, "__dlpack__"):
            return x
        return self.xp.asarray(numpy.array(x), device=like.device)  # PyTorch would take float32

    def stream(self, x: Array) -> tuple[int | None, object]:
        """The current stream of x's device or None for the CPU, and what keeps it alive."""
        return _DEFAULT_STREAM if x.__dlpack_device__()[0] in _CUDA_DEVICES else None, None

    def select(self, device: int) -> int:
        """Makes a CUDA device current, and gives the one before."""
        return device

    def export(self, x: Array, stream: int | None) -> object:
        try:
            return x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return x.__dlpack__(stream=stream)

    def has_double(self) -> bool:
        return "float64" in self.xp.__array_namespace_info__().dtypes()

    def convert(self, x: Array, dtype: str) -> Array:
        return self.xp.astype(x, getattr(self.xp, dtype))

    def pack(self, x: Array, shape: Shape) -> Array:
        """A new array by rows, with x broadcast to a shape."""
        packed = self.xp.empty(shape, dtype=x.dtype, device=x.device)
        packed[...] = x
        return packed

    def empty(self, like: Array, shape: Shape, dtype: Any) -> Array:
        return self.xp.empty(shape, dtype=dtype, device=like.device)

    def finish(self, x: Array, shape: Shape, transpose: bool) -> Array:
        """The result of this shape, from the array that `empty` gave for it."""
        return x.mT if transpose else x


class NumPy(Library):
    def adopt(self, x: Any, like: Array = None) -> Array:
        if not hasattr(x, "__array__") and hasattr(x, "__dlpack__"):
            return numpy.from_dlpack(x)
        x = numpy.asarray(x)
        if x.dtype.kind not in "biufc" or x.dtype.char in "gG":
            raise TypeError(f"the type {x.dtype} is not supported")
        if x.dtype.isnative and not any(stride % x.itemsize for stride in x.strides):
            return x
        return x.astype(x.dtype.newbyteorder("="))

    def stream(self, x: Array) -> tuple[int | None, object]:
        return None, None

    def has_double(self) -> bool:
        return True

    def finish(self, x: Array, shape: Shape, transpose: bool) -> Array:
        return super().finish(x, shape, transpose) if shape else x[()]


class PyTorch(Library):
    has_streams = True

    def __init__(self, xp: Any) -> None:
        super().__init__(xp)
        self.has_one_gpu = xp.cuda.device_count() == 1
        self.empty_strided = xp.Tensor.new_empty_strided
        self.exchange = getattr(xp.Tensor, "__dlpack_c_exchange_api__", None)
        self._tensor = xp.Tensor
        self._to_dlpack = xp.utils.dlpack.to_dlpack
        self._is_tracing = getattr(xp._C, "_is_tracing", xp.jit.is_tracing)
        self._forward = xp.autograd.forward_ad
        self._raw_stream = getattr(  # the public way takes as long as a small factorization
            xp._C, "_cuda_getCurrentRawStream", lambda k: xp.cuda.current_stream(k).cuda_stream
        )

    def adopt(self, x: Any, like: Array = None) -> Array:
        if not isinstance(x, self._tensor):
            return super().adopt(x, like)
        if (x.requires_grad and self.xp.is_grad_enabled()) or (
            getattr(self._forward, "_current_level", 0) >= 0
            and self._forward.unpack_dual(x).tangent is not None
        ):
            raise ValueError("FLAG computes no gradients: pass tensor.detach()")
        if self._is_tracing():  # the trace would hold the allocation of the results, and no more
            raise TypeError("FLAG cannot run under torch.jit.trace")
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def stream(self, x: Array) -> tuple[int | None, object]:
        return self._raw_stream(x.get_device()) if x.is_cuda else None, None

    def select(self, device: int) -> int:
        before: int = self.xp.cuda.current_device()
        if before != device:
            self.xp.cuda.set_device(device)
        return before

    def export(self, x: Array, stream: int | None) -> object:
        return self._to_dlpack(x)

    def has_double(self) -> bool:
        return True

    def convert(self, x: Array, dtype: str) -> Array:
        return x.to(getattr(self.xp, dtype))


class CuPy(Library):
    has_streams = True

    def adopt(self, x: Any, like: Array = None) -> Array:
        if hasattr(x, "__dlpack__"):
            return x
        with like.device:
            return self.xp.asarray(x)

    def stream(self, x: Array) -> tuple[int | None, object]:
        stream = self.xp.cuda.get_current_stream(x.device.id)
        return stream.ptr, stream

    def select(self, device: int) -> int:
        before: int = self.xp.cuda.runtime.getDevice()
        if before != device:
            self.xp.cuda.runtime.setDevice(device)
        return before

    def export(self, x: Array, stream: int | None) -> object:
        return x.__dlpack__(stream=-1)  # the work goes to CuPy's own stream

    def has_double(self) -> bool:
        return True

    def convert(self, x: Array, dtype: str) -> Array:
        return x.astype(dtype)

    def pack(self, x: Array, shape: Shape) -> Array:
        return self.xp.broadcast_to(x, shape).copy(order="C")

    def empty(self, like: Array, shape: Shape, dtype: Any) -> Array:
        return self.xp.empty(shape, dtype)

    def finish(self, x: Array, shape: Shape, transpose: bool) -> Array:
        return x.swapaxes(-1, -2) if transpose else x


class Jax(Library):
    """Its arrays never change, so FLAG fills each new one before anything else has seen it."""

    def __init__(self, xp: Any) -> None:
        super().__init__(xp)
        self._zeros: dict[object, Any] = {}

    def adopt(self, x: Any, like: Array = None) -> Array:
        if isinstance(x, sys.modules["jax"].core.Tracer):
            raise TypeError("FLAG cannot run under jit, vmap or grad")
        return super().adopt(x, like)

    def pack(self, x: Array, shape: Shape) -> Array:
        return self.xp.broadcast_to(x, shape).copy()

    def empty(self, like: Array, shape: Shape, dtype: Any) -> Array:
        """A compiled function takes a tenth of the time of jax.numpy.empty."""
        device, jax = like.device, sys.modules["jax"]
        if device not in self._zeros:
            there = jax.sharding.SingleDeviceSharding(device)
            self._zeros[device] = jax.jit(self.xp.zeros, static_argnums=(0, 1), out_shardings=there)
        return self._zeros[device](shape or (1,), dtype)  # a scalar might be a cached constant

    def finish(self, x: Array, shape: Shape, transpose: bool) -> Array:
        return super().finish(x, shape, transpose) if shape else x.reshape(())


_NUMPY = NumPy(numpy)
_BY_NAMESPACE: dict[str, Library] = {"numpy": _NUMPY}


def _namespace_of(x: Any) -> Any:
    for name, array_type in (("torch", "Tensor"), ("cupy", "ndarray")):
        if isinstance(x, getattr(sys.modules.get(name), array_type, ())):
            return sys.modules[name]
    return x.__array_namespace__() if hasattr(x, "__array_namespace__") else numpy


def library_of(x: Any) -> Library:
    """NumPy stands in for whatever has no library, such as a list."""
    xp = _namespace_of(x)
    if xp.__name__ not in _BY_NAMESPACE:
        kind = {"torch": PyTorch, "cupy": CuPy, "jax.numpy": Jax}.get(xp.__name__, Library)
        _BY_NAMESPACE.setdefault(xp.__name__, kind(xp))
    return _BY_NAMESPACE[xp.__name__]
