"""Layouts, types, broadcasting, streams and threads."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import flag_linalg as fl
import numpy as np
import pytest
from flag_linalg._libraries import library_of
from matrices import assert_close, definite, random, well_conditioned

VIEWS = {
    "transposed": lambda x: x.swapaxes(-1, -2),
    "with gaps": lambda x: x[:, :, 1::2, ::2],
    "uneven members": lambda x: x[:, 1:],
    "interleaved": lambda x: x.reshape(6, 6, 12).swapaxes(0, 2),
    "one member": lambda x: x[1, 2],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_strides(place, view):
    x = random((3, 4, 6, 6))
    assert_close(place.get(fl.svdvals(view(place.put(x)))), np.linalg.svdvals(view(x)))


def test_negative_and_zero_strides(place):
    x = random((3, 6, 6))
    there, xp = place.put(x), library_of(place.put(x)).xp
    assert_close(place.get(fl.inv(xp.flip(there, (0, 1)))), np.linalg.inv(x[::-1, ::-1]))
    ones = xp.broadcast_to(place.put(np.ones(1)), (3, 6, 2))
    assert_close(place.get(fl.solve(there, ones)), np.linalg.solve(x, np.ones((6, 2))))


def test_lists_keep_their_digits(place):
    a, b = well_conditioned((2, 2)), [0.1, 0.7]
    assert_close(place.call(fl.solve, a, b), np.linalg.solve(a, b))


def test_unsigned_pivots(place):
    a, b = well_conditioned((4, 4)), np.ones(4)
    lu, piv = place.call(fl.lu_factor, a)
    for dtype in "u1", "u4", "u8":
        assert_close(place.call(fl.lu_solve, (lu, piv.astype(dtype)), b), np.linalg.solve(a, b))


def test_what_only_numpy_has():
    x = random((4, 6, 6))
    records = np.zeros((6, 6), "i1, f8")
    records["f1"] = x[0]
    for a in [
        x[::-1, ::-1],
        np.broadcast_to(x[0], (4, 6, 6)),
        np.broadcast_to(x[0, 0], (6, 6)),
        np.lib.stride_tricks.sliding_window_view(x.ravel()[:11], 6),
        x.astype(">f8"),
        records["f1"],
        np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape),
        x.tolist(),
    ]:
        assert_close(fl.svdvals(a), np.linalg.svdvals(a))


@pytest.mark.parametrize(
    "left, right", [((), (3,)), ((3,), ()), ((2, 1), (3,)), ((1,), (2, 3)), ((1,), (1, 1))]
)
def test_broadcasting(place, left, right):
    a, b = definite((*left, 5, 5)), random((*right, 5, 2))
    x = np.linalg.solve(a, b)
    assert_close(place.call(fl.solve, a, b), x)
    assert_close(place.call(fl.lstsq, a, b)[0], x)
    assert_close(place.call(fl.lu_solve, place.call(fl.lu_factor, a), b), x)
    assert_close(place.call(fl.cho_solve, (np.linalg.cholesky(a), True), b), x)
    assert_close(place.call(fl.solve_triangular, a, b), np.linalg.solve(np.triu(a), b))
    ab = a[..., :1, :]
    assert_close(place.call(fl.solve_banded, (0, 0), ab, b), b / ab.mT)


@pytest.mark.parametrize(
    "left, right",
    [("i4", "i8"), ("f4", "i1"), ("?", "f4"), ("f4", "c8"), ("f8", "c8"), ("c8", "u1")],
)
def test_promotion(place, left, right):
    a, b = np.array([[1, 1], [0, 1]], left), np.array([3, 1], right)
    assert_close(place.call(fl.solve, a, b), np.linalg.solve(a, b))


@pytest.mark.parametrize("shape", [(0, 0), (0, 3, 3), (2, 0, 0), (3, 0), (2, 0, 3)])
def test_empty(place, shape):
    a = np.zeros(shape)
    square = ["cholesky", "inv", "det", "eigvalsh"] if shape[-1] == shape[-2] else []
    for name in ["pinv", "svdvals", *square]:
        assert_close(place.call(getattr(fl, name), a), getattr(np.linalg, name)(a))
    for ours, theirs in zip(place.call(fl.qr, a, "full"), np.linalg.qr(a, "complete"), strict=True):
        assert_close(ours, theirs)
    assert_close(place.call(fl.lstsq, a, np.ones(shape[-2]))[0], np.zeros(shape[:-2] + shape[-1:]))
    assert not place.call(fl.matrix_rank, a).any()


@pytest.mark.parametrize("shape", [(70000, 3, 3), (800, 800)])
def test_more_than_a_context_keeps(place, shape):
    a, b = random(shape) / 99 + np.eye(shape[-1]), np.ones(shape[-1])
    assert_close(place.call(fl.solve, a, b), np.linalg.solve(a, b))


def test_threads():
    matrices = [well_conditioned((n, n)) for n in range(40, 56)]
    with ThreadPoolExecutor(4) as pool:
        for a, x in zip(matrices, pool.map(fl.inv, matrices), strict=True):
            assert_close(x, np.linalg.inv(a))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_process(place):
    """It ends the contexts of the other threads, and has none of the parent's helper threads."""
    a = well_conditioned((400, 400))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(place.call, fl.inv, a).result()
        x = fl.inv(a)
        if (child := os.fork()) == 0:
            signal.alarm(20)
            try:
                os._exit(not np.allclose(fl.inv(a), x))
            finally:
                os._exit(2)
        assert os.waitpid(child, 0)[1] == 0
        assert_close(pool.submit(place.call, fl.inv, a).result(), x)


def test_a_pytorch_without_the_c_functions_of_dlpack(place):
    if place.array_type.__name__ != "Tensor":
        pytest.skip("only PyTorch's are used")
    older = type("Older", (place.array_type,), {})
    a = well_conditioned((2, 4, 4))
    with mock.patch.object(library_of(place.put(a)), "exchange", None):
        assert_close(place.get(fl.inv(place.put(a).as_subclass(older))), np.linalg.inv(a))


def test_lazy_conjugates_and_gradients():
    torch = pytest.importorskip("torch")
    a = well_conditioned((4, 4), "complex128")
    assert_close(fl.inv(torch.tensor(a).conj()).numpy(), np.linalg.inv(a.conj()))
    assert_close(fl.inv(torch.tensor(a).conj().imag).numpy(), np.linalg.inv(-a.imag))
    with torch.no_grad():
        assert_close(fl.inv(torch.tensor(a, requires_grad=True)).numpy(), np.linalg.inv(a))
    with pytest.raises(ValueError, match="gradients"):
        fl.inv(torch.tensor(a, requires_grad=True))
    with pytest.raises(TypeError, match="one library"):
        fl.solve(torch.tensor(a), a)


@pytest.mark.filterwarnings("ignore")
def test_what_pytorch_cannot_follow():
    torch = pytest.importorskip("torch")
    a, forward = torch.eye(2), torch.autograd.forward_ad
    with pytest.raises(TypeError, match="trace"):
        torch.jit.trace(lambda x: fl.inv(x), a)
    with pytest.raises(RuntimeError, match=r"storage$"):
        fl.inv(a.to_sparse())
    with forward.dual_level(), pytest.raises(ValueError, match="gradients"):
        fl.inv(forward.make_dual(a, a))


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return torch


def test_the_callers_stream(torch):
    """The input is written late on that stream, and the call does not wait for it."""
    a = definite((300, 300))
    source, late = torch.tensor(a).cuda(), torch.zeros(a.shape, dtype=torch.float64).cuda()
    fl.cholesky(source, status=fl.Status())
    stream = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(1_000_000_000)
        late.copy_(source)
        lower = fl.cholesky(late, status=fl.Status())
        assert not stream.query()
        assert_close(lower.cpu().numpy(), np.linalg.cholesky(a))


def test_a_graph(torch):
    a, status = torch.tensor(definite((3, 8, 8))).cuda(), fl.Status()
    fl.cholesky(a, status=status)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        fl.cholesky(a, status=status)
    a[1, 4, 4] = -1
    graph.replay()
    assert status.column.tolist() == [0, 5, 0]
