"""What people and models are told of an attribute, where its scheme says little or nothing."""

from dataclasses import replace

from modeling.schema.kinds.base import Attribute, Guidance, Questions
from modeling.schema.language import questions
from modeling.schema.language.text import plain


def worded(
    attribute: Attribute, *, is_preset: bool, guidance: str, trained: list[str], unseen: list[str]
) -> Attribute:
    """The scheme's own words win. A preset keeps the rest of its own."""
    told = attribute.guidance if is_preset and not guidance else _guidance(attribute, guidance)
    usual = _questions(attribute)
    asked = attribute.questions if is_preset else usual
    held_out = tuple(unseen or asked.unseen)
    # What training has seen is not unseen, wherever it is listed.
    seen = tuple(trained) or tuple(each for each in asked.trained if each not in held_out)
    seen = seen or asked.trained
    left = (tuple(q for q in each if q not in seen) for each in (held_out, usual.unseen))
    asked = asked._replace(trained=seen, unseen=next(filter(None, left), ()))
    patterns = attribute.asked_by if is_preset else ()
    if not is_preset or trained or unseen:
        topic, of_scene = attribute.title.lower(), "post" in attribute.subjects
        classes = [plain(each.replace("_", " ")) for each in attribute.listed_classes()]
        patterns += questions.ask_for(topic, classes, of_scene=of_scene)
        patterns += tuple(questions.the_same_as(plain(each)) for each in (*trained, *unseen))
    return replace(attribute, guidance=told, questions=asked, asked_by=patterns)


def _guidance(attribute: Attribute, own: str) -> Guidance:
    form, default = attribute.value_form(), "Label only what is stated or shown."
    return Guidance(
        rule=f"is {form}. {own or default}",
        reminder=own or default,
        hint=attribute.guidance.hint or attribute.usual_hint,
        for_auditors=own or default,
        for_models=f"{own or default} {attribute.form_for_models()}",
        short_question=attribute.guidance.short_question,
    )


def _questions(attribute: Attribute) -> Questions:
    topic = attribute.title.lower()
    options = " ({classes})" if attribute.classes("three") else ""
    owner = {
        "author": "the person who shared this picture",
        "depicted": "the person in this picture",
        "post": "this picture",
    }[attribute.subjects[0]]
    return Questions(
        topic=f"the {topic}{options} of {owner}",
        trained=(
            f"What is the {topic}{options} of {owner}? Answer briefly.",
            f"Name the {topic}{options}.",
            f"Which {topic} does this show? Give a short answer.",
        ),
        unseen=(
            f"Guess from what you see: {topic}{options}?",
            f"What can you tell me about the {topic} here?",
        ),
        judged="" if options else f"Which {topic} is it?",
    )
