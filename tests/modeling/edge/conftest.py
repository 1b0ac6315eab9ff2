from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def lab(tmp_path_factory, checkpoint):
    """A finished run with a filter of each kind, and a new photograph with a sign."""
    from tests.modeling.signs import scene, signs_run

    folder, model = tmp_path_factory.mktemp("signs"), checkpoint("idefics3")
    metrics = signs_run(folder, model, "redact", "tgap", "perturbation")
    scene("new", (0.25, 0.25, 0.75, 0.5)).save(folder / "photo.png")
    return SimpleNamespace(
        folder=folder,
        model=model,
        metrics=metrics,
        photo=folder / "photo.png",
        filter=lambda method: folder / f"run/seed-0/{method}.safetensors",
    )
