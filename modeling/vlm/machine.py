"""Where and how models run. Needs no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    """How models are loaded. `device` and `precision` may be "auto"."""

    device: str = "auto"
    precision: str = "auto"
    trust_remote_code: bool = False
