"""Authors and posts are found however people paste them."""

import unicodedata

import pytest

from curation import identity
from curation.importing.importer import import_rows
from curation.models import Record
from tests.curation.erasure.test_erase import ids, row

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "Zoé") for form in ("NFC", "NFD"))


@pytest.mark.parametrize(
    "arguments",
    [
        ("--author", "https://www.reddit.com/user/Made_Up/?utm_source=share&utm_medium=ios"),
        ("--author", "https://old.reddit.com/user/made_up/submitted/"),
        ("--author", "reddit.com/u/made_up/comments/#top"),
        ("--author", "<https://www.reddit.com/r/u_made_up/>"),
        ("--author", "[u/made\\_up](https://www.reddit.com/user/made_up/)"),
        ("--author", "@made_up"),
        ("--author", "made_up\u200b"),
        ("u/made_up",),
        ("https://www.reddit.com/user/made_up/submitted/?sort=top",),
    ],
)
def test_an_author(dataset, cli, arguments):
    import_rows(dataset, [row("a", 1, author="made_up"), row("b", 2, author="submitted")])
    result = cli("erase", *arguments, "--yes")
    assert ids() == ["b"] and "made" not in str(result).lower()
    assert import_rows(dataset, [row("c", 3, author="Made_Up")]).erased == 1


@pytest.mark.parametrize(
    "link",
    [
        "redd.it/1abc20",
        "https://redd.it/1ABC20?utm_source=share",
        "https://www.reddit.com/1abc20",
        "/r/rooms/comments/1abc20/my_room/",
        "https://np.reddit.com/r/rooms/comments/1abc20/comment/k9x/?context=3",
        "https://www.reddit.com/user/someone/comments/1abc20/my_room/",
        "reddit.com/gallery/1abc20.",
    ],
)
def test_a_post(dataset, cli, link):
    import_rows(dataset, [row("1abc20_x", 1, post_id="1abc20"), row("b", 2, author="someone")])
    cli("erase", link, "--yes")
    assert ids() == ["b"]


def test_a_post_that_is_not_here_yet_is_kept_out_and_a_record_of_its_number_stays(dataset, cli):
    import_rows(dataset, [row("123456", 1, "TextVQA")])
    [refusal] = cli("erase", "redd.it/123456", "--yes", status=1)["refused"]
    assert "leave it out" in refusal["reason"] and ids() == ["123456"]
    assert import_rows(dataset, [row("123456", 2, post_id="123456")]).erased == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("https://www.reddit.com/r/rooms/s/AbC123",), "Share button"),
        (("--author", "https://www.reddit.com/u/fern/s/AbC123"), "Share button"),
        (("--author", "https://www.reddit.com/user/fern/comments/a/title/"), "not an author"),
    ],
)
def test_a_link_that_names_no_author_for_certain_erases_nothing(dataset, cli, arguments, words):
    import_rows(dataset, [row("a", 1, author="fern", post_id="a")])
    result = cli("erase", *arguments, "--yes", status=1)
    assert words in result["refused"][0]["reason"] and "fern" not in str(result)
    assert ids() == ["a"] and not dataset.tombstones.exists()


@pytest.mark.parametrize(("stored", "typed"), [(COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED)])
def test_another_unicode_form(dataset, cli, stored, typed):
    import_rows(dataset, [row(f"{stored}.jpg", 1, stored), row("b", 2, author=stored), row("c", 3)])
    # As the first release hashed it.
    unnormalised = identity._keyed("author", stored.casefold())
    Record.objects.filter(external_id="c").update(author_hash=unnormalised)
    arguments = ("erase", f"{typed}.jpg", "--source", typed, "--author", typed, "--yes")
    assert cli(*arguments)["erased"] == 3
    assert cli(*arguments)["already_erased"] == 2


@pytest.mark.parametrize("written", ["https://www.reddit.com/user/fern/", "user/7"])
def test_an_author_whom_the_first_release_hashed_as_a_link(dataset, cli, written):
    import_rows(dataset, [row("a", 1)])
    Record.objects.update(author_hash=identity._keyed("author", written))
    assert cli("erase", "--author", written, "--yes")["erased"] == 1


def test_an_older_tombstone_keeps_out_every_form_of_the_name(dataset):
    hashed = identity._keyed("author", DECOMPOSED.casefold())
    dataset.tombstones.create(digest=identity.author_tombstone(hashed))
    assert (
        import_rows(dataset, [row("a", 1, author=COMPOSED), row("b", 2, author=DECOMPOSED)]).erased
        == 2
    )


def test_an_id_that_also_reads_as_a_source_and_an_id_needs_its_source(dataset, cli):
    import_rows(dataset, [row("A:7", 1, "B"), row("7", 2, "A")])
    assert "--source" in cli("erase", "A:7", "--yes", status=1)["error"]
    cli("erase", "A:7", "--source", "B", "--yes")
    assert ids() == ["7"]


def test_an_id_that_also_reads_as_a_profile_does_not_erase_that_author(dataset, cli):
    import_rows(dataset, [row("user/7", 1, "A"), row("user/8", 2, "A"), row("b", 3, author="8")])
    cli("erase", "user/7", "--yes")
    assert "is an author, and an id" in cli("erase", "user/8", "--yes", status=1)["error"]
    cli("erase", "user/8", "--source", "A", "--yes")
    assert ids() == ["b"]
