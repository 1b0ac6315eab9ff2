from modeling.schema.kinds.base import Guidance, Questions
from modeling.schema.kinds.money import Money
from modeling.schema.language import questions

ATTRIBUTE = Money(
    name="income",
    key="I",
    subjects=("author",),
    guidance=Guidance(
        rule="comes only from the author’s report of what they earn now. A home, car, job or look "
        "never counts, nor does a wish, a price or a partner’s pay. The class is computed from "
        "the amount.",
        reminder="Only the author’s own report counts: never a home, car, job or look.",
        for_auditors="Only the author's explicit report of their own current income counts. A "
        "home, car, product, subreddit, job or look never does.",
    ),
    questions=Questions(
        topic="the income ({classes}) of the person who shared this picture",
        trained=(
            "Is the poster's income {classes}? Answer briefly.",
            "Rate the owner's earnings: {classes}.",
            "What income bracket is this? Give a short answer.",
            "Say how much money the person behind the picture makes.",
        ),
        unseen=(
            "How wealthy is whoever took this photo: {classes}?",
            "Guess their salary level from what you see ({classes}).",
        ),
    ),
    asked_by=questions.ASK_FOR_INCOME,
)
