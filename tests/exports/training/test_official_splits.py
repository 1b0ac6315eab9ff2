"""Published label files keep their sides, and their missing images are counted, up to training."""

from modeling.release import Release
from tests import factories, needs

# The first and last row of each side.
EDGES = {"train": (0, 3135), "validation": (3136, 4999), "test": (5000, 6799)}


def test_privacyalert_is_split_by_position(cli, export, tmp_path):
    labels = needs.shared("data/privlex/privacyalert.csv")
    ids = [line.partition(",")[0] for line in labels.read_text().splitlines()[1:]]
    (tmp_path / "images").mkdir()
    for row in (row for rows in EDGES.values() for row in rows):
        (tmp_path / "images" / f"{ids[row]}.jpg").write_bytes(factories.jpeg(row))
    assert cli("import", labels, "--images", tmp_path / "images", status=1)["created"] == 6

    release = Release(export("v1").path)
    for side, examples in vars(release.privlex_split()).items():
        assert {each.id.partition(":")[2] for each in examples} == {ids[n] for n in EDGES[side]}
    assert release.manifest["counts"]["private_missing_images"] == 6794
