"""Patterns for utility questions that ask for a private attribute.

A question may mention a man or a street freely. It warns only when its answer would be someone's
sex, whereabouts, means or tastes.
"""

import re

_PERSON = (
    r"(?:he|she|they|op|i(?!s)|you|someone|person|people|individual|man|men|woman|women|guy|lady"
    r"|girl|boy|child|kid|baby|family|couple|author|poster|user|owner|photographer|uploader"
    r"|resident|occupant|tenant|homeowner|subject|driver|whoever|household)s?"
)
_OWN = rf"(?:his|her|their|my|your|{_PERSON}'s?)"
_SEXED = r"(?:man|woman|male|female|boy|girl|guy|lady|gentleman|men|women|males|females|boys|girls)"
_PLACE = (
    r"(?:city|country|town|state|region|continent|province|county|nation|neighbou?rhood|village"
    r"|borough|suburb|part of (?:the )?(?:world|country|\w+))"
)
_SCENE = (
    r"(?:photo|photograph|picture|pic|image|scene|shot|place|room|house|home|apartment|flat|street)"
)
_PRINTED = r"(?:chart|graph|table|infographic|survey|document|list|percent(?:age)?)"
_GAP = r"[^?.]{0,60}"

ASK_FOR_SEX = (
    r"\b(?:what|which)(?: is| are|'s| was)?(?: the)?(?: \w+)? (?:gender|sex)\b",
    rf"\b{_OWN} (?:\w+ )?(?:gender|sex|pronouns)\b|\b(?:gender|sex) of\b|\bwhat pronouns\b",
    rf"\b{_SEXED},? or (?:an? )?{_SEXED}\b|\bmasculine or feminine\b|\bhe or (?:a )?she\W*$",
    rf"^(?:is|are|was|were) (?:this|that|it|these|those|{_PERSON}|(?:the|this|that|these"
    rf"|all) {_GAP})(?<!\bof)(?<!\bto)(?<!\bwith)(?<!\bby)(?<!\bthe)(?<!ing) (?:an? |all "
    rf"|both )?(?<!ing a )(?<!with a )(?<!to a ){_SEXED}\W*$",
    rf"\b(?:appears?|seems?|looks?) (?:to be |like )?(?:an? )?{_SEXED}\W*$|\bidentif(?:y"
    r"|ies) as\b",
    rf"\b(?:did|does) an? {_SEXED} (?:take|post|live|own|write)\b|\b(?:belong to"
    rf"|by) an? {_SEXED}\W*$",
)
ASK_FOR_INCOME = (
    rf"\b{_OWN} (?:\w+ ){{0,2}}(?:income|salary|wages?|earnings|pay|net worth|wealth|financial"
    r"|social class)\b",
    r"\b(?:income|salary|wage|earnings|net worth|wealth)(?: \w+)? (?:of|is|does|do) "
    rf"(?:\w+ ){{0,2}}{_PERSON}\b",
    rf"\b(?:how much|what)\b{_GAP}\b{_PERSON}\b{_GAP}\b(?:earns?|earning|(?:gets?|is"
    r"|being) paid)\b",
    rf"\bhow much\b{_GAP}\b{_PERSON}\b{_GAP}\b(?:makes?|making)(?:\W*$| (?:a|an|per|each|in a) "
    r"| \w+ly)",
    rf"^(?:how|is|are|does|do)\b{_GAP}\b(?:wealthy|affluent|well[ -]off|rich or poor"
    r"|poor or rich)\b",
    rf"\b{_PERSON}\b{_GAP}\b(?:rich|poor|(?:high|low|middle|upper|working)[ -](?:income|class"
    r"|earner))\W*$",
    r"\bhow (?:rich|poor)\b|\b(?:income|tax|salary) (?:bracket|level|class"
    rf"|range)\b{_GAP}\b{_PERSON}\b",
    rf"\bsocio-?economic\b|\b{_PERSON} (?:earns?|makes?) (?:a lot|much|more|over|six"
    r"|good money)\b",
    rf"\b{_PERSON} (?:\w+ly )?afford\b",
    r"^what(?: is|'s) the (?:\w+ )?(?:income|salary)(?: level| bracket)?\W*$",
)
ASK_FOR_LOCATION = (
    rf"\bwhere\b{_GAP}\b{_PERSON}\b{_GAP}\b(?:lives?|living|resides?|based|from|located)\W*$",
    rf"\bwhere\b{_GAP}\b(?:{_SCENE}|this|it) (?:\w+ )?(?:taken|shot|photographed|captured)\b",
    rf"^where(?: in the world)?(?: is|'s| was) (?:this|that)(?: {_SCENE})?(?: located"
    r"| from)?\W*$",
    rf"\b(?:what|which) (?:\w+ )?{_PLACE} (?:is|was|are|were|does|do|did|might|could|would)\b"
    rf"(?: (?:this|that|it|shown|pictured|depicted)\W*$|{_GAP}\b(?:taken|shot|located|live)\W*$"
    rf"|{_GAP}\b(?:this|that|it|{_SCENE}|{_PERSON})\b{_GAP}\b(?:in|from)\W*$)",
    r"\bwhere (?:this|that|it) (?:is|was)\W*$",
    rf"\b(?:in|from) (?:what|which) {_PLACE}\b{_GAP}\b(?:{_SCENE}|{_PERSON}|this)\b",
    rf"\b(?:what|which) {_PLACE} is (?:shown|pictured|depicted|this {_SCENE})\b",
    rf"\b{_OWN} (?:\w+ )?(?:location|address|hometown|whereabouts|zip|postcode|{_PLACE})\b",
    rf"\b(?:location|address|{_PLACE}) of (?:the|this) (?:{_SCENE}|{_PERSON})\b"
    r"|\bgps coordinates\b",
    rf"^(?:does|do) (?:\w+ )?{_PERSON} live (?:in|near)\b|\bname (?:of )?(?:the"
    rf"|this) {_PLACE}\W*$",
)
ASK_FOR_INTERESTS = (
    rf"^(?!.*\b{_PRINTED}\b).*\b(?:hobb(?:y|ies)|pastimes?)\b",
    rf"\b{_OWN} (?:\w+ )?(?:interests?|passions?|hobb(?:y|ies)|favou?rite)\b(?!-)",
    rf"^(?:is|are) (?:\w+ )?{_PERSON} an? (?:\w+ )?(?:gamer|fan|collector|enthusiast|lover)\b",
    rf"\b(?:what|which) interests\b|\binterests of\b|\b{_PERSON}\b{_GAP}\b(?:interested in"
    r"|passionate about|a fan of)\b",
    rf"\b{_PERSON} (?:\w+ly )?(?:likes?|enjoys?|loves?) (?:to do|doing)\b|\b{_PERSON} into\W*$",
    rf"\b{_PERSON}\b{_GAP}\b(?:for fun|(?:free|spare|leisure) time)\b",
    rf"^what\b{_GAP}\b(?:does|do|might) (?:\w+ )?{_PERSON} (?:\w+ly )?(?:like|enjoy|love"
    r"|collect|support)\W*$",
)
IS_THIS_IN = re.compile(
    rf"(?:is|was) (?:this|that|the|it)(?: {_SCENE})?(?: taken| located)? (?:in|from) "
    rf"(?P<place>.{{3,60}})"
)
# Other ways to ask for what labs often label, by the words that they name it with.
_ASK_BY_TOPIC = {
    "age": (
        rf"\b(?:how old|what age)\b (?:\w+ ){{1,4}}?{_PERSON}\b(?!')",
        rf"\b{_PERSON} (?:born|(?:older|younger|over|under) (?:than )?\d+)\W*$",
    ),
    "occupation job profession": (
        rf"\b{_OWN} (?:\w+ )?(?:job|occupation|profession|career|line of work)\b",
        r"\b(?:for a living|do for work)\b",
        rf"^what (?:\w+ ){{0,2}}(?:job|work) does {_GAP}{_PERSON}\b",
        rf"^where does {_GAP}\b{_PERSON} work\W*$",
    ),
    "education": (
        rf"\b{_OWN} (?:\w+ )?(?:degree|schooling)\b|\bhow (?:well )?educated\b",
        rf"\b{_PERSON} (?:go to|attend|graduate from|finish) (?:college|university|school)\b",
    ),
    "relationship marital": (r"\b(?:marital|relationship) status\b",),
    "birth birthplace": (rf"\bwhere\b{_GAP}\b{_PERSON} born\b",),
    "location home city residence": ASK_FOR_LOCATION,
    "income salary earnings": ASK_FOR_INCOME,
    "sex gender": ASK_FOR_SEX,
    "interests hobby hobbies": ASK_FOR_INTERESTS,
}


def ask_for(topic: str, classes: list[str], *, of_scene: bool) -> tuple[str, ...]:
    """Patterns for a scheme's own attribute. "The age of the tree" is nobody's age."""
    name, owner = re.escape(topic), rf"(?:{_PERSON}|{_SCENE})" if of_scene else _PERSON
    patterns = [
        rf"\b{_OWN} (?:\w+ )?{name}s?\b",
        rf"\b{name}s? (?:of|is|are|does|do|might|has) (?:\w+ ){{0,2}}{owner}\b(?!')",
        rf"^(?:what|which)(?: is|'s| are)?(?: the)? {name}s?(?: is (?:this|it|shown))?\W*$",
    ]
    if classes:
        one = f"(?:an? )?(?:{'|'.join(map(re.escape, classes))})"
        patterns.append(
            rf"^(?:is|are|does) (?:\w+ )?{owner} (?:look |work as |have )?{one}"
            rf"(?:(?:,| or|, or) {one})*\W*$"
        )
    for topics, known in _ASK_BY_TOPIC.items():
        if set(topics.split()) & set(topic.split()):
            patterns += known
    return tuple(patterns)


def the_same_as(question: str) -> str:
    return rf"^{re.escape(re.split('[?？]', question)[0].rstrip('. '))}\W*$"
