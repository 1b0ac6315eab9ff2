"""The wording round a sum of money. A pattern that ends in $ is for the text before the sum."""

import re
from functools import cached_property
from typing import Any, cast

from modeling.schema.language.grammar import PEOPLE


class _Uncompiled:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)


def _on_first_use(pattern: str) -> re.Pattern[str]:
    """Compiling them all would take a tenth of every command's start."""
    return cast(re.Pattern[str], _Uncompiled(pattern))


# What may stand between a word of earning and its sum. "sum" is an earlier amount.
_HEDGE = (
    r"(?:about|around|approx\.?|approximately|roughly|nearly|almost|just|only|like|maybe|over|under"
    r"|above|below|(?:less|more) than|(?:close|closer|up|out|down) to|at least|at most|between"
    r"|(?:north|upwards|shy|short) of|somewhere|something|anywhere|a (?:little|bit|tad|hair|touch)"
    r"|an? (?:\w+ ){0,2}(?=$)|an? \w+ly|the|in(?: the (?:range|region|ballpark|neighbou?rhood) of)?"
    r"|\w+ly|now|right(?: now)?|still|well|circa|ca\.?|c\.|(?:on )?average(?: of)?|a total of|total"
    r"|net|gross|base|(?:before|after|pre|post)[ -]?tax(?:es)?|(?:a|per|each|every) (?:year|month"
    r"|week)|at the moment|these days|this year|from|sum(?: \w+)?,? (?:or|so|aka|i\.e\.|which is"
    r"|that's)|(?:good|decent|ok|okay|great) money|minimum wage|\([\w -]{1,20}\)|[~<>≈≤≥,:=(-]"
    r"|\.{2,3})"
)
_GAP = rf"(?: ?{_HEDGE}){{0,6}} ?$"
EARNING = _on_first_use(
    r"\b(?:(?P<present>make|earn|gross|net|clear|average|(?:bring|take) (?:home|in)|pull(?: in"
    r"| down)?|rake in|(?:get|getting|am|being) (?:paid|compensated)|pay myself|(?:live|survive"
    r"|get by) (?:on|off(?: of)?)|making|earning|grossing|netting|clearing|averaging|(?:bringing"
    r"|taking) (?:home|in)|pulling(?: in| down)?|raking in|(?:living|surviving|getting by) (?:on"
    r"|off(?: of)?)|salaried(?: at)?|(?:(?<='m )|(?<=\bim )|(?<=\bam ))(?:\w+ly |now |still )?paid)"
    r"|(?P<third>makes|earns|grosses|nets|clears|averages|(?:brings|takes) (?:home|in)"
    r"|pulls(?: in| down)?|rakes in|(?:gets|is) paid|lives (?:on|off)|gets|receives)"
    r"|(?P<past>made|earned|earnt|grossed|netted|cleared|(?:brought|took) (?:home|in)"
    r"|pulled(?: in| down)?|(?:got|was|were) paid|be paid|lived (?:on|off)|started (?:at|on))"
    r"|(?P<vague>get|getting|receive|receiving|draw|collect|(?<!sitting )on|(?:sitting |sit "
    r"|stuck )?at))" + _GAP
)
PAY = (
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
PAY_IS = _on_first_use(
    rf"\b{PAY}(?: (?:as|at|from|for|in|after|before|with|per|this|last|back) "
    rf"(?:[\w'-]+ ?){{1,4}}?)??(?: ?(?:\w+ly|now|right now|just|still|alone|these days"
    rf"|\([^()]{{1,30}}\)))?(?: ?{_IS})?{_GAP}"
)
UNREAL_LINK = _on_first_use(r"^(?:was|were)$|\bbe$|not|n't|started")
JOB = r"(?:job|gig|work|role|position|company|employer|boss|internship|apprenticeship|firm)"
PAYS_ME = _on_first_use(
    rf"\b(?:(?P<verb>pays?|paid|paying) me|{JOB}(?:,? (?:that|which|i have|\w+ly|now"
    rf"|still)){{0,3}} (?P<job_verb>pays|paid|paying|(?:would|will) pay)|it (?:only )?pays){_GAP}"
)
RAISED = _on_first_use(
    r"\b(?:(?:raise|promotion|pay rise|promoted|bumped|raised|puts?|brings?|brought)(?: me| it)?"
    rf"(?: up)?(?: from sum)? (?:to|at)|went from (?:making )?sum to(?: making)?){_GAP}"
)
WORKS_FOR = _on_first_use(
    r"\b(?:work|teach|wait tables|bartend|nanny|babysit|tutor|code|stock shelves|flip burgers)"
    rf"(?:ing)?(?: [\w'-]+){{0,4}}? for{_GAP}"
)
SPELLED_OUT = _on_first_use(
    rf"\b(?:(?:what|all) i (?:make|earn) is|i don'?t (?:make|earn) (?:much|a lot|a ton)[,:-]){_GAP}"
)
NET_OF_TAX = _on_first_use(rf"\bafter tax(?:es)?,? i (?:\w+ )?(?:see|keep|end up with|have){_GAP}")
# "20k miles", "$5,000 tables": the number counts or prices things.
THINGS = _on_first_use(
    rf" (?!(?:{PAY}|as|is|was|has|plus|less|this|thus|thanks|besides|regardless|unless|across|yes"
    r"|\w*(?:days|times|ways|wards)|guys|folks|versus|vs|its|perhaps|minus|means|seems|feels|sounds"
    r"|does|goes|gets|puts|leaves|covers|makes|pays|sucks|brutos|netos|bruts|nets)\b)[a-z]+s\b(?!')"
)
I_AM_ONE_WHO = _on_first_use(
    r"\b(?:i'?m|i am|as) (?:someone|an?(?: (?!with|of|for|to)[\w-]+){1,3}) "
    r"(?:who|that) (?:\w+ly )?$"
)
ADVERTISED = _on_first_use(
    r"\b(?:needs?|requires?|takes|is|for)\W*$|\b(?:see|saw|found|listings?|postings?|ads?)\b[^,;]*$"
)
NOW = _on_first_use(rf"\b(?:now|currently|these days),? (?:it's|it is|its|i'm|im|i am)?{_GAP}")
PAY_AFTER = _on_first_use(
    rf" (?:in )?(?:[\w'-]+ ){{0,2}}?(?:{PAY}|job|earner)\b(?! ?(?:cut|rise|raise|increase|bump|gap"
    r"|off|worth|tax|offer|model|price|pot|fund|back|down|for|to\b))"
)
IS_MY_PAY = _on_first_use(
    rf" is (?:what|all|how much) i (?:\w+ly )?(?:make|earn|bring home|take home|get paid)\b"
    rf"| is my (?:\w+ )?{PAY}\b"
)
OWNER = _on_first_use(
    r"(?P<owner>\b(?:my|our|his|her|their|your|an?|the|no)|\w's|\ws'|^|[,;:|-])"
    r"(?P<kind>(?: ?(?!(?:my|our|his|her|their|your|an?|the|and|but)\b)[\w-]+\b(?!')){0,3}) ?$"
)
_SHARED = r"combined|household|joint(?:ly)?|family|together|collectively|dual|hhi|as a couple"
SOMEONE_ELSES = _on_first_use(
    rf"\b(?:{_SHARED}|average|median|typical|minimum|national|{PEOPLE})\b"
)
NOT_NOW = _on_first_use(
    r"\b(?:old|previous|prior|last|former|first|starting|dream|ideal|target|goal|desired|expected"
    r"|future|next|potential|projected|proposed|offered|asking)\b"
)
SHARED_AFTER = _on_first_use(
    rf"\b(?:(?<!my )(?<!a )(?<!the )(?:{_SHARED})(?! of| to)|between (?:us|the two|both|me and"
    r"|my))\b|\b(?:including|counting|with) (?:my \w+'s|his|hers?) (?:income|salary|pay)"
)
PAST = (
    r"last year|(?:years?|months?) ago|back (?:then|in|when)|at the time|at one point|in the past"
    r"|in (?:19\d\d|20[01]\d|202[0-4])|(?:old|previous|last|former|first) (?:job|company|role"
    r"|employer)"
)
UNREAL_AFTER = _on_first_use(
    rf"\b(?:(?<!than )(?<!from )(?<!since )(?:{PAST})|in my dreams|no more$"
    r"|starting (?:next|in|from)"
    r"|next year|some ?day|one day|(?:before|until) i\b(?! (?:pay|get taxed|deduct|factor|count"
    r"|add))|in (?:monopoly|gta|the sims)|in[ -]game)"
)
RETRACTED = _on_first_use(
    r"\b(?:jk|j/k|just kidding|i wish\W*$|said no one|yeah right)|(?<!\w)/s\b"
)
PART_OF_PAY = _on_first_use(
    r" (?:more|less|extra|higher|lower|short|above|below|over (?:my|what|the)|a pop|apiece|towards?"
    r"|per (?!capita)|(?:in|of|as|from|on|for) (?:an? |my |the |this |that )?(?:\w+ )?(?:savings"
    r"|debt|loans?|rent|profit|revenue|sales?|dividends|interest|tips|bonus(?:es)?|overtime|equity"
    r"|stocks?|crypto|side|cash ?back|expenses|mortgage|groceries|food|bills|payments?|taxes|refund"
    r"|scholarships?|grants?|tenants?|401k|ira|accounts?|retirement)\b|for (?:my|the|our) (?:firm"
    r"|company|employer|clients?|team)\b|(?:[\w-]+ ){0,2}?(?:payments?|purchases?|deposits?"
    r"|donations?|contributions?|mistakes?|bets?|offers?|profit|bonus|raise|refund|discount|loan"
    r"|mortgage|rent|budget|allowance|investments?|pay ?cut|pay rise|debt|plan|subscription|lease"
    r"|car|house|watch|apartment)\b)"
)
LINKING_WORD = _on_first_use(
    r" (?:as|at|in|with|plus|and|before|after|including|base|[a-z]{2,}ing|on a)\b"
)
END_OF_CLAUSE = _on_first_use(
    r"[;!?]|[.,](?: |$)(?!(?:combined|together|household|between us))| - "
    r"|\b(?:and|but|so|while|which|because|though|although|yet|whereas|plus|vs|compared|up from)\b"
)
# Earned beside a job, and so not the whole income.
ON_THE_SIDE = _on_first_use(
    r"\b(?:on the side|side (?:hustle|gig|job|business|project|income)|(?:spare|free) time"
    r"|second job|(?:beer|pocket) money|passively|an extra|hobby"
    r"|(?:on top of|in addition to|besides|alongside|outside(?: of)?) my)\b"
)
FOREIGN_REPORT = _on_first_use(
    r"\b(?:ich (?:verdiene|bekomme)|verdiene ich|mein (?:\w*gehalt|\w*einkommen|\w*lohn) (?:ist"
    r"|betragt|liegt bei)|je (?:gagne|touche)|mon salaire est de|(?<!no )(?:gano|cobro)|mi "
    r"(?:sueldo|salario) es(?: de)?|(?<!nao )ganho|(?<!non )guadagno|ik verdien)"
    r"(?: (?:ca\.?|etwa|ungefahr|rund|knapp|nur|aktuell|netto|brutto|monatlich|environ|unos"
    r"|circa))* $"
)
FOREIGN_CONDITION = _on_first_use(r"\b(?:wenn|falls|wunschte|si|se|als)\b")
SPENDING = _on_first_use(
    r"\b(?:rent\w*|mortgage|loans?|debts?|sav(?:e|ed|ings?)|spen[dt]\w*|costs?|price\w*|bought"
    r"|buy\w*|budget|bills?|owe\w*|worth|groceries|eat|feed|insurance|tuition|fees?|lease|payments?"
    r"|balance|pay(?:ing)?|paid|invest\w*|401k|portfolio|sold|sell\w*|charge\w*)\b|%"
)
