from functools import cache

import pytest


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """`checkpoint(family)` is the folder of a tiny random-weight model."""
    from tests.modeling.vlm.tiny import save_checkpoint

    return cache(lambda family: str(save_checkpoint(family, tmp_path_factory.mktemp(family))))


@pytest.fixture(scope="session")
def load(checkpoint):

    from modeling.vlm.loading import load_source

    return cache(lambda family: load_source(checkpoint(family), device="cpu", precision="float32"))


@pytest.fixture(scope="session")
def source(load):
    return load("idefics3")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Tiny models are many times slower when threads fight for a busy machine."""
    try:
        import torch
        from threadpoolctl import threadpool_limits
    except ModuleNotFoundError:
        yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield
    torch.set_num_threads(threads)
