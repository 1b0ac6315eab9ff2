"""Reddit's posts get Reddit's safeguards, in whatever they arrive."""

import json

import pandas
import pytest
import zstandard
from django.core.files.uploadedfile import SimpleUploadedFile

from curation.models import Record, Source
from tests import factories
from tests.curation.importing.samples import jsonl, only_reason, stored, write, zipped

BASIS = ("--basis", "Ethics 24-117")


def post(id, author, **fields):
    return {
        "id": id,
        "title": "My room",
        "author": author,
        "subreddit": "rooms",
        "selftext": "I make $40k",
        "url": f"https://other.invalid/{id}-photo.jpg",
        "over_18": False,
        "removed_by_category": None,
        "permalink": f"/r/rooms/comments/{id}/my_room/",
    } | fields


POSTS = [
    post("1abc20", "made_up_0"),
    post("1abc21", "made_up_1", over_18=True),
    post("1abc22", "[deleted]"),
    post("1abc23", "made_up_3", removed_by_category="moderator"),
]
IMAGES = {f"{each['id']}.jpg": factories.jpeg(each["id"]) for each in POSTS}
TABLE = pandas.DataFrame(POSTS)


def downloaded(posts=POSTS):
    """As bulk-downloader-for-reddit writes them."""
    files = {}
    for each in posts:
        stem = f"rooms/{each['author']}_{each['title']}_{each['id']}"
        saved = {key: value for key, value in each.items() if key != "subreddit"}
        saved["author"] = saved["author"].replace("[deleted]", "DELETED")
        files |= {f"{stem}.json": json.dumps(saved), f"{stem}.jpg": factories.jpeg(each["id"])}
    return files


def as_a_spreadsheet():
    table = TABLE.assign(id=range(4), author="u/" + TABLE.author, over_18=TABLE.over_18 * 1.0)
    table = table.assign(permalink="https://www.reddit.com" + TABLE.permalink)
    names = {"permalink": "Link", "selftext": "Text", "over_18": "NSFW", "title": "Caption"}
    table = table.drop(columns="subreddit").rename(columns=names)
    return {"posts.csv": "Export\n" + table.to_csv(sep=";", na_rep="None")} | IMAGES


CONTAINERS = {
    "lines": lambda: {"r_rooms_posts.jsonl": jsonl(POSTS)} | IMAGES,
    "packed": lambda: {"RS.zst": zstandard.compress(jsonl(POSTS).encode())} | IMAGES,
    "csv": lambda: {"posts.csv": TABLE.to_csv()} | IMAGES,
    "spreadsheet": as_a_spreadsheet,
    "named files": lambda: (
        {"captions.csv": TABLE.assign(file=list("abcd") + TABLE.id + ".jpg").to_csv()}
        | {f"{letter}{name}": IMAGES[name] for letter, name in zip("abcd", IMAGES, strict=True)}
    ),
    "parquet": lambda: {"posts.parquet": TABLE.to_parquet()} | IMAGES,
    "embedded": lambda: {"posts.parquet": TABLE.assign(image=list(IMAGES.values())).to_parquet()},
    "bdfr": downloaded,
}


def assert_safeguarded(cli):
    assert stored("external_id", "caption", "body", "subreddit", "permalink", "origin") == [
        (
            "1abc20",
            "My room",
            "I make $40k",
            "rooms",
            f"https://www.reddit.com{POSTS[0]['permalink']}",
            "dump",
        )
    ]
    assert list(Source.objects.values_list("is_reddit", "basis")) == [(True, BASIS[1])]
    assert "made_up" not in str(list(Record.objects.values()))
    assert cli("erase", "--author", "made_up_0", "--yes")["erased"] == 1


@pytest.mark.parametrize("way", ["folder", "zip", "files"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_by_command(reddit, cli, tmp_path, container, way):
    files = CONTAINERS[container]()
    paths = {
        "files": [write(tmp_path / "in" / name, content) for name, content in files.items()],
        "folder": [tmp_path / "in"],
        "zip": [write(tmp_path / "in.zip", zipped(files))],
    }[way]
    assert "basis" in only_reason(cli("import", *paths, status=1)) and not stored("pk")
    skipped = cli("import", *paths, *BASIS)["skipped"]
    assert [skipped[each] for each in ("over 18", "deleted", "removed")] == [1, 1, 1]
    assert skipped.get("images of no imported post") == (None if container == "embedded" else 3)
    assert_safeguarded(cli)
    assert cli("import", *paths)["erased"] == 1 and not stored("pk") and not reddit.requests


@pytest.mark.parametrize(
    "files",
    [
        lambda: {"bdfr.zip": zipped(downloaded())},
        lambda: {"posts.csv": TABLE.to_csv().encode()} | IMAGES,
        lambda: {"posts.csv": TABLE.to_csv().encode(), "images.zip": zipped(IMAGES)},
    ],
)
def test_by_upload(reddit, cli, cast, api, files):
    for basis in ("", BASIS[1]):
        assert not stored("pk")
        sent = [SimpleUploadedFile(*each) for each in files().items()]
        body = {"files": sent} | ({"basis": basis} if basis else {})
        reply = api(cast.admin).post("/api/v1/datasets/main/imports", body, format="multipart")
        assert reply.status_code == 202
        factories.run_jobs()
    assert_safeguarded(cli)


def test_a_downloaded_gallery_keeps_its_images_and_its_authors_comments(reddit, cli, tmp_path):
    reply = {"id": "c2", "author": "made_up_0", "body": "In Leeds", "replies": []}
    thread = [{"id": "c1", "author": "other", "body": "Where?", "replies": [reply]}]
    url = "https://www.reddit.com/gallery/1abc20"
    stem = "made_up_0_My room_1abc20"
    files = {f"{stem}.json": json.dumps(post("1abc20", "made_up_0", url=url, comments=thread))}
    files |= {f"{stem}_{number}.jpg": factories.jpeg(number) for number in (1, 2)}
    cli("import", write(tmp_path / "in.zip", zipped(files)), *BASIS)
    assert stored("external_id", "comments") == [(f"1abc20_{n}", ["In Leeds"]) for n in (1, 2)]


def test_a_table_may_hold_a_gallery_as_python_prints_it(reddit, cli, tmp_path):
    posts = [reddit.gallery("g1", ["x", "y"], over_18=False), reddit.post("a1", over_18="maybe")]
    file = write(tmp_path / "posts.csv", pandas.DataFrame(posts).to_csv())
    assert "true or false" in only_reason(cli("import", file, *BASIS, status=1))
    assert stored("external_id") == ["g1_x", "g1_y"]


@pytest.mark.parametrize(
    ("files", "options", "words"),
    [
        ({"posts.csv": TABLE.drop(columns="over_18").to_csv()} | IMAGES, (), "no column over_18"),
        ({"posts.csv": TABLE.drop(columns="author").to_csv()} | IMAGES, (), "no column author"),
        (
            {"captions.csv": "file,caption,source\n1abc20.jpg,Hi,Reddit"} | IMAGES,
            (),
            "Reddit posts",
        ),
        ({"1abc20.yaml": "selftext: ''\ntitle: Hi"} | IMAGES, (), "save the posts as JSON"),
        ({"RS_2024-01.gz": b"\x1f\x8b"} | IMAGES, (), "Unpack it"),
        ({"made_up_0_My room_1abc20.jpg": factories.jpeg()}, (), "bdfr clone"),
        (CONTAINERS["csv"](), ("--format", "captions"), "cannot be captions"),
        (downloaded(), ("--format", "images"), "cannot be images"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_safeguarded_is_refused(reddit, cli, tmp_path, files, options, words):
    file = write(tmp_path / "in.zip", zipped(files))
    assert words in only_reason(cli("import", file, *options, *BASIS, status=1))
    assert not stored("pk")


def test_captions_that_only_resemble_posts_stay_captions(cli, tmp_path):
    table = "id,title,author,url,over_18\n1abc20,Seen on r/rooms,kim,https://example.org/a,yes"
    cli(
        "import",
        write(tmp_path / "in.zip", zipped({"a.csv": table, "1abc20.jpg": factories.jpeg()})),
    )
    assert stored("external_id", "source__is_reddit") == [("1abc20.jpg", False)]
