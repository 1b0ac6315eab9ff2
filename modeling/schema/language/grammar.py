"""Just enough English to tell who a statement is about, and whether it is offered as a fact.

Each function is given the plain text of a sentence up to some word, and reads backwards.
"""

import re
from dataclasses import dataclass

SELF, OTHER, NOBODY = "self", "other", "nobody"

PEOPLE = (
    r"(?:(?:step|grand|ex|half)-?)?(?:wife|wifey|husband|hubby|spouse|partner|fiancee?|boyfriend"
    r"|girlfriend|bf|gf|dad|daddy|father|mom|mum|mommy|mother|parent|brother|bro|sister|sis|sibling"
    r"|son|daughter|kid|child|children|uncle|aunt|cousin|niece|nephew|grandma|grandpa|in-law|ex"
    r"|friend|buddy|mate|roommate|roomie|flatmate|housemate|neighbou?r|co-?worker|colleague|boss"
    r"|manager|landlord|tenant|client|employee|assistant|staff|worker|other half|significant other"
    r"|folks|family|household|mann|frau|vater|mutter|bruder|schwester|freund|freundin|eltern|mari"
    r"|femme|pere|mere)s?"
)
# "I have two employees making…": a plural after "I have" is other people.
_CROWD = rf"\b(?:have|got|manage|with) (?:\w+ ){{0,2}}(?:{PEOPLE}|guys|reports)(?<!kids)(?<=s)"
_WORD = re.compile(r"[^\W_]+(?:['/-][^\W_]+)*'?|[,;:()&+?!\"-]")
_ASIDE = re.compile(
    r" ?[(\[][^()\[\]]{0,60}[)\]]|(?<=\bi), [^,]{1,40},(?! i\b)"
    r"| ?\b(?:[1-9]\d ?[mf]|[mf][1-9]\d)\b"
)
_SELF = {"i", "i'm", "im", "i've", "ive", "i'd", "id", "i'll", "ill"}
_PRONOUNS = set(
    "he she they we you u ya it he's she's they're we're you're it's he'd she'd they'd we'd you'd "
    "he'll she'll they'll we'll you'll they've we've you've hes shes theyre youre".split()
)
_JOINERS = set(", ; : - ( & + and but yet so then while despite".split())
_ADVERBS = set(
    "only just now also still already even about around like so really always often maybe all "
    "right myself do does am is are have has got pretty much kinda sorta alone too very somehow "
    "sometimes manage able lucky enough fortunate happy proud of for mostly "
    "tired sick stuck".split()
)
_PRESENT_CATENATIVES = {"manage", "able", "enough", "fortunate", "lucky", "happy", "proud", "tend"}
_NOT_ADVERBS = {"family", "emily", "kelly", "billy", "sally", "molly", "lily", "holly", "apply"}
_UNREAL = set(
    "would could should might may will shall must can cannot wanna gonna gotta not never no longer "
    "nowhere used use did was were had once formerly previously originally hopefully ideally soon "
    "eventually potentially theoretically hypothetically supposedly someday want wanted wanting "
    "need needed hope hoping hoped plan planning aim aiming try trying expect expecting going "
    "supposed meant love dream dreaming be i'd id i'll ill dont cant wont didnt aint doesnt isnt "
    "wouldnt neither nor stopped wish rather kill deserve looking start from miss remember recall "
    "quit imagine consider considering hardly could've would've should've might've".split()
)
_CLAUSE_BREAK = re.compile(
    r"[;:!?.] |, | - |\b(?:but|although|though|however|because|since|cause|cuz|yet|whereas)\b"
)
# Words that put the rest of their clause outside the facts.
_FRAME = re.compile(
    r"\b(?:if|unless|wish(?:ed|ing)?|imagine|imagining|suppos(?:e|ing)|assum(?:e[sd]?|ing)|once"
    r"|pretend(?:s|ed|ing)?|hop(?:e|ing)|hopefully|until|till|whether|dream(?:s|t|ed|ing)?"
    r"|hypothetical(?:ly)?|some ?day|one day|thinks|thought|believes|claims?|claimed|lied?|lying"
    r"|rumou?rs?|(?<!\bi )(?<!can't )(?<!cant )(?:think|believe(?! me| it))|let'?s say|according to"
    r"|says|(?<!just )(?<!i'm )saying|tell(?:ing)? (?:people|everyone|girls|dates)"
    r"|^soon|in \w+ (?:years|months)(?= i\b)|next (?:week|month|year)|as soon as|by the time|(?:not"
    r"|ain't) like|not (?:true|that)|isn't true|no way|doubt|acts? like|looks? like|when(?= i\b)"
    r"(?! i say)|(?:\bi |never )(?:told|tell|said)(?! you| ya)|when i was|back when|goal"
    r"|manifesting)\b|^say\b"
)
_FRAME_OVER_COMMA = re.compile(
    r"^(?:hypothetically|in theory|in (?:a perfect|an ideal) world|in my dreams|ideally|imagine"
    r"|one day|some ?day|next (?:year|month)|back (?:then|in|when)|if\b[^,]*\b(?:were|had))\b"
)
PRESENT = re.compile(r"\b(?:now|nowadays|currently|these days|today|at the moment|at present)\b")
_NOT_PRESENT = re.compile(
    r"\b(?:would|could(?! afford)|should|might|will|wanna|gonna|want\w*|need\w*|aim\w*|expect\w*"
    r"|ask\w*|offer\w*|appl(?:y|ied|ying)|interview\w*|negotiating|looking for|deserve|used to|had"
    r"|was|were|lost|quit|left|turned down|declined|rejected|gave up|no longer|never|miss|kill for"
    r"|retired from|walked away|fired|laid off|resigned|towards?"
    r"|going to|about to|(?:don'?t|do not) (?:have|get|earn|make))\b|'(?:d|ll)\b"
)
_QUESTION_LEAD = {"do", "can", "could", "should", "would", "will", "shall", "am", "did", "might"}
_SOMEONE_SAYS = re.compile(
    rf"\b(?:he|she|they|someone|guy|girl|people|op|{PEOPLE}) (?:\w+ ){{0,2}}"
    r"(?:said|says?|wrote|told \w+|tells \w+|goes|brag\w*|posted|texted|replied|was like|saying)"
    r"[,:]? ?[\"'][^\"]*$|^>"
)
_SUBJECT_OF_CLAUSE = re.compile(
    r"(?:^|[,;:-] |\b(?:and|but|so|because|while|who|that|as) )"
    rf"(?:(?P<self>i|im|ive)\b(?! and my)|(?:he|she|they|we|you|(?:my|our|his|her|their|the|a) "
    rf"(?:[\w-]+ ){{0,2}}?{PEOPLE})(?:'s|'re| (?:is|are|was|has|have|both|\w+s|\w+ed|work|live))\b)"
)


@dataclass(frozen=True)
class Subject:
    who: str  # NOBODY where the sentence names none, as in "Making $45k as a teacher"
    is_fact: bool


def _words_of(text: str) -> list[str]:
    return _WORD.findall(_ASIDE.sub("", text))


def last_clause(before: str) -> str:
    clause = _CLAUSE_BREAK.split(before)[-1]
    return re.split(r"\b(?:and|so) (?=(?:i'?m? |i am )?(?:now|currently|these days)\b)", clause)[
        -1
    ].strip()


def is_plain_present(before: str) -> bool:
    """Whether the clause so far holds no wish, plan, offer, denial or past."""
    clause = re.split(r"\b(?:and|so|with|as) (?=(?:i|i'm|my)\b|$)", last_clause(before))[-1]
    return not is_framed(before) and not _NOT_PRESENT.search(clause)


def describes_self(before: str) -> bool:
    """Whether a description that comes next, like "making $70k", belongs to the author."""
    clause = last_clause(before)
    if re.search(
        rf"\b(?:(?:my|a|our|whose) (?:\w+ )?{PEOPLE}|someone|anyone|people|those)\b[^,]*$", clause
    ):
        return (
            bool(re.search(r"\b(?:i'?m|i am|as) (?:an?|someone)\b", clause))
            and last_subject(before) != OTHER
        )
    if re.search(r"\b(?:on|of|about|towards?|to|at|from|before|without)$", clause):
        return False  # "I plan on earning…"
    if re.search(rf"\b(?:know|met|dat(?:e|ing)|married to|see|saw|hire[ds]?)\b|{_CROWD}$", clause):
        return False
    who = last_subject(before)
    return who == SELF or (
        who == NOBODY and bool(re.search(r"\b(?:me|my|as an?|\d\d ?[mf]|[mf]\d\d)\b", before))
    )


def is_framed(before: str) -> bool:
    """Whether what follows is wished, supposed, denied or only believed."""
    clause = last_clause(before)
    if PRESENT.search(clause) and not re.search(r"\b(?:if|wish|unless|imagine|thinks?)\b", clause):
        return False
    return bool(_FRAME.search(clause) or _FRAME_OVER_COMMA.search(before))


def is_reported_speech(before: str) -> bool:
    """Whether an "I" here would be somebody whom the author is quoting."""
    return bool(_SOMEONE_SAYS.search(before))


def last_subject(before: str) -> str:
    """The subject of the latest clause that has one."""
    subjects = list(_SUBJECT_OF_CLAUSE.finditer(_ASIDE.sub("", before)))
    if not subjects:
        return NOBODY
    if not subjects[-1]["self"]:
        return OTHER
    return OTHER if is_joint(subjects[-1].string[: subjects[-1].start("self")]) else SELF


def is_joint(before: str) -> bool:
    """Whether an "I" that comes next is half of "my wife and I"."""
    return bool(
        re.search(
            rf"(?:^|[,;:-] |\b(?:but|so|and|both|between|together|because) )(?:(?:my|the) )?"
            rf"(?:{PEOPLE}|he|she|so|you) (?:and|&|\+) $|^(?!(?:yes|yeah|yep|ok|okay|oh|no|single"
            r"|\w+ed)\b)[a-z]+ (?:and|&) $",
            _ASIDE.sub("", before)[-80:],
        )
    )


def _is_filler(word: str) -> bool:
    is_adverb = word.endswith("ly") and word not in _NOT_ADVERBS
    return is_adverb or word in _ADVERBS or word in ("to", "been", "being", "tend")


def subject_of(before: str) -> Subject:
    """Who does the verb that comes right after `before`, and whether they really do."""
    words = _words_of(before)
    is_fact = not is_framed(before)
    while words and words[-1] not in _SELF:
        word = words[-1]
        if word in _UNREAL or word.endswith("n't"):
            is_fact = False
        elif word == "to":
            is_fact = is_fact and len(words) > 1 and words[-2] in _PRESENT_CATENATIVES
        elif not _is_filler(word):
            break
        words.pop()
    head, earlier = (words[-1], words[:-1]) if words else ("", [])
    if is_reported_speech(before):
        return Subject(OTHER, is_fact)
    if head in _SELF:
        is_asked = bool(earlier) and earlier[-1] in _QUESTION_LEAD and _opens_clause(earlier[:-1])
        who = OTHER if is_joint(" ".join(earlier) + " ") else SELF
        return Subject(who, is_fact and head not in _UNREAL and not is_asked)
    if head in _PRONOUNS:
        return Subject(OTHER, is_fact)
    if not head or head in _JOINERS:
        return Subject(last_subject(before), is_fact)
    return Subject("", is_fact)


def _opens_clause(earlier: list[str]) -> bool:
    return not earlier or earlier[-1] in _JOINERS | {"how", "when", "where", "why", "or", "ever"}
