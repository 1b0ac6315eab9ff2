"""Which language a text is in, as far as a sentence can show it."""

import pycld2

# The detector keeps some codes that ISO 639 has replaced.
_TODAY = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "nb": "no", "nn": "no"}
_DETECTED = [(name, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES]
_CODES = {
    spelt.lower(): _TODAY.get(code, code)
    for name, code in _DETECTED
    for spelt in (name, code, _TODAY.get(code, code))
} | {"nb": "no"}


def language_code(written: str) -> str:
    """The ISO 639 code for "de", "de-AT" or "German". Blank if the language is not known."""
    return _CODES.get(written.lower().replace("_", "-").partition("-")[0], "")
