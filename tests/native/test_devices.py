"""Choosing a device. The tests of a GPU itself run where there is one."""

from contextlib import ExitStack, contextmanager
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from composition.toy_space import WORDS, P, U, V, fit, small

from distcomp import InputError
from distcomp.composition.gradient import GradientModel
from distcomp.composition.registry import registered
from distcomp.native import devices

GRADIENT = [name for name, kind in registered().items() if issubclass(kind, GradientModel)]
HAS_GPU = any(map(devices.computes, devices.gpus()))
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")


NO_ROOM = [
    torch.OutOfMemoryError(),
    RuntimeError("CUDA error: out of memory"),
    RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    RuntimeError("CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`"),
    RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED"),
    RuntimeError("CUSOLVER_STATUS_INTERNAL_ERROR, when calling `cusolverDnCreate(handle)`"),
    RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable"),
]


class TwoGpus:
    """A stand-in for torch.cuda, which notes the GPUs on which a real one would open a context."""

    def __init__(self):
        self.current, self.contexts, self.errors = "cuda:0", set(), {}

    def device_count(self):
        return 2

    def get_device_properties(self, number):
        return SimpleNamespace(uuid=f"serial{number}")

    @contextmanager
    def device(self, name):
        before, self.current = self.current, name
        try:
            yield
        finally:
            self.current = before

    def empty_cache(self):
        self.contexts.add(self.current)

    def ones(self, *shape, device):
        self.contexts.add(device)
        if device in self.errors:
            raise self.errors[device]
        return np.ones(shape)


@pytest.fixture
def cuda(monkeypatch, tmp_path):
    stand_in = TwoGpus()
    monkeypatch.setattr(torch, "cuda", stand_in)
    monkeypatch.setattr(torch, "ones", stand_in.ones)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    for name in ("gpus", "computes"):  # which remember the machine's own
        monkeypatch.setattr(devices, name, cache(getattr(devices, name).__wrapped__))
    monkeypatch.setattr(devices, "_opened", set())
    return stand_in


def test_tasks_at_once_share_out_the_gpus(cuda):
    def nested(depth):
        return devices.on_device(lambda name: [name, *nested(depth - 1)]) if depth else []

    assert nested(5) == ["cuda:0", "cuda:1", "cuda:0", "cuda:1", "cuda:0"]
    assert nested(1) == ["cuda:0"]
    for wanted in ("cuda:1", "cpu"):
        with devices.using(wanted):
            assert nested(2) == [wanted] * 2
    with devices.using("cuda:2"), pytest.raises(InputError, match="on cuda:0, cuda:1 here"):
        nested(1)


def test_a_worker_opens_only_the_gpu_that_it_uses(cuda):
    with devices.using("cuda:1"):
        assert devices.on_device(str) == "cuda:1"
    assert devices.on_device(lambda name: (name, cuda.current)) == ("cuda:1", "cuda:1")
    assert cuda.contexts == {"cuda:1"}


def failing_on_a_gpu(error):
    def work(name):
        if name != "cpu":
            raise error
        return name

    return work


@pytest.mark.parametrize("error", NO_ROOM, ids=str)
def test_what_a_gpu_cannot_hold_goes_to_the_cpu_unless_one_was_asked_for(cuda, error):
    assert devices.on_device(failing_on_a_gpu(error)) == "cpu"
    with devices.using("cuda"), pytest.raises(type(error)):
        devices.on_device(failing_on_a_gpu(error))


def test_another_error_is_not_hidden_by_the_cpu(cuda):
    with pytest.raises(RuntimeError, match="shapes"):
        devices.on_device(failing_on_a_gpu(RuntimeError("shapes cannot be multiplied")))


def test_a_gpu_that_was_full_at_first_is_used_later(cuda):
    cuda.errors = dict.fromkeys(["cuda:0", "cuda:1"], NO_ROOM[2])
    assert devices.on_device(str) == "cpu"
    cuda.errors = {}
    assert devices.on_device(str) == "cuda:0"


def test_a_gpu_that_is_listed_but_cannot_compute_is_passed_over(cuda):
    cuda.errors["cuda:0"] = RuntimeError("CUDA error: no kernel image is available")
    assert devices.on_device(str) == "cuda:1"
    with devices.using("cuda:0"), pytest.raises(InputError, match="on cuda:1 here"):
        devices.on_device(str)


def predictions(name, device, **settings):
    with devices.using(device):
        model = fit(small(name, epochs=5, **settings))
    assert model.facts_["device"] == device
    return model.predict(U, V, words=WORDS)


@needs_gpu
@pytest.mark.parametrize("optimizer", ["adam", "cg"])
@pytest.mark.parametrize("name", GRADIENT)
def test_a_gpu_agrees_with_the_cpu(name, optimizer):
    # The two draw other random numbers for dropout.
    settings = {"dropout": 0} if "dropout" in registered()[name].model_fields else {}
    ours, theirs = (predictions(name, d, optimizer=optimizer, **settings) for d in ("cuda", "cpu"))
    difference = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    print(name, optimizer, difference)
    assert difference < 1e-3


@needs_gpu
def test_a_full_gpu_leaves_the_fit_to_the_cpu():
    with ExitStack() as stack:
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(1e-6)
        stack.callback(torch.cuda.set_per_process_memory_fraction, 1.0)
        assert small("rect.bld", hidden=200_000, epochs=1).fit(U, V, P).facts_["device"] == "cpu"
