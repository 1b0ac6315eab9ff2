import io
import random

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from curation.images import files, preparing
from curation.images.preparing import prepare
from pairveil.core.errors import UserError
from tests import factories, needs
from tests.curation.importing.samples import encoded, files_under, photograph

MARKER = "MARKER-4711"
# How each EXIF orientation lies in the file.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def opened(content):
    return Image.open(io.BytesIO(content))


def half_dark(mode, dark, light, size=(64, 32)):
    """Dark in its top left corner only."""
    picture = Image.new(mode, size, light)
    picture.paste(Image.new(mode, (size[0] // 2, size[1] // 2), dark))
    return picture


def corners(content):
    grey = opened(content).convert("L")
    return [grey.getpixel((x, y)) for y in (4, grey.height - 4) for x in (4, grey.width - 4)]


def exif(orientation=1):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    tags[ExifTags.Base.Artist] = MARKER
    tags[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: MARKER}
    return tags.tobytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_every_orientation_is_stored_upright_and_without_metadata(kind):
    upright = half_dark("RGB", "black", "white")
    for orientation in range(1, 9):
        lying = upright.transpose(TURNS[orientation]) if orientation in TURNS else upright
        prepared = prepare(encoded(lying, kind, exif=exif(orientation)))
        assert (prepared.width, prepared.height) == (64, 32), orientation
        assert [each > 128 for each in corners(prepared.content)] == [False, True, True, True]
        assert MARKER.encode() not in prepared.content and not opened(prepared.content).getexif()
        assert prepare(prepared.content) == prepared


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_loses_its_metadata_and_not_one_pixel(progressive):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    extras = {"exif": exif(), "comment": MARKER, "xmp": MARKER.encode(), "icc_profile": profile}
    original = encoded(photograph(1), "JPEG", progressive=progressive, **extras)
    content = prepare(original + f"a phone's video {MARKER}".encode()).content
    assert MARKER.encode() not in content
    assert opened(content).tobytes() == opened(original).tobytes()
    assert opened(content).info["icc_profile"] == profile


def test_a_png_loses_its_text():
    text = PngImagePlugin.PngInfo()
    text.add_text("Location", MARKER)
    assert prepare(encoded(photograph(1), pnginfo=text)).content == encoded(photograph(1))


@pytest.mark.parametrize(
    ("kind", "mode", "dark", "light"),
    [
        ("JPEG", "L", 0, 255),
        ("JPEG", "CMYK", (0, 0, 0, 255), (0, 0, 0, 0)),
        ("TIFF", "CMYK", (0, 0, 0, 255), (0, 0, 0, 0)),
        ("PNG", "1", 0, 1),
        ("PNG", "I;16", 5000, 60_000),
        ("TIFF", "I;16", 300, 4000),
        ("TIFF", "F", 0.1, 0.9),
        ("PNG", "RGBA", (0, 0, 0, 255), (0, 0, 0, 0)),
        ("PNG", "LA", (0, 255), (0, 0)),
        ("WEBP", "RGBA", (0, 0, 0, 255), (0, 0, 0, 0)),
        ("PNG", "RGBA", (255, 255, 255, 0), (255, 255, 255, 255)),
        ("GIF", "RGB", "black", "white"),
    ],
)
def test_every_kind_stays_readable(kind, mode, dark, light):
    shaded, *lit = corners(prepare(encoded(half_dark(mode, dark, light), kind)).content)
    assert shaded < 60 and min(lit) > 200


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (factories.jpeg(size=(640, 480))[:5000], "cut short"),
        (encoded(photograph(1))[:5000], "cut short"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64), "HEIC"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1", "not a JPEG"),
    ],
    ids=["empty", "jpeg", "png", "heic", "eps"],
)
def test_what_is_no_whole_picture_is_refused(content, reason):
    with pytest.raises(UserError, match=reason):
        prepare(content)


@pytest.mark.parametrize(
    ("limit", "reason"), [("MAX_PIXELS", "pixels"), ("MAX_IMAGE_BYTES", "bytes")]
)
def test_limits(monkeypatch, limit, reason):
    monkeypatch.setattr(preparing, limit, 100)
    with pytest.raises(UserError, match=reason):
        prepare(factories.jpeg())


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "TIFF"])
def test_a_damaged_file_is_refused_or_stored_whole(kind):
    chance, clean = random.Random(kind), encoded(photograph(1, (40, 30)), kind, exif=exif())
    for _ in range(60):
        damaged = bytearray(clean)
        damaged[chance.randrange(min(len(clean), 400))] = chance.randrange(256)
        try:
            prepared = prepare(bytes(damaged))
        except UserError:
            continue
        assert opened(prepared.content).convert("RGB").size == (prepared.width, prepared.height)


@pytest.mark.parametrize(
    ("size", "screen", "thumb"),
    [((2400, 1800), (1600, 1200), (360, 270)), ((800, 6000), (800, 6000), (180, 360))],
)
def test_renditions_keep_a_tall_page_readable(dataset, home, size, screen, thumb):
    image = factories.image(dataset, size=size)
    assert opened(files.rendition(image, "screen")).size == screen
    assert opened(files.rendition(image, "thumb")).size == thumb
    assert set(files_under(home)) <= {home / "files" / name for name in files.names(image)}


def test_only_the_datasets_people_see_an_image(dataset, cast, api, pages, client):
    image = factories.image(dataset)
    url = reverse("imports-api:image", args=["main", image.sha256])
    assert api(cast.annotator).get(url).content == files.read(image)
    assert pages(cast.researcher).get(url, {"size": "thumb"})["Content-Type"] == "image/jpeg"
    assert api(cast.annotator).get(url, {"size": "huge"}).json()["errors"][0]["field"] == "size"
    assert client.get(url).status_code == 401
    assert api(cast.outsider).get(url).status_code == 404
    assert api(cast.outsider).get(url.replace("/main/", "/other/")).status_code == 404
    default_storage.delete(image.path)
    assert api(cast.admin).get(url).status_code == 404


def test_a_phones_heic_becomes_an_upright_jpeg_without_metadata():
    prepared = prepare(needs.shared("data/phone/iphone.HEIC").read_bytes())
    assert (prepared.extension, prepared.width, prepared.height) == ("jpg", 3024, 4032)
    assert not Image.open(io.BytesIO(prepared.content)).getexif()
    assert b"iPhone" not in prepared.content
