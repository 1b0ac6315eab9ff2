"""Which language a text is in, as far as a sentence can show it."""

import re
from collections.abc import Sequence
from functools import lru_cache

import pycld2

from modeling.schema.language.text import plain

# The detector keeps some codes that ISO 639 has replaced.
_TODAY = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "nb": "no", "nn": "no", "sco": "en"}
_DETECTED = [(name, code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES]
_CODES = {
    spelt.lower(): _TODAY.get(code, code)
    for name, code in _DETECTED
    for spelt in (name, code, _TODAY.get(code, code))
} | {"nb": "no"}
_HINTS = {"he": "iw", "jv": "jw"}
# The detector needs some eight words to be sure. Short of that, these tell.
_ENGLISH = set(
    "the my our and with this that these what which where who how does are have from you your "
    "i' we' they she his it' any".split()
)
_OPENS_IN_ENGLISH = re.compile(
    r"\bI [a-z]{2}|(?i:\bi['’](?:m|ve)\b|^\W*(?:i |im an? |my |what |which |where |how |why |when "
    r"|is (?:it|this|that|the|there|s?he) ))"
)
_NOT_A_NAME = re.compile(r"\b(?!(?:in|im|me|at|am|to|a)\b)[a-zß-ž][^\W\d]*(?![\d'’])\b")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f]+")
_MARKERS = {
    code: set(markers.split())
    for code, markers in {
        "de": "ich mein meine meinem meinen meiner wir unser unsere nicht wohne ist welche wie",
        "es": "vivo soy mi tengo gano cobro cuanto donde cual esta nuestro nuestra estoy",
        "fr": "je j' mon nous notre suis quel quelle combien cette",
        "it": "mia mio miei sono vivo abito guadagno questa questo quanto",
        "nl": "ik mijn niet welke hoeveel waar",
        "pl": "mieszkam jestem moje czy gdzie jaki ile",
        "sv": "jag",
        "pt": "moro meu minha ganho sou tenho onde qual quanto",
    }.items()
}


def language_code(written: str) -> str:
    """The ISO 639 code for "de", "de-AT" or "German". Blank if the language is not known."""
    return _CODES.get(written.lower().replace("_", "-").partition("-")[0], "")


def foreign_language(text: str, declared: Sequence[str] = ()) -> str:
    """The text's language, or "" for English. Of two that it could be, one that is declared."""
    return _foreign_language(text, tuple(declared))


# One sentence is often the evidence for several labels, and a form is checked at every edit.
@lru_cache(maxsize=64)
def _foreign_language(text: str, declared: tuple[str, ...]) -> str:
    said = set(re.findall(r"[^\W\d]+'?", plain(text)))
    marked = [code for code, markers in _MARKERS.items() if said & markers]
    is_other_script = 2 * sum(map(len, _OTHER_SCRIPT.findall(text))) > sum(map(str.isalpha, text))
    if (
        len(marked) <= len(said & _ENGLISH)
        and not is_other_script
        and _OPENS_IN_ENGLISH.search(text)
    ):
        return ""
    readable = "".join(each if each.isprintable() else " " for each in text)
    sure = _detect(readable, bestEffort=False)
    # A few words such as "26M, nurse in Malmö" are in no language that can be told.
    count = len(_NOT_A_NAME.findall(text[:1].lower() + text[1:]))
    is_enough = is_other_script or marked or count > (sure in ("", "en"))
    if not is_enough or len(said & _ENGLISH) * 4 >= (len(said) if sure or is_other_script else 1):
        return ""
    hints = (_HINTS.get(code, code) for code in declared if not marked and sure in ("", "en"))
    hinted = (_detect(readable, bestEffort=True, hintLanguage=hint) for hint in hints)
    could_be = (
        *(code for code in hinted if code in declared),
        *(sure, *marked, _detect(readable, bestEffort=True), "und" * is_other_script),
    )
    foreign = (code for code in could_be if code not in ("", "en"))
    return min(foreign, key=lambda code: code not in declared, default="")


def _detect(text: str, **options: object) -> str:
    code = pycld2.detect(text, isPlainText=True, **options)[2][0][1]
    return "" if code == "un" or code.startswith("xx") else _TODAY.get(code, code)
