"""The labelling rules: pure functions that review, proposals, import and export all share."""

from annotations.rules.labels import check_label, check_review
from annotations.rules.paper import inherit_label, match_labels, paper_entry
from annotations.rules.utility import check_utility
from modeling.schema.income.checks import read_income
from modeling.schema.labels import Checked, Context, Finding, IncomeSettings
from modeling.schema.language.text import QuoteLocation, find_quote, fold
from modeling.schema.places.resolver import country_name, resolve_location

RULES_VERSION: int = 3

__all__ = [
    "RULES_VERSION",
    "Checked",
    "Context",
    "Finding",
    "IncomeSettings",
    "QuoteLocation",
    "check_label",
    "check_review",
    "check_utility",
    "country_name",
    "find_quote",
    "fold",
    "inherit_label",
    "match_labels",
    "paper_entry",
    "read_income",
    "resolve_location",
]
