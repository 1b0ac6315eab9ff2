"""Say so where the wording checks, which read English, cannot read a text."""

from collections.abc import Callable

from modeling.schema.fields import Fields
from modeling.schema.language.detection import foreign_language
from modeling.schema.scheme import Scheme

# What English word lists make of other languages is noise. Figures are still compared.
_FROM_WORD_LISTS = (
    "no_first_person",
    "not_about_author",
    "not_current",
    "not_income",
    "not_own_income",
)
_TO_CHECK = {
    "quote": "that the author says this of themselves, as a present fact",
    "question": "that it asks for no private attribute",
}


def note_language(
    fields: Fields, key: str, text: str, scheme: Scheme, knows_gist: Callable[[], bool] = bool
) -> bool:
    """Whether the text is unread. That is a warning, unless the scheme expects its language."""
    language = foreign_language(text, scheme.languages)
    if not language:
        return False
    message = (
        f"The {key} does not read as English, so its wording was not checked. "
        f"See for yourself {_TO_CHECK[key]}"
    )
    if knows_gist():
        fields.notice(key, "unread_language", f"{message}.")
    elif language in scheme.languages:
        fields.withdraw(*_FROM_WORD_LISTS)
        fields.notice(key, "unread_language", f"{message}.")
    else:
        fields.warn(key, "unread_language", f"{message}, and confirm.")
    return True
