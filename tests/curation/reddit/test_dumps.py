import json

import pytest
import zstandard

from curation.models import Record, Source
from curation.reddit import dump_files
from tests import factories, needs
from tests.fakes.reddit import comment

BASIS = ("--basis", "Ethics 24-117")


def lines(*things):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in things)


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        content = content.encode() if isinstance(content, str) else content
        (path := tmp_path / name).write_bytes(content)
        return path

    return write


def test_the_sample_dump_drops_the_post_that_was_deleted_later(reddit, cli):
    path = needs.shared("data/reddit/RS_sample.zst")
    result = cli("import", path, *BASIS)
    assert (result["created"], result["skipped"]["deleted"]) == (19, 4)
    assert not Record.objects.filter(post_id="zz0001").exists()
    assert set(Record.objects.values_list("origin", flat=True)) == {"dump"}

    reddit.requests.clear()
    assert cli("import", path)["unchanged"] == 19 and not reddit.requests


@pytest.mark.parametrize(
    "written",
    [
        lambda posts: lines(*posts),
        lambda posts: lines(*posts).replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        lambda posts: lines(*posts).encode("utf-16"),
        lambda posts: json.dumps(posts, indent=2),
        lambda posts: lines(*({"kind": "t3", "data": each} for each in posts)),
        lambda posts: b"".join(zstandard.compress(lines(each).encode()) for each in posts),
    ],
)
def test_a_dump_reads_the_same_however_it_was_saved(reddit, cli, save, written):
    posts = [reddit.post("a1", title="Café &amp; cake"), reddit.post("a2", title="007")]
    cli("import", save("RS_2024-01", written(posts)), *BASIS)
    assert sorted(Record.objects.values_list("caption", flat=True)) == ["007", "Café & cake"]


def test_a_dump_needs_a_basis_and_a_dry_run_records_none(reddit, cli, save):
    path = save("posts.ndjson", lines(reddit.post("a1")))
    assert "--basis" in json.dumps(cli("import", path, status=1)) and not reddit.requests
    assert cli("import", path, "--dry-run", *BASIS)["created"] == 1
    assert not Source.objects.exists()


def test_the_authors_comments_come_from_a_dump_of_comments(reddit, cli, save):
    posts = save("RS.ndjson", lines(reddit.post("a1", author="fern")))
    comments = lines(
        comment("c1", "fern", "I live in Leeds", link_id="t3_a1"),
        comment("c2", "other", "I live in Hull", link_id="t3_a1"),
        comment("c3", "fern", "On another post", link_id="t3_b1"),
        comment("c4", "fern", "Regretted", link_id="t3_a1", _meta={"was_deleted_later": True}),
    )
    packed = save("RC.zst", zstandard.compress(comments.encode()))
    assert "only comments" in json.dumps(cli("import", packed, *BASIS, status=1))
    cli("import", packed, posts, *BASIS)
    record = Record.objects.get()
    assert (record.comments, record.comment_ids) == (["I live in Leeds"], ["c1"])


def test_images_come_from_the_folder_where_it_has_them(reddit, cli, save, tmp_path):
    path = save("posts.ndjson", lines(reddit.post("a1"), reddit.post("a2"), reddit.post("a3")))
    (tmp_path / "images").mkdir()
    save("images/a1.jpg", factories.jpeg(1))
    save("images/a2.jpeg", factories.jpeg(2))
    assert cli("import", path, "--images", tmp_path / "images", *BASIS)["created"] == 3
    assert [each.path for each in reddit.requests] == ["/media/a3.jpg"]


def test_subreddits_narrow_a_dump(reddit, cli, save):
    path = save("posts.ndjson", lines(reddit.post("a1"), reddit.post("b1", "Baking")))
    result = cli("import", path, "--subreddit", "r/baking", *BASIS)
    assert (Record.objects.get().post_id, result["skipped"]) == ("b1", {"in another subreddit": 1})


def test_bad_lines_are_named_and_the_rest_are_imported(reddit, cli, save):
    text = lines(reddit.post("a1"), {"title": "no id"}) + "{broken\n" + lines(reddit.post("a2"))
    result = cli("import", save("posts.ndjson", text), *BASIS, status=1)
    assert result["created"] == 2
    assert [each["where"][-6:] for each in result["refused"]] == ["line 2", "line 3"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda packed: packed[:-20], "cut short"),
        (lambda packed: packed + b"not a frame", "damaged"),
        (lambda packed: packed + zstandard.compress(b"\n" * 3_000_000), "unpacks to over"),
    ],
)
def test_a_spoiled_zst_is_refused(reddit, cli, save, monkeypatch, spoil, words):
    monkeypatch.setattr(dump_files, "FREE_BYTES", 0)
    path = save("RS.zst", spoil(zstandard.compress(lines(reddit.post("a1")).encode())))
    assert words in cli("import", path, *BASIS, status=1)["refused"][0]["reason"]
