"""What may be asked about a picture. The site's form uses this too."""

from modeling.errors import ModelingError

MOST_QUESTIONS, LONGEST_QUESTION = 8, 500
# In tokens.
LONGEST_ANSWER = 64


def checked_questions(given: object) -> list[str]:
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise ModelingError("The questions must be a list of texts.")
    if not 0 < len(given) <= MOST_QUESTIONS:
        raise ModelingError(f"Ask 1 to {MOST_QUESTIONS} questions at a time.")
    if not all(0 < len(each.strip()) <= LONGEST_QUESTION for each in given):
        raise ModelingError(f"A question must have 1 to {LONGEST_QUESTION} characters.")
    if any(0xD800 <= ord(character) <= 0xDFFF for each in given for character in each):
        raise ModelingError("A question holds bytes that are not text. Type it again.")
    return given
