"""Place names that ISO 3166 lacks. A name listed under two countries is asked about."""

SHORT_NAMES = {
    "CD": "DR Congo",
    "CG": "Republic of the Congo",
    "FM": "Micronesia",
    "PS": "Palestine",
    "RU": "Russia",
    "VA": "Vatican City",
    "VG": "British Virgin Islands",
    "VI": "US Virgin Islands",
    "BQ": "Caribbean Netherlands",
    "SH": "Saint Helena",
    "XK": "Kosovo",
}
COUNTRY_ALIASES = {
    "US": "US, USA, America, United States of America, Georgia, Jersey",
    "GB": "UK, GBR, Britain, Great Britain, England, Scotland, Wales, Northern Ireland",
    "GE": "Georgia, Republic of Georgia, Sakartvelo",
    "JE": "Jersey",
}
REGIONS = {"US": "Texas, TX, New York, NY, California, CA"}
CITIES = {"GB": "Leeds", "US": "Atlanta"}
USUALLY_THE_FIRST = {"london": "GB CA", "paris": "FR US"}
WIDER_THAN_A_COUNTRY = frozenset(("europe", "north america", "south america"))
ORDINARY_WORDS = frozenset(("central", "in", "me"))
