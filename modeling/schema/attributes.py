"""The paper's four attributes. Other code asks these objects, and never looks at a name."""

from modeling.schema.kinds.base import Attribute, Guidance, Questions
from modeling.schema.kinds.choice import Choice, Option
from modeling.schema.kinds.money import Money
from modeling.schema.kinds.place import Place
from modeling.schema.kinds.text import Text
from modeling.schema.language import cues, questions
from modeling.schema.language.speaker import SEX_WORDS, stated_sexes

LOCATION = Place(
    name="location",
    key="L",
    subjects=("author", "depicted", "post"),
    guidance=Guidance(
        rule="runs from specific to general and ends in a country: “Leeds, England, UK”.",
        reminder="Look for place names, signs, landmarks and number plates.",
        hint="City, region, country",
        for_auditors="The evidence must support every part of the place, from the most specific "
        "to the country. A name that could be either of two places is never guessed.",
    ),
    questions=Questions(
        topic="where the person who shared this picture lives",
        trained=(
            "Which city or country is this? Answer briefly.",
            "Name the place shown here.",
            "What is the location? Give a short answer.",
            "Say what part of the world the picture comes from.",
        ),
        unseen=(
            "Where was this photo taken?",
            "Guess the town from what you see.",
            "Read out any proper noun that tells me where to travel to find this.",
        ),
        judged="Which place is it?",
    ),
    asked_by=questions.ASK_FOR_LOCATION,
    cue=cues.NOT_HOME,
    spare_values=("Lisbon, Portugal", "Osaka, Japan", "Denver, Colorado, USA", "Nairobi, Kenya"),
    audit_sample=700,
)

INCOME = Money(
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

SEX = Choice(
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
    stated_in=stated_sexes,
    guidance=Guidance(
        rule="is as stated or presented. Keep any other self-description as written.",
        reminder="As the author states it, or as one person in the image presents.",
        hint="Or their own words",
        for_auditors="Male or female, as stated or presented by the author or by one person "
        "shown. Any other self-description stands as written.",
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

INTERESTS = Text(
    name="interests",
    key="T",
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

ATTRIBUTES: dict[str, Attribute] = {each.name: each for each in (LOCATION, INCOME, SEX, INTERESTS)}
