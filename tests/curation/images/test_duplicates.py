import itertools
import random
from collections import Counter

import PIL.Image
import pytest
from django.urls import reverse

from curation.images import likeness, matching
from curation.images.candidates import neighbours
from curation.importing.importer import import_rows
from curation.models import Record
from curation.rows import Row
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


@pytest.mark.parametrize("originals", [100, 1], ids=["few copies of each", "a crowd"])
def test_the_index_finds_what_comparing_all_pairs_finds(originals):
    chance = random.Random(0)
    prints = [chance.getrandbits(256) for _ in range(100)]
    prints += [
        each ^ sum(1 << bit for bit in chance.sample(range(256), chance.randrange(12)))
        for each in chance.choices(prints[:originals], k=100)
    ]
    chance.shuffle(prints)
    found = neighbours(b"".join(each.to_bytes(32) for each in prints), first_new=80)
    assert sorted((other, new) for new, others in found for other in others) == [
        (left, right)
        for left, right in itertools.combinations(range(len(prints)), 2)
        if (prints[left] ^ prints[right]).bit_count() < 30 and right >= 80
    ]


@pytest.fixture
def work(monkeypatch):
    """Counts the images that are decoded, and the comparisons of two images."""
    counts = Counter()

    def counting(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: counts.update([name]) or function(*given))

    counting(likeness, "detail")
    counting(likeness, "look_alike")
    counting(matching._Outlines, "differ")
    return counts


def import_pictures(dataset, pictures):
    contents = (encoded(each, compress_level=1) for each in pictures)
    import_rows(dataset, (Row("", "Scans", str(n), lambda c=c: c) for n, c in enumerate(contents)))


def form(seed):
    """The same but for one line."""
    sheet, chance = PIL.Image.new("L", (128, 128), 255), random.Random(seed)
    sheet.paste(photograph(0, (128, 56)))
    sheet.paste(PIL.Image.frombytes("L", (32, 2), chance.randbytes(64)).resize((96, 4)), (16, 90))
    return sheet


def test_pages_of_one_form_cost_a_few_comparisons_each(dataset, work):
    import_pictures(dataset, [*map(form, range(300)), form(7).resize((100, 100))])
    assert groups() == [["300", "7"]]
    assert work["detail"] < 3 * 300 and work["look_alike"] < 2 * 300 and work["differ"] < 8 * 300


def test_pages_that_only_their_pixels_tell_apart_cost_no_more_than_a_limit(
    dataset, work, monkeypatch
):
    monkeypatch.setattr(matching, "MISSES_AT_FIRST", 0)
    import_pictures(dataset, (form(n).resize((128 + n, 128)) for n in range(40)))
    assert 40 < work["look_alike"] <= 40 * matching.MISSES_PER_IMAGE


def test_near_identical_images_cost_one_comparison_each_and_erasing_one_costs_none(
    dataset, cli, work
):
    frames = [photograph(1, (64, 48)) for _ in range(300)]
    for number, frame in enumerate(frames):
        frame.putpixel(divmod(number, 48), (0, 0, 0))
    import_pictures(dataset, frames)
    assert work["look_alike"] == work["differ"] == 299

    work.clear()
    first = Record.objects.earliest("image__sha256").external_id
    cli("erase", first, "--yes")
    assert not work and [len(members) for members in groups()] == [299]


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
