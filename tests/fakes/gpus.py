def nvidia_smi(folder, cards):
    """Put a program in `folder` that lists these cards."""
    program = folder / "nvidia-smi"
    program.write_text("\n".join(["#!/bin/sh", *(f"echo {card}" for card in cards)]))
    program.chmod(0o755)
