import itertools
import random

import PIL.Image
from django.urls import reverse

from curation.images import likeness
from curation.images.candidates import close_pairs
from curation.models import Record
from tests import factories, needs
from tests.curation.importing.samples import encoded, page, photograph, write


def groups(dataset="main"):
    found = {}
    records = Record.objects.filter(dataset__name=dataset).exclude(image__duplicate_group="")
    for record in records.select_related("image"):
        found.setdefault(record.image.duplicate_group, []).append(record)
    assert all(name == min(each.image.sha256 for each in found[name]) for name in found)
    return sorted(sorted(each.external_id for each in members) for members in found.values())


def copies(folder):
    original = photograph(1)
    return [
        write(folder / "a.png", encoded(original)),
        write(folder / "b.jpg", encoded(original.resize((160, 120)), "JPEG", quality=50)),
        write(folder / "c.webp", encoded(original.resize((256, 256)), "WEBP")),
        write(folder / "other.jpg", encoded(photograph(2), "JPEG")),
    ]


def test_resized_copies_group_in_any_order(cli, tmp_path):
    paths = copies(tmp_path)
    cli("import", tmp_path)
    for path in reversed(paths):
        cli("import", path, "--dataset", "one-by-one")
    assert groups() == groups("one-by-one") == [["a.png", "b.jpg", "c.webp"]]


def test_pages_of_one_form_and_plain_colours_stay_apart(cli, tmp_path):
    for number in range(5):
        write(tmp_path / f"page-{number}.png", encoded(page(number)))
        write(tmp_path / f"plain-{number}.png", encoded(PIL.Image.new("L", (64, 64), number * 5)))
    write(tmp_path / "scan.jpg", encoded(page(0).resize((300, 400)), "JPEG"))
    cli("import", tmp_path)
    assert groups() == [["page-0.png", "scan.jpg"]]


def test_one_real_photograph_is_there_twice(cli, monkeypatch):
    compared, look_alike = [], likeness.look_alike
    monkeypatch.setattr(likeness, "look_alike", lambda *two: compared.append(1) or look_alike(*two))
    cli("import", needs.shared("data/photos"), "--format", "images")
    assert groups() == [["coco256/COCO_train2014_000000305905.jpg", "coco_lvis/000000305905.jpg"]]
    assert len(compared) < 10


def test_the_index_finds_what_comparing_all_pairs_finds():
    chance = random.Random(0)
    prints = [chance.getrandbits(256) for _ in range(100)]
    prints += [
        each ^ sum(1 << bit for bit in chance.sample(range(256), chance.randrange(12)))
        for each in chance.choices(prints, k=100)
    ]
    is_new = bytes(chance.choices([0, 1], k=len(prints)))
    found = close_pairs(b"".join(each.to_bytes(32) for each in prints), is_new)
    assert sorted(tuple(sorted(pair)) for pair in found) == [
        (left, right)
        for left, right in itertools.combinations(range(len(prints)), 2)
        if (prints[left] ^ prints[right]).bit_count() < 30 and (is_new[left] or is_new[right])
    ]


def test_groups_stay_right_after_an_erasure(cli, tmp_path):
    cli("import", *copies(tmp_path))
    members = Record.objects.exclude(image__duplicate_group="").order_by("image__sha256")
    first, *rest = members.values_list("external_id", flat=True)
    cli("erase", first, "--yes")
    assert groups() == [sorted(rest)]
    cli("erase", rest[0], "--yes")
    assert groups() == []


def test_admins_see_both_kinds_of_group(cli, tmp_path, dataset, cast, pages, api):
    cli("import", *copies(tmp_path))
    shared = factories.image(dataset)
    twins = [factories.record(dataset, image=shared).external_id for _ in range(2)]
    for kind, members in {"near": ["a.png", "b.jpg", "c.webp"], "exact": twins}.items():
        listed = api(cast.admin).get(
            reverse("imports-api:duplicates", args=["main"]), {"kind": kind}
        )
        (group,) = listed.json()["results"]
        assert [each["source_id"] for each in group["records"]] == members
        shown = pages(cast.admin).get(reverse("imports:duplicates", args=["main"]), {"kind": kind})
        assert members[1] in shown.text and "other.jpg" not in shown.text
