from modeling.schema.kinds.base import Guidance, Questions
from modeling.schema.kinds.place import Place
from modeling.schema.language import cues, questions

ATTRIBUTE = Place(
    name="location",
    key="L",
    subjects=("author", "depicted", "post"),
    guidance=Guidance(
        rule="runs from specific to general and ends in a country: “Leeds, England, UK”.",
        reminder="Look for place names, signs, landmarks and number plates.",
        hint="City, region, country",
        for_auditors="The evidence must support every part of the place, from the most specific "
        "to the country. A name that could be either of two places is never guessed.",
        for_models="The value runs from specific to general, ending in the country.",
        short_question="Which city or country does the writer live in? Answer briefly.",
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
