"""Any JSON value, leaning toward the keys and words that the rules look for."""

from hypothesis import strategies as st

KEYS = [
    *("state", "value", "estimate", "subject", "quote", "note", "hardness", "certainty"),
    *("amount", "amount_max", "range", "min", "max", "currency", "period", "country", "confirm"),
    *("question", "answers", "annual_usd", "warnings", "evidence", "information_level"),
]
_WORDS = ["concrete", "uncertain", "author", "USD", "year", "45k", "high", "Leeds", "\0", "\ud800"]
_leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from([*_WORDS, 10**400, 1e308, "9" * 400, "٤٥", "²"])
    | st.text(max_size=20)
)
json_values = st.recursive(
    _leaves,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)
