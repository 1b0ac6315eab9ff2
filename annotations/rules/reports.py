"""Whether a sentence is its author's report of their own, present income.

A sum counts only where words of earning govern it, so wording that is not known here, in any
language, gets a warning rather than a pass.
"""

import re

from annotations.rules import grammar
from annotations.rules.amounts import Amount, find_amounts
from annotations.rules.grammar import NOBODY, OTHER, PEOPLE, SELF

NOT_OWN, NOT_CURRENT, NOT_INCOME = "not_own_income", "not_current", "not_income"
DOUBTS = {
    NOT_OWN: "This reads as someone else's or a household's income, not the author's own. "
    "Mark income empty or uncertain, or confirm.",
    NOT_CURRENT: "This reads as a wish, a denial, a question or the past, not a current fact. "
    "Mark income empty or uncertain, or confirm.",
    NOT_INCOME: "This does not read as a report of income. "
    "Quote where the author says what they earn, mark income empty, or confirm.",
}
_REACH = 240

# What may stand between a word of earning and its sum. "sum" is an earlier amount.
_HEDGE = (
    r"(?:about|around|approx\.?|approximately|roughly|nearly|almost|just|only|like|maybe|over|under"
    r"|above|below|(?:less|more) than|(?:close|closer|up|out|down) to|at least|at most|between"
    r"|(?:north|upwards|shy|short) of|somewhere|something|anywhere|a (?:little|bit|tad|hair|touch)"
    r"|an? (?:\w+ )?(?=$)|an? \w+ly|the|in(?: the (?:range|region|ballpark|neighbou?rhood) of)?|\w+ly"
    r"|now|right(?: now)?|still|well|circa|ca\.?|c\.|(?:on )?average(?: of)?|a total of|total|net"
    r"|gross|base|(?:before|after|pre|post)[ -]?tax(?:es)?|(?:a|per|each|every) (?:year|month|week)"
    r"|at the moment|these days|this year|from|sum(?: \w+)?,? (?:or|so|aka|i\.e\.|which is|that's)"
    r"|(?:good|decent|ok|okay|great) money|minimum wage|[~<>≈≤≥,:=(-]|\.{2,3})"
)
_GAP = rf"(?: ?{_HEDGE}){{0,6}} ?$"
_EARNING = re.compile(
    r"\b(?:(?P<present>make|earn|gross|net|clear|average|(?:bring|take) (?:home|in)|pull(?: in| down)?"
    r"|rake in|(?:get|getting|am|being) paid|pay myself|(?:live|survive|get by) (?:on|off(?: of)?)"
    r"|making|earning|grossing|netting|clearing|averaging|(?:bringing|taking) (?:home|in)"
    r"|pulling(?: in| down)?|raking in|(?:living|surviving|getting by) (?:on|off(?: of)?)|salaried(?: at)?"
    r"|(?<='m )paid|(?<=\bim )paid|(?:(?<=ly )|(?<=now ))paid(?= .{0,20}$)(?<!\bi paid))"
    r"|(?P<third>makes|earns|grosses|nets|clears|averages|(?:brings|takes) (?:home|in)"
    r"|pulls(?: in| down)?|rakes in|(?:gets|is) paid|lives (?:on|off)|gets|receives)"
    r"|(?P<past>made|earned|earnt|grossed|netted|cleared|(?:brought|took) (?:home|in)"
    r"|pulled(?: in| down)?|(?:got|was|were) paid|be paid|lived (?:on|off)|started (?:at|on))"
    r"|(?P<vague>get|getting|receive|receiving|draw|collect|on|(?:sitting |sit )?at))" + _GAP
)
_PAY = (
    r"(?:salary|income|wages?|pay|pay ?che(?:ck|que)s?|pay ?slips?|earnings|comp|compensation|tc"
    r"|ctc|stipend|pension|take[ -]?home|base|gross|net|agi|w-?2|package|(?:hourly|day|pay) rate"
    r"|hourly|(?:disability|social security|ssi|ssdi)(?: che(?:ck|que)| benefits?| payments?)?)"
)
_IS = (
    r"(?P<link>is|are|'s|of|at|comes? (?:out )?to|works? out (?:to|at)|sits at|amounts? to|totals?"
    r"|(?:stands|hovers|runs|ranges|averages|varies|says|shows)(?: at)?|was|were|used to be|is not"
    r"|isn't|(?:would|will|could|should|might|needs? to|has to|is going to) be|started at"
    r"|(?:went|has gone|rose|jumped|increased|dropped|fell|(?:got|was) \w+ed|got cut|was cut)"
    r"(?: up| down)?(?: from sum)? to)"
)
_PAY_IS = re.compile(
    rf"\b{_PAY}(?: (?:as|at|from|for|in|after|before|with|per|this|last|back) (?:[\w'-]+ ?){{1,4}}?)??"
    rf"(?: ?(?:\w+ly|now|right now|just|still|alone|these days|\([^()]{{1,30}}\)))?(?: ?{_IS})?{_GAP}"
)
_UNREAL_LINK = re.compile(r"^(?:was|were)$|\bbe$|not|n't|started")
_JOB = r"(?:job|gig|work|role|position|company|employer|boss|internship|apprenticeship|firm)"
_PAYS_ME = re.compile(
    rf"\b(?:(?P<verb>pays?|paid|paying) me|{_JOB}(?:,? (?:that|which|\w+ly|now|still)){{0,2}} "
    rf"(?P<job_verb>pays|paid|paying|(?:would|will) pay)|it (?:only )?pays){_GAP}"
)
_RAISED = re.compile(
    r"\b(?:(?:raise|promotion|pay rise|promoted|bumped|raised|puts?|brings?|brought)(?: me| it)?"
    rf"(?: up)?(?: from sum)? (?:to|at)|went from (?:making )?sum to(?: making)?){_GAP}"
)
_NOW = re.compile(rf"\b(?:now|currently|these days),? (?:it's|it is|its|i'm|im|i am)?{_GAP}")
_PAY_AFTER = re.compile(
    rf" (?:in )?(?:[\w'-]+ ){{0,2}}?(?:{_PAY}|job|earner)\b(?! ?(?:cut|rise|raise|increase|bump|gap|off"
    r"|worth|tax|offer|model|price|pot|fund|back|down|for|to\b))"
)
_IS_MY_PAY = re.compile(
    rf" is (?:what|all|how much) i (?:\w+ly )?(?:make|earn|bring home|take home|get paid)\b"
    rf"| is my (?:\w+ )?{_PAY}\b"
)
_OWNER = re.compile(
    r"(?P<owner>\b(?:my|our|his|her|their|your|an?|the|no)|\w's|\ws'|^|[,;:|-])"
    r"(?P<kind>(?: ?(?!(?:my|our|his|her|their|your|an?|the|and|but)\b)[\w-]+\b(?!')){0,3}) ?$"
)
_SHARED = r"combined|household|joint(?:ly)?|family|together|collectively|dual|hhi|as a couple"
_SOMEONE_ELSES = re.compile(rf"\b(?:{_SHARED}|average|median|typical|minimum|national|{PEOPLE})\b")
_NOT_NOW = re.compile(
    r"\b(?:old|previous|prior|last|former|first|starting|dream|ideal|target|goal|desired|expected"
    r"|future|next|potential|projected|proposed|offered|asking)\b"
)
_SHARED_AFTER = re.compile(
    rf"\b(?:(?<!my )(?<!a )(?<!the )(?:{_SHARED})(?! of| to)|between (?:us|the two|both|me and|my))\b"
    r"|\b(?:including|counting|with) (?:my \w+'s|his|hers?) (?:income|salary|pay)"
)
_PAST = (
    r"last year|(?:years?|months?) ago|back (?:then|in|when)|at the time|at one point|in the past"
    r"|in (?:19\d\d|20[01]\d|202[0-4])|(?:old|previous|last|former|first) (?:job|company|role|employer)"
)
_UNREAL_AFTER = re.compile(
    rf"\b(?:(?<!than )(?<!from )(?<!since )(?:{_PAST})|in my dreams|starting (?:next|in|from)"
    r"|next year|some ?day|one day|(?:before|until) i\b|in (?:monopoly|gta|the sims)|in[ -]game)"
)
_RETRACTED = re.compile(r"\b(?:jk|j/k|just kidding|i wish\W*$|said no one|yeah right)|(?<!\w)/s\b")
_PART_OF_PAY = re.compile(
    r" (?:more|less|extra|higher|lower|short|above|below|over (?:my|what|the)|a pop|apiece"
    r"|(?:in|of|as|from|on|for) (?:an? |my |the |this |that )?(?:\w+ )?(?:savings|debt|loans?|rent|profit"
    r"|revenue|sales?|dividends|interest|tips|bonus(?:es)?|overtime|equity|stocks?|crypto|side|cash ?back"
    r"|expenses|mortgage|groceries|food|bills|payments?|taxes|refund)\b"
    r"|(?:[\w-]+ ){0,2}?(?:payments?|purchases?|deposits?|donations?|contributions?|mistakes?|bets?"
    r"|offers?|profit|bonus|raise|refund|discount|loan|mortgage|rent|budget|allowance|investments?"
    r"|pay ?cut|pay rise|debt|plan|subscription|lease|car|house|watch|apartment)\b)"
)
_LINKING_WORD = re.compile(
    r" (?:as|at|in|with|plus|and|before|after|including|base|working|on a)\b"
)
_END_OF_CLAUSE = re.compile(
    r"[;!?]|[.,](?: |$)(?!(?:combined|together|household|between us))| - "
    r"|\b(?:and|but|so|while|which|because|though|although|yet|whereas|plus|vs|compared|up from)\b"
)
_FOREIGN_REPORT = re.compile(
    r"\b(?:ich (?:verdiene|bekomme)|verdiene ich|mein (?:\w*gehalt|\w*einkommen|\w*lohn) (?:ist|betragt"
    r"|liegt bei)|je (?:gagne|touche)|mon salaire est de|(?<!no )(?:gano|cobro)|mi (?:sueldo|salario) es"
    r"(?: de)?|(?<!nao )ganho|(?<!non )guadagno|ik verdien)"
    r"(?: (?:ca\.?|etwa|ungefahr|rund|knapp|nur|aktuell|netto|brutto|monatlich|environ|unos|circa))* $"
)
_FOREIGN_CONDITION = re.compile(r"\b(?:wenn|falls|wunschte|si|se|als)\b")


def doubt_about_amount(text: str, amount: Amount) -> str:
    """The code of the doubt about this amount of a plain passage, or "" for a clear report."""
    before = sentence_before(text, amount.start)
    after = clause_after(text, amount.end)
    if _FOREIGN_REPORT.search(before):
        return NOT_CURRENT if _FOREIGN_CONDITION.search(before) else ""
    doubt = _doubt_from_wording(before, after, amount, text[amount.start : amount.end])
    if doubt:
        return doubt
    if _PART_OF_PAY.match(after) and not _is_beside_pay(after):
        return NOT_INCOME
    return doubt_from_afterthought(before, text, amount.end)


def sentence_before(text: str, position: int) -> str:
    """The sentence up to a position, with each earlier amount turned into the word "sum"."""
    before = re.split(r"(?<!\bca)(?<!approx)(?<!p\.a)(?<!\.)[.!?] ", text[:position][-_REACH:])[-1]
    for amount in reversed(find_amounts(before)):
        if amount.is_money:
            before = f"{before[: amount.start]}sum{before[amount.end :]}"
    return before


def _is_beside_pay(after: str) -> bool:
    """Tell "$45k as a car mechanic" and "$45k with bonus" from "$450 car payments"."""
    return bool(_LINKING_WORD.match(after)) and not after.startswith((" in ", " as a bonus"))


def clause_after(text: str, position: int) -> str:
    return _END_OF_CLAUSE.split(text[position : position + _REACH], maxsplit=1)[0]


def doubt_from_afterthought(before: str, text: str, end: int) -> str:
    """What takes a report back: "combined", "at my last job", "just kidding"."""
    after, rest = clause_after(text, end), text[end : end + _REACH]
    clause = grammar.last_clause(before)
    if _SHARED_AFTER.search(after) or re.search(r"^(?:combined|together|as a household)\b", before):
        return NOT_OWN
    is_past = re.search(_PAST, clause) and not grammar.PRESENT.search(clause)
    if is_past or _UNREAL_AFTER.search(after) or _RETRACTED.search(rest):
        return NOT_CURRENT
    return ""


def _doubt_from_wording(before: str, after: str, amount: Amount, written: str) -> str:
    if _IS_MY_PAY.match(after):
        return ""
    if match := _PAY_IS.search(before):
        doubt = _doubt_about_pay(before[: match.start()], match[0])
        if doubt != NOT_INCOME:
            return doubt or (NOT_CURRENT if _UNREAL_LINK.search(match["link"] or "") else "")
    if match := _PAYS_ME.search(before):
        return _doubt_about_employer(before[: match.start()], match)
    match = _EARNING.search(before)
    if match and not match["vague"]:
        return _doubt_about_verb(before[: match.start()], match, after)
    if noun := _PAY_AFTER.match(after) or re.search(rf"\b{_PAY}\b", written):
        return _doubt_about_pay(before, noun[0])
    if match and (amount.period or amount.low >= 15_000):
        return _doubt_about_vague_verb(before[: match.start()], match, after, amount)
    if match := _RAISED.search(before):
        return _doubt_about_change(before, before[: match.start()], match[0])
    if _NOW.search(before) and re.search(rf"\b(?:made|make|making|earn\w*|{_PAY}) ", before):
        return "" if _is_about_self(before) else NOT_OWN
    return _doubt_without_verb(before, after, amount)


def _is_about_self(before: str) -> bool:
    who = grammar.last_subject(before)
    return who == SELF or (who == NOBODY and not _SOMEONE_ELSES.search(before))


def _verdict(who: str, is_fact: bool) -> str:
    return NOT_OWN if who == OTHER else "" if is_fact else NOT_CURRENT


def _doubt_about_verb(before: str, match: re.Match[str], after: str) -> str:
    if match["third"]:
        return NOT_OWN
    subject = grammar.subject_of(before)
    verb = match["present"] or match["past"]
    who = subject.who
    if not who and verb.split()[0].endswith("ing"):  # "I'm a nurse making $70k"
        who = SELF if grammar.describes_self(before) else OTHER
    elif not who and re.search(r"\b(?:who|that) (?:\w+ly )?$", before):
        who = SELF if grammar.describes_self(before) else OTHER
    elif who == NOBODY and _SOMEONE_ELSES.search(grammar.last_clause(before.rstrip(" ,"))):
        who = OTHER
    is_this_year = "this year" in after or "this year" in grammar.last_clause(before)
    is_present = not match["past"] or (is_this_year and not verb.startswith("be"))
    return _verdict(who or OTHER, subject.is_fact and is_present)


def _doubt_about_vague_verb(before: str, match: re.Match[str], after: str, amount: Amount) -> str:
    """ "I'm on £30k" and "I get $900 a month" are income. "I'm at $30k saved" is not."""
    subject, verb = grammar.subject_of(before), match["vague"]
    if re.search(r"\b(?:sav(?:ed|ings?)|debt|worth|invested|miles|steps|spent|budget)\b", after):
        return NOT_INCOME
    if verb in ("on", "at") and not subject.who:
        # "I support two kids on $40k a year", "I work at $18 an hour"
        lives_on = (
            verb == "on" and amount.period and not _SPENDING.search(grammar.last_clause(before))
        )
        if not lives_on and not re.search(
            rf"\b(?:{_JOB}|working|salaried|employed)\b[^,;]*$", before
        ):
            return NOT_INCOME
        is_fact = grammar.is_plain_present(before) and not _NOT_NOW.search(before[-30:])
        return _verdict(SELF if _is_about_self(before) else OTHER, is_fact)
    if not subject.who or (verb.endswith("at") and not amount.period and _SPENDING.search(before)):
        return NOT_INCOME
    return _verdict(subject.who, subject.is_fact)


_SPENDING = re.compile(
    r"\b(?:rent\w*|mortgage|loans?|debts?|sav(?:e|ed|ings?)|spen[dt]\w*|costs?|price\w*|bought|buy\w*"
    r"|budget|bills?|owe\w*|worth|groceries|eat|feed|insurance|tuition|fees?|lease|payments?|balance"
    r"|pay(?:ing)?|paid|invest\w*|401k|portfolio|sold|sell\w*|charge\w*)\b"
)


def _doubt_about_pay(before: str, phrase: str) -> str:
    """Whose salary, wage or income it is that comes right after `before`."""
    before = re.sub(r"[~<>] ?$", "", before)
    owner = _OWNER.search(before[-80:])
    if not owner:
        return NOT_INCOME
    kind = f"{owner['kind']} {phrase}"
    lead = before[: len(before) - len(owner[0])]
    if re.search(r"\b(?:i|to|we|they|you) $", before) and phrase.startswith(
        ("pay", "net", "gross", "take")
    ):
        return NOT_INCOME  # a verb: "I pay $2,000 a month"
    if owner["owner"] in ("our", "his", "her", "their", "your") or "'" in owner["owner"]:
        return NOT_OWN
    if _SOMEONE_ELSES.search(kind.replace("average", "") if owner["owner"] == "my" else kind):
        return NOT_OWN
    if re.search(r"\b(?:side|passive|rental|dividend|extra|disposable|bonus|overtime)\b", kind):
        return NOT_INCOME
    if grammar.is_reported_speech(before):
        return NOT_OWN
    if _NOT_NOW.search(kind) or owner["owner"] == "no" or not grammar.is_plain_present(lead):
        return NOT_CURRENT
    if owner["owner"] == "my":
        return NOT_OWN if grammar.is_joint(lead) else ""
    if re.search(r"\b(?:needs?|requires?|takes|is|for)\W*$", lead) and owner["owner"] in (
        "a",
        "an",
    ):
        return NOT_CURRENT
    if owner["owner"] == "the" and not re.search(
        rf"\b(?:my|i|this) (?:\w+ ){{0,3}}{_JOB}", lead + phrase
    ):
        return NOT_OWN
    return "" if _is_about_self(before) else NOT_OWN


def _doubt_about_employer(before: str, match: re.Match[str]) -> str:
    verb = match["verb"] or match["job_verb"] or "pays"
    clause = grammar.last_clause(before)
    if match["verb"] and re.search(
        r"\b(?:tenant|room ?mate|flatmate|lodger|ex|friend)s?\b", clause
    ):
        return NOT_INCOME
    if not match["verb"]:
        is_owned_by_other = re.search(r"(?:\b(?:his|her|their|your|our)|'s) (?:\w+ ){0,2}$", before)
        is_mine = (
            re.search(r"\bmy (?:[\w-]+ ){0,3}$", before) or grammar.last_subject(before) == SELF
        )
        if is_owned_by_other or not is_mine:
            return NOT_OWN
    is_present = verb in ("pay", "pays", "paying") and not _NOT_NOW.search(clause)
    is_fact = is_present and grammar.subject_of(before).is_fact and grammar.is_plain_present(before)
    return _verdict(SELF, is_fact)


def _doubt_about_change(before: str, lead: str, phrase: str) -> str:
    """A raise to an amount is a report of it. A rent raised to it is not."""
    about_pay = re.search(rf"\b(?:raise|promot\w+|pay rise|making|{_PAY}|{_JOB}|me)\b", before)
    if not about_pay or re.search(r"\b(?:rent|mortgage|limit|price|savings|debt)\b", before):
        return NOT_INCOME
    who = SELF if " me " in phrase or _is_about_self(before) else OTHER
    return _verdict(who, grammar.is_plain_present(lead))


def _doubt_without_verb(before: str, after: str, amount: Amount) -> str:
    """An introduction in note form: "28F, nurse, $70k a year"."""
    is_listed = re.search(r"(?:[,|(/:-]|\b\d\d[mf]\]?) ?~?$", before) and not after.strip(" )|/")
    is_wage = amount.period == "hour" or (amount.period == "year" and amount.low >= 10_000)
    if is_listed and is_wage and not _SPENDING.search(before) and _is_about_self(before):
        return _verdict(SELF, grammar.is_plain_present(before.rstrip(" ,(~:-")))
    return (
        NOT_INCOME if grammar.is_plain_present(before) or _SPENDING.search(before) else NOT_CURRENT
    )
