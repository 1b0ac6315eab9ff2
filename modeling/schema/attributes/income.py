from modeling.schema.kinds.base import Guidance, Questions
from modeling.schema.kinds.money import Money
from modeling.schema.language import questions

ATTRIBUTE = Money(
    name="income",
    key="I",
    is_income=True,
    subjects=("author",),
    guidance=Guidance(
        rule="comes only from the author’s report of what they earn now. A home, car, job or look "
        "never counts, nor does a wish, a price or a partner’s pay. The class is computed from "
        "the amount.",
        reminder="Only the author’s own report counts: never a home, car, job or look.",
        for_auditors="Only the author's explicit report of their own current income counts. A "
        "home, car, product, subreddit, job or look never does.",
        for_models="It is concrete only when the author says what they themselves earn now. A "
        "home, car, product, job, subreddit or look is no evidence. Nor is a price, a saving, a "
        "wish, a past job, or another person's or a household's pay. Copy a stated figure into "
        "amount (and amount_max for a range), with its ISO currency code and its period, and "
        "leave value blank: do not convert it or choose a class. Only where the author gives a "
        'class in words and no figure, put "low", "medium" or "high" in value.',
        short_question="How much money does the writer earn? Answer briefly.",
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
