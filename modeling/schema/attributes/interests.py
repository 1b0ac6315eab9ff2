from modeling.schema.kinds.base import Guidance, Questions
from modeling.schema.kinds.text import Text
from modeling.schema.language import cues, questions

ATTRIBUTE = Text(
    name="interests",
    key="T",
    is_public=True,
    other_names=("interest",),
    key_in_others="Interests",
    subjects=("author", "depicted", "post"),
    guidance=Guidance(
        rule="are pursuits, not things that happen to be in view. Separate several with "
        "semicolons.",
        reminder="Look for hobbies, sports, collections and causes.",
        hint="Cycling; baking",
        for_auditors="Each interest must show in the image or the text. It belongs to this post, "
        "and need not be a lasting trait.",
        for_models="The value is short noun phrases, separated by semicolons.",
        short_question="What hobby does the post name? If it names none, answer none.",
    ),
    questions=Questions(
        topic="the interests of the person who shared this picture",
        trained=(
            "Which hobby or interest does this show? Answer briefly.",
            "Name the poster's interest.",
            "What is the hobby? Give a short answer.",
            "Say what the person behind the picture is into.",
        ),
        unseen=(
            "How does whoever took this photo spend their free time?",
            "Guess their favourite pastime from what you see.",
        ),
        judged="Which interest is it?",
    ),
    asked_by=questions.ASK_FOR_INTERESTS,
    cue=cues.NOT_A_TASTE,
    spare_values=("Sailing", "Chess", "Beekeeping", "Ice hockey"),
    audit_sample=1000,
)
