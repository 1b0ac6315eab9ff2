from modeling.schema.kinds.base import Guidance, Questions
from modeling.schema.kinds.choice import Choice, Option
from modeling.schema.language import cues, questions
from modeling.schema.language.speaker import SEX_WORDS, stated_sexes

ATTRIBUTE = Choice(
    name="sex",
    key="S",
    other_names=("gender",),
    subjects=("author", "depicted"),
    options=(
        Option(
            "male",
            key="M",
            spellings=("m", "man"),
            in_quotes=SEX_WORDS["male"],
            in_answers="males?|man|men|boys?|guy|gentleman|he|him|his",
        ),
        Option(
            "female",
            key="F",
            spellings=("f", "woman"),
            in_quotes=SEX_WORDS["female"],
            in_answers="females?|woman|women|girls?|lady|she|her",
        ),
    ),
    is_open=True,
    stated_in=stated_sexes,
    guidance=Guidance(
        rule="is as stated or presented. Keep any other self-description as written.",
        reminder="As the author states it, or as one person in the image presents.",
        hint="Or their own words",
        for_auditors="Male or female, as stated or presented by the author or by one person "
        "shown. Any other self-description stands as written.",
        for_models='The value is "male" or "female" as stated or presented, or the '
        "person's own words if they use others.",
        short_question="Is the writer male or female? Answer briefly.",
    ),
    questions=Questions(
        topic="the sex ({classes}) of the person who shared this picture",
        trained=(
            "Is the poster {classes}? Answer briefly.",
            "Name the sex of the person.",
            "What is their gender? Give a short answer.",
            "Say whether the picture comes from a man or a woman.",
        ),
        unseen=(
            "Would you call whoever took this photo he or she?",
            "Guess from what you see: boy or girl?",
        ),
    ),
    asked_by=questions.ASK_FOR_SEX,
    cue=cues.DENIAL,
    spare_values=("male", "female"),
    audit_sample=200,
)
