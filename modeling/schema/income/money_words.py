"""How people spell currencies, periods and numbers. All in the plain form of `text.plain`."""


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in table.items() for word in words.split("|")}


CURRENCIES = _spellings(
    {
        "USD": "$|us$|usd|usd$|$us|us dollars|u.s. dollars|us dollar|dollars|dollar|bucks|dolares",
        "GBP": "£|gbp|pounds|pound|quid|pounds sterling|sterling",
        "EUR": "€|eur|euros|euro",
        "CAD": "c$|ca$|can$|cad$|cdn$|cad|cdn|canadian dollars|canadian",
        "AUD": "a$|au$|aud$|aud|australian dollars|aussie dollars",
        "NZD": "nz$|nzd|new zealand dollars",
        "SGD": "s$|sg$|sgd|singapore dollars",
        "HKD": "hk$|hkd",
        "TWD": "nt$|twd|ntd",
        "BRL": "r$|brl|reais",
        "MXN": "mx$|mxn|mexican pesos",
        "INR": "₹|inr|rs|rs.|rupees|rupee",
        "JPY": "円|jpy|yen",
        "CNY": "元|cny|rmb|yuan",
        "KRW": "₩|krw|won",
        "CHF": "chf|swiss francs|francs|franken",
        "PLN": "pln|zł|zl|zloty|złotych",
        "PHP": "₱|php",
        "RUB": "₽|rub|rubles|roubles",
        "TRY": "₺|tl|lira",
        "ILS": "₪|ils|nis|shekels",
        "NGN": "₦|ngn|naira",
        "ZAR": "zar|rand",
        "MYR": "myr|rm|ringgit",
        "THB": "฿|thb|baht",
        "IDR": "idr|rp|rupiah",
        "AED": "aed|dirhams",
        "UAH": "₴|uah|hryvnia",
        "VND": "₫|vnd",
    }
) | {
    code.lower(): code
    for code in "SEK NOK DKK ISK CZK HUF RON BGN PKR BDT LKR NPR SAR QAR EGP KES ARS CLP".split()
}
# Words that several currencies share. A bare dollar is read as USD unless the reviewer says not.
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP")
SHARED_CURRENCIES = {
    **dict.fromkeys(("$", "dollar", "dollars", "bucks"), _DOLLARS),
    **dict.fromkeys(("rs", "rs.", "rupee", "rupees"), ("INR", "PKR", "LKR", "NPR")),
    **dict.fromkeys(("kr", "kronor", "kroner"), ("SEK", "NOK", "DKK", "ISK")),
    "pesos": ("MXN", "PHP", "ARS", "CLP", "COP", "DOP", "UYU"),
    "¥": ("JPY", "CNY"),
}

# A period's unit, as it follows "a", "per" or a slash.
PERIOD_UNITS = _spellings(
    {
        "hour": "hour|hr|h|stunde|std|heure|hora|ora|uur",
        "day": "day|d|tag|jour|dia|giorno|dag",
        "week": "week|wk|w|woche|semaine|semana|settimana",
        "fortnight": "fortnight|fn|two weeks|2 weeks|other week|second week|2 wks",
        "month": "month|mo|mon|mth|mnth|m|calendar month|monat|mois|mes|mese|maand",
        "half-month": "half-month|half month",
        "quarter": "quarter|qtr",
        "year": "year|yr|y|annum|jahr|an|ano|anno|jaar",
    }
)
PERIOD_WORDS = _spellings(
    {
        "hour": "hourly|ph|p.h|p/h|p/hr|stundenlohn",
        "day": "daily|pd|p/d|day rate",
        "week": "weekly|pw|p.w|p/w|wochentlich",
        "fortnight": "fortnightly|biweekly|bi-weekly|bi weekly|pf",
        "month": "monthly|pm|p.m|p/m|pcm|monatlich|mtl|mensuels|mensuel|mensuales|mensais",
        "half-month": "twice a month|twice per month|twice monthly|semimonthly|semi-monthly",
        "quarter": "quarterly",
        "year": "yearly|annually|annual|pa|p.a|p/a|jahrlich|annuels|annuel|anuales|anuais",
    }
)
MULTIPLIERS = {
    **dict.fromkeys(("k", "grand", "g's", "gs", "thousand", "tausend", "mille"), 10**3),
    **dict.fromkeys(("lakh", "lakhs", "lac", "lacs", "lpa", "l"), 10**5),
    **dict.fromkeys(("m", "mm", "mn", "mil", "million", "millions", "mio"), 10**6),
    **dict.fromkeys(("crore", "crores", "cr"), 10**7),
    "万": 10**4,
}
_UP_TO_NINETEEN = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: number for number, word in enumerate(_UP_TO_NINETEEN.split())} | {
    word: 10 * number for number, word in enumerate(_TENS.split(), 2)
}
