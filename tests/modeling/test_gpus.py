"""No GPU is needed: torch and nvidia-smi are stand-ins."""

import sys
from types import SimpleNamespace

import pytest

from modeling import gpus
from modeling.errors import ModelingError
from modeling.runtime import choose_device
from pairveil.core.errors import UserError
from pairveil.core.launcher import machine
from tests import needs
from tests.fakes.gpus import nvidia_smi

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]
CUDA_12 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90a"]
CARDS = {"Tesla V100": (7, 0), "RTX 4090": (8, 9), "RTX 5090": (12, 0), "Future": (13, 0)}
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12080). Please update"


@pytest.fixture
def install(monkeypatch, tmp_path):
    def stand_ins(*cards, cuda="13.0", kernels=CUDA_13, failure=None):
        def init():
            raise RuntimeError(failure)

        def properties(number):
            major, minor = CARDS[cards[number]]
            return SimpleNamespace(name=cards[number], major=major, minor=minor, uuid=number)

        torch = SimpleNamespace(__version__="2.13.0", version=SimpleNamespace(cuda=cuda))
        torch.empty = lambda *_, device: None
        torch.cuda = SimpleNamespace(
            is_available=lambda: bool(cards and cuda and not failure),
            init=init,
            device_count=lambda: len(cards),
            get_device_properties=properties,
            get_arch_list=lambda: kernels,
        )
        monkeypatch.setitem(sys.modules, "torch", torch)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        monkeypatch.setenv("PATH", str(tmp_path))
        if cards:
            nvidia_smi(tmp_path, cards)

    return stand_ins


@pytest.mark.parametrize(
    ("card", "torch", "cause"),
    [
        ("Tesla V100", {}, "(compute capability 7.0) is too old for torch's CUDA 13.0 build"),
        ("RTX 5090", {"cuda": "12.6", "kernels": CUDA_12}, "is too new for torch's CUDA 12.6"),
        ("RTX 4090", {"failure": OLD_DRIVER}, "driver of the RTX 4090 is too old"),
        ("RTX 4090", {"failure": "Error 802: system not yet initialized"}, "Error 802"),
        ("RTX 4090", {"cuda": None}, "is a CPU build, so it cannot use the RTX 4090"),
    ],
)
def test_commands_and_workers_name_what_a_gpu_lacks(
    install, monkeypatch, capsys, card, torch, cause
):
    install(card, **torch)
    assert choose_device() == "cpu"
    assert cause in capsys.readouterr().err
    with pytest.raises(ModelingError) as refused:
        choose_device("cuda")
    assert cause in str(refused.value)

    monkeypatch.setattr(machine, "survey_gpus", lambda: gpus.survey(sys.modules["torch"]))
    with pytest.raises(UserError) as refused:
        machine.devices.__wrapped__()
    assert cause in str(refused.value)

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert list(machine.devices.__wrapped__().values()) == ["cpu"]


@pytest.mark.parametrize(
    ("cards", "kernels", "device"),
    [
        ([], CUDA_13, "cpu"),
        (["RTX 4090"], CUDA_13, "cuda:0"),
        (["Future"], CUDA_13, "cuda:0"),
        (["Tesla V100"], CUDA_12, "cuda:0"),
        (["Tesla V100"], ["gfx90a"], "cuda:0"),
    ],
)
def test_a_sound_machine_gets_no_warning(install, capsys, cards, kernels, device):
    install(*cards, kernels=kernels)
    assert (choose_device(), capsys.readouterr().err) == (device, "")


def test_a_card_that_is_too_old_is_passed_over(install):
    install("Tesla V100", "RTX 4090")
    assert choose_device() == choose_device("cuda:1") == "cuda:1"


@pytest.mark.ml
def test_the_real_torch_is_surveyed_in_a_process_of_its_own(tmp_path, monkeypatch):
    torch = needs.module("torch")
    nvidia_smi(tmp_path, ["RTX 4090"])
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    usable, faults = machine.survey_gpus()
    assert usable if torch.cuda.is_available() else "RTX 4090" in faults[0]
