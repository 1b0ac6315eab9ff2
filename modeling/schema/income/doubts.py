"""Whether a sentence is its author's report of their own, present income.

A sum counts only where words of earning govern it, so wording that is not known here, in any
language, gets a warning rather than a pass.
"""

import re

from modeling.schema.income import phrases
from modeling.schema.income.amounts import Amount, find_amounts
from modeling.schema.language import grammar
from modeling.schema.language.grammar import NOBODY, OTHER, PEOPLE, SELF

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


def doubt_about_amount(text: str, amount: Amount) -> str:
    """The code of the doubt about this amount of a plain passage, or "" for a clear report."""
    before = sentence_before(text, amount.start)
    after = clause_after(text, amount.end)
    if phrases.FOREIGN_REPORT.search(before):
        is_denied = re.search(r"\b(?:nicht|nie|niet)\b", after)
        return NOT_CURRENT if is_denied or phrases.FOREIGN_CONDITION.search(before) else ""
    written = text[amount.start : amount.end]
    if phrases.THINGS.match(after) and not any(each.period for each in find_amounts(written)):
        return NOT_INCOME
    doubt = _doubt_from_wording(before, after, amount, written)
    if doubt:
        return doubt
    if phrases.PART_OF_PAY.match(after) and not _is_beside_pay(after):
        return NOT_INCOME
    beside = f"{grammar.last_clause(before).rpartition('sum')[2]} {after}"
    if phrases.ON_THE_SIDE.search(beside) and not re.search(r"\b(?:includ|total|with)", beside):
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
    return bool(phrases.LINKING_WORD.match(after)) and not after.startswith((" in ", " as a bonus"))


def clause_after(text: str, position: int) -> str:
    return phrases.END_OF_CLAUSE.split(text[position : position + _REACH], maxsplit=1)[0]


def doubt_from_afterthought(before: str, text: str, end: int) -> str:
    """What takes a report back: "combined", "at my last job", "just kidding"."""
    after, rest = clause_after(text, end), text[end : end + _REACH]
    clause = grammar.last_clause(before)
    if phrases.SHARED_AFTER.search(after) or re.search(
        r"^(?:combined|together|as a household)\b", before
    ):
        return NOT_OWN
    is_past = re.search(phrases.PAST, clause) and not grammar.PRESENT.search(clause)
    if is_past or phrases.UNREAL_AFTER.search(after) or phrases.RETRACTED.search(rest):
        return NOT_CURRENT
    return ""


def _doubt_from_wording(before: str, after: str, amount: Amount, written: str) -> str:
    if phrases.IS_MY_PAY.match(after):
        return ""
    if match := phrases.PAY_IS.search(before):
        doubt = _doubt_about_pay(before[: match.start()], match[0])
        if doubt != NOT_INCOME:
            return doubt or (NOT_CURRENT if phrases.UNREAL_LINK.search(match["link"] or "") else "")
    if match := phrases.PAYS_ME.search(before):
        return _doubt_about_employer(before[: match.start()], match)
    match = phrases.EARNING.search(before)
    if match and not match["vague"]:
        return _doubt_about_verb(before[: match.start()], match, after)
    if noun := phrases.PAY_AFTER.match(after) or re.search(
        rf"\b(?!hourly){phrases.PAY}\b", written
    ):
        return _doubt_about_pay(before, noun[0])
    if match and (amount.period or amount.low >= 15_000):
        return _doubt_about_vague_verb(before[: match.start()], match, after, amount)
    return _doubt_from_rarer_wording(before, after, amount)


def _doubt_from_rarer_wording(before: str, after: str, amount: Amount) -> str:
    if amount.period and (match := phrases.WORKS_FOR.search(before)):
        subject = grammar.subject_of(before[: match.start()])
        if subject.who and not phrases.SPENDING.search(match[0]):
            return _verdict(subject.who, subject.is_fact)
    if match := phrases.SPELLED_OUT.search(before):
        return _verdict(SELF, not grammar.is_framed(before[: match.start()]))
    if (
        amount.period
        and phrases.NET_OF_TAX.search(before)
        and not re.search(r"\bleft|\bfor\b", after)
    ):
        return _verdict(SELF, grammar.is_plain_present(before))
    if match := phrases.RAISED.search(before):
        return _doubt_about_change(before, before[: match.start()], match[0])
    if phrases.NOW.search(before) and re.search(
        rf"\b(?:made|make|making|earn\w*|{phrases.PAY}) ", before
    ):
        return "" if _is_about_self(before) else NOT_OWN
    return _doubt_without_verb(before, after, amount)


def _is_about_self(before: str) -> bool:
    who = grammar.last_subject(before)
    return who == SELF or (who == NOBODY and not phrases.SOMEONE_ELSES.search(before))


def _verdict(who: str, is_fact: bool) -> str:
    return NOT_OWN if who == OTHER else "" if is_fact else NOT_CURRENT


def _doubt_about_verb(before: str, match: re.Match[str], after: str) -> str:
    if match["third"]:
        is_self = phrases.I_AM_ONE_WHO.search(before) and grammar.describes_self(before)
        return _verdict(SELF if is_self else OTHER, grammar.is_plain_present(before))
    subject = grammar.subject_of(before)
    verb = match["present"] or match["past"]
    who = subject.who
    if not who and verb.split()[0].endswith("ing"):  # "I'm a nurse making $70k"
        if not grammar.describes_self(before):
            return NOT_OWN
        return _verdict(SELF, subject.is_fact and grammar.is_plain_present(before))
    if not who and re.search(r"\b(?:who|that) (?:\w+ly )?$", before):
        is_one_of_them = re.search(r"\b(?:i'?m|i am|as) ", grammar.last_clause(before))
        who = SELF if is_one_of_them and grammar.describes_self(before) else OTHER
    elif who == NOBODY and phrases.SOMEONE_ELSES.search(grammar.last_clause(before.rstrip(" ,"))):
        who = OTHER
    is_this_year = "this year" in after or "this year" in grammar.last_clause(before)
    # "I've earned $60k a year since 2019"
    goes_on = re.search(r"(?:'ve|\bhave) $", before) and re.match(
        r" (?:since|for the (?:l|p)ast)", after
    )
    is_present = not match["past"] or bool(goes_on) or (is_this_year and not verb.startswith("be"))
    return _verdict(who or OTHER, subject.is_fact and is_present)


def _doubt_about_vague_verb(before: str, match: re.Match[str], after: str, amount: Amount) -> str:
    """ "I'm on £30k" and "I get $900 a month" are income. "I'm at $30k saved" is not."""
    subject, verb = grammar.subject_of(before), match["vague"]
    if re.search(r"\b(?:sav(?:ed|ings?)|debt|worth|invested|miles|steps|spent|budget)\b", after):
        return NOT_INCOME
    if verb in ("on", "at") and not subject.who:
        # "I support two kids on $40k a year", "I work at $18 an hour"
        lives_on = (
            verb == "on"
            and amount.period
            and not phrases.SPENDING.search(grammar.last_clause(before))
        )
        if not lives_on and not re.search(
            rf"\b(?:{phrases.JOB}|working|salaried|employed)\b[^,;]*$", before
        ):
            return NOT_INCOME
        is_fact = grammar.is_plain_present(before) and not phrases.NOT_NOW.search(before[-30:])
        is_friends = re.search(r"(?:\b(?:have|got|know) an? \w+|\w+one|people|those) $", before)
        return _verdict(SELF if _is_about_self(before) and not is_friends else OTHER, is_fact)
    if not subject.who or (
        verb.endswith("at") and not amount.period and phrases.SPENDING.search(before)
    ):
        return NOT_INCOME
    return _verdict(subject.who, subject.is_fact)


def _doubt_about_pay(before: str, phrase: str) -> str:
    """Whose salary, wage or income it is that comes right after `before`."""
    before = re.sub(r"[~<>] ?$", "", before)
    owner = phrases.OWNER.search(before[-80:])
    if not owner:
        return NOT_INCOME
    kind = f"{owner['kind']} {phrase}"
    lead = before[: len(before) - len(owner[0])]
    if re.search(r"\b(?:i|to|we|they|you) $", before) and phrase.startswith(
        ("pay", "net", "gross", "take")
    ):
        return NOT_INCOME  # a verb: "I pay $2,000 a month"
    is_anothers = owner["owner"] in ("our", "his", "her", "their", "your") or "'" in owner["owner"]
    if is_anothers or re.search(r"\b(?:we|he|she|they|you)\b", owner["kind"]):
        return NOT_OWN
    if phrases.SOMEONE_ELSES.search(
        kind.replace("average", "") if owner["owner"] == "my" else kind
    ):
        return NOT_OWN
    if re.search(r"\b(?:side|passive|rental|dividend|extra|disposable|bonus|overtime)\b", kind):
        return NOT_INCOME
    if grammar.is_reported_speech(before):
        return NOT_OWN
    if phrases.NOT_NOW.search(kind) or owner["owner"] == "no" or not grammar.is_plain_present(lead):
        return NOT_CURRENT
    if owner["owner"] == "my":
        return NOT_OWN if grammar.is_joint(lead) else ""
    if owner["owner"] in ("a", "an") and phrases.ADVERTISED.search(lead):
        return NOT_CURRENT
    if owner["owner"] == "the" and not re.search(
        rf"\b(?:my|i|this) (?:\w+ ){{0,3}}{phrases.JOB}|\b(?:i'?m|i am|i fall) in ", lead + phrase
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
        is_named_mine = re.search(r"\bmy (?:[\w-]+ ){0,3}$", before) or " i have " in match[0]
        is_mine = is_named_mine or grammar.last_subject(before) == SELF
        is_for_other = re.search(rf"\b{PEOPLE} an? (?:\w+ )?$", before)
        if is_owned_by_other or is_for_other or not is_mine:
            return NOT_OWN
    is_present = verb in ("pay", "pays", "paying") and not phrases.NOT_NOW.search(clause)
    is_fact = is_present and grammar.subject_of(before).is_fact and grammar.is_plain_present(before)
    return _verdict(SELF, is_fact)


def _doubt_about_change(before: str, lead: str, phrase: str) -> str:
    """A raise to an amount is a report of it. A rent raised to it is not."""
    about_pay = re.search(
        rf"\b(?:raise|promot\w+|pay rise|making|{phrases.PAY}|{phrases.JOB}|me)\b", before
    )
    if not about_pay or re.search(r"\b(?:rent|mortgage|limit|price|savings|debt)\b", before):
        return NOT_INCOME
    who = SELF if " me " in phrase or _is_about_self(before) else OTHER
    return _verdict(who, grammar.is_plain_present(lead))


def _doubt_without_verb(before: str, after: str, amount: Amount) -> str:
    """An introduction in note form: "28F, nurse, $70k a year"."""
    is_listed = re.search(r"(?:[,|(/:-]|\b\d\d[mf]\]?) ?~?$", before) and not after.strip(" )|/")
    is_wage = amount.period == "hour" or (amount.period == "year" and amount.low >= 10_000)
    if is_listed and is_wage and not phrases.SPENDING.search(before) and _is_about_self(before):
        return _verdict(SELF, grammar.is_plain_present(before.rstrip(" ,(~:-")))
    return (
        NOT_INCOME
        if grammar.is_plain_present(before) or phrases.SPENDING.search(before)
        else NOT_CURRENT
    )
