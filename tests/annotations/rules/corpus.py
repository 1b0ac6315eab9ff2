"""Made-up, model-labelled sentences, and the label that a reviewer would try on each.

In a file, `[name]` opens a section, and a line is `sentence :: what is entered`. An income is
entered as `amount[-max] [currency] [period]` (USD a year unless told) or as a class. «Marks» pick
the quote out of its sentence.
"""

import re
from pathlib import Path
from typing import NamedTuple

from annotations.rules import Context, IncomeSettings, check_label

RATES = {"GBP": 1.25, "EUR": 1.1, "CAD": 0.75, "AUD": 0.65, "NZD": 0.6, "CHF": 1.1, "SGD": 0.75}
SETTINGS = IncomeSettings(usd_per_unit=RATES | {"INR": 0.012, "JPY": 0.007, "SEK": 0.1, "BRL": 0.2})


class Case(NamedTuple):
    section: str
    sentence: str
    entered: str


def cases(*names):
    for name in names:
        section = ""
        for line in (Path(__file__).parent / "sentences" / name).read_text("utf-8").splitlines():
            if heading := re.fullmatch(r"\[([\w ]+)\]", line):
                section = heading[1]
            elif line:
                sentence, _, entered = line.partition(" :: ")
                yield Case(section, sentence.replace("\\n", "\n"), entered)


def figures(entered):
    if not entered[0].isdigit():
        return {"value": entered}
    amounts, *rest = entered.split()
    found = dict(zip(("amount", "amount_max"), map(float, amounts.split("-")), strict=False))
    found |= {"currency": "USD", "period": "year"}
    return found | {"currency" if word.isupper() else "period": word for word in rest}


def check(attribute, sentence, settings=SETTINGS, **fields):
    """The cleaned label and its findings, for a concrete label on the author's own words."""
    marked = re.search("«(.*)»", sentence, re.DOTALL)
    caption = re.sub("[«»]", "", sentence)
    label = {"state": "concrete", "subject": "author", "hardness": 1, "certainty": 5}
    label["quote"] = marked[1] if marked else caption
    context = Context(caption=caption, has_author=True, income=settings)
    return check_label(attribute, label | fields, context)


def codes(attribute, sentence, **fields):
    return [each.code for each in check(attribute, sentence, **fields)[1] if each.blocks]
