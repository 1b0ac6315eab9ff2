"""Which GPUs torch can use, and why it cannot use the others. It imports no torch itself."""

import os
import subprocess
import warnings
from typing import Any, NamedTuple

BUILDS = "from https://pytorch.org/get-started/locally/"
NVIDIA_SMI_SECONDS = 20


class Survey(NamedTuple):
    # torch's name for each usable GPU, by its UUID.
    usable: dict[str, str]
    # For each one that is not usable, the cause and the remedy.
    faults: list[str]


def nvidia_cards() -> list[str]:
    """The names of the cards that the driver lists. Needs no torch."""
    try:
        listed = subprocess.run(
            ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"],
            capture_output=True,
            text=True,
            check=True,
            timeout=NVIDIA_SMI_SECONDS,
        )
    except (OSError, subprocess.SubprocessError):
        return []
    return listed.stdout.strip().splitlines()


def survey(torch: Any) -> Survey:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return Survey({}, [])
    # torch warns of the same faults, less plainly.
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return Survey({}, [_why_no_cuda(torch, cards[0])] if (cards := nvidia_cards()) else [])
        found = Survey({}, [])
        for number in range(torch.cuda.device_count()):
            card = torch.cuda.get_device_properties(number)
            if fault := _lack_of_kernels(torch, card):
                found.faults.append(fault)
            else:
                found.usable[str(card.uuid)] = f"cuda:{number}"
        return found


def _why_no_cuda(torch: Any, card: str) -> str:
    if not torch.version.cuda:
        return (
            f"torch {torch.__version__} is a CPU build, so it cannot use the {card}. "
            f"Install a CUDA build {BUILDS}"
        )
    reason = "no reason is given"
    try:
        torch.cuda.init()
    except RuntimeError as error:
        reason = str(error).partition("\n")[0]
    if "too old" in reason:
        return (
            f"The driver of the {card} is too old for torch's CUDA {torch.version.cuda} build. "
            f"Update the driver, or install a build for an older CUDA {BUILDS}"
        )
    return f"torch cannot reach the {card}: {reason}"


def _lack_of_kernels(torch: Any, card: Any) -> str:
    """Compiled code (sm_80) runs on later 8.x cards, and PTX (compute_80) on any later one."""
    capability = 10 * card.major + card.minor
    # ROCm's names, such as gfx90a, say nothing of this kind.
    names = [name.partition("_") for name in torch.cuda.get_arch_list() if "_" in name]
    built = [(kind, int(number.rstrip("af"))) for kind, _, number in names]
    if not built or any(
        code <= capability and (kind == "compute" or code // 10 == card.major)
        for kind, code in built
    ):
        return ""
    too_old = capability < min(code for _, code in built)
    age, cuda = ("old", "an older") if too_old else ("new", "a newer")
    return (
        f"The {card.name} (compute capability {card.major}.{card.minor}) is too {age} for torch's "
        f"CUDA {torch.version.cuda} build. Install a build for {cuda} CUDA {BUILDS}"
    )
