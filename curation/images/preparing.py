"""Turn a file's bytes into the copy that is stored: whole, upright and without metadata."""

import hashlib
import io
import warnings
from dataclasses import dataclass

import pi_heif
from PIL import ExifTags, Image, ImageOps

from curation.images.likeness import SKETCH_SIDE, fingerprint
from curation.images.pixels import flatten
from curation.images.stripping import strip_jpeg, strip_png
from pairveil.core.errors import UserError

MAX_IMAGE_BYTES = 100_000_000
MAX_PIXELS = 120_000_000
# Decoding and scaling take memory for each row and column, however thin the picture is.
MAX_SIDE = 1_000_000
MAX_JPEG_SIDE = 65_000
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".tif", ".tiff", ".avif", ".bmp"),
    *(".heic", ".heif"),
)

# Naming the decoders keeps out those that start other programs, such as the one for EPS.
_DECODERS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "BMP", "HEIF")
_LOSSY = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF")
_TOO_LARGE = f"The image has over {MAX_PIXELS:,} pixels. Scale it down."

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Pillow warns of large pictures and damaged metadata; both are dealt with here.
warnings.filterwarnings("ignore", module=r"PIL\.")


@dataclass(frozen=True)
class Prepared:
    content: bytes
    sha256: str
    extension: str
    width: int
    height: int
    fingerprint: str


def check_size(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise UserError(f"The image file is over {MAX_IMAGE_BYTES:,} bytes. Scale it down.")


def prepare(content: bytes) -> Prepared:
    """Raises UserError for anything but a whole picture. A stored copy comes back unchanged."""
    check_size(len(content))
    try:
        with Image.open(io.BytesIO(content), formats=_DECODERS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise UserError(_TOO_LARGE)
            if max(picture.size) > MAX_SIDE:
                raise UserError(f"A side of the image is over {MAX_SIDE:,} pixels. Scale it down.")
            stripped = _stripped(picture, content)
            # Looking for its orientation has decoded a PNG, and these are the stored pixels.
            if stripped and (picture.format == "PNG" or stripped == content):
                return _describe(stripped, picture)
            stored = stripped or _encoded_again(picture)
        with Image.open(io.BytesIO(stored), formats=_DECODERS) as picture:
            return _describe(stored, picture)
    except Image.DecompressionBombError:
        raise UserError(_TOO_LARGE) from None
    except Image.UnidentifiedImageError:
        raise UserError(_why_unknown(content)) from None
    except MemoryError:
        raise UserError("There is not enough memory to read the image. Scale it down.") from None
    except UserError:
        raise
    except Exception:  # Decoders raise almost any type for a damaged file.
        raise UserError("The image is damaged or cut short. Copy it again.") from None


def _stripped(picture: Image.Image, content: bytes) -> bytes | None:
    if picture.mode not in ("L", "RGB") or picture.has_transparency_data:
        return None
    if picture.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
        return None
    if picture.format in ("JPEG", "MPO"):
        return strip_jpeg(content)
    return strip_png(content) if picture.format == "PNG" else None


def _encoded_again(picture: Image.Image) -> bytes:
    as_jpeg = picture.format in _LOSSY and max(picture.size) <= MAX_JPEG_SIDE
    profile = picture.info.get("icc_profile") if picture.mode == "RGB" else None
    ImageOps.exif_transpose(picture, in_place=True)
    flat, out = flatten(picture), io.BytesIO()
    flat.info = {}
    if as_jpeg:
        flat.save(out, "JPEG", quality=95, subsampling=0, icc_profile=profile)
    else:
        flat.save(out, "PNG", compress_level=3, icc_profile=profile)
    return out.getvalue()


def _describe(content: bytes, picture: Image.Image) -> Prepared:
    digest = hashlib.sha256(content).hexdigest()
    extension, (width, height) = "png" if picture.format == "PNG" else "jpg", picture.size
    # Decoding small is quick, and still reads every byte.
    picture.draft("L", (SKETCH_SIDE * 2, SKETCH_SIDE * 2))
    return Prepared(content, digest, extension, width, height, fingerprint(picture) or digest)


def _why_unknown(content: bytes) -> str:
    if not content:
        return "The image file is empty. Copy it again."
    if content.startswith(b"version https://git-lfs"):
        return "The image file is only a Git LFS pointer. Run `git lfs pull` in its repository."
    return "The file is not a JPEG, PNG, HEIC, WebP, GIF, TIFF, AVIF or BMP image, or is damaged."
