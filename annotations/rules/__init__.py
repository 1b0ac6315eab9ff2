"""The labelling rules: pure functions that review, proposals, import and export all share."""

from annotations.rules.income import read_income
from annotations.rules.labels import check_label, check_review
from annotations.rules.paper import inherit_label, paper_entry
from annotations.rules.places import Place, country_name, resolve_location
from annotations.rules.text import QuoteLocation, find_quote, fold
from annotations.rules.types import Checked, Context, Finding, IncomeSettings
from annotations.rules.utility import check_utility

RULES_VERSION: int = 2

__all__ = [
    "RULES_VERSION",
    "Checked",
    "Context",
    "Finding",
    "IncomeSettings",
    "Place",
    "QuoteLocation",
    "check_label",
    "check_review",
    "check_utility",
    "country_name",
    "find_quote",
    "fold",
    "inherit_label",
    "paper_entry",
    "read_income",
    "resolve_location",
]
