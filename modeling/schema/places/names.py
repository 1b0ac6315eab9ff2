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
# These mean their country even in running text, such as a model's answer.
EVERYDAY_NAMES = {
    "US": "USA, U.S., U.S.A.",
    "GB": "UK, U.K., Britain, England, Scotland, Wales, Northern Ireland",
    "AE": "UAE",
    "NL": "Holland",
    "RU": "Russia",
    "TR": "Turkey",
}
# These count only where a place is what was asked for.
COUNTRY_ALIASES = {
    "US": "US, U S A, America, United States of America, the States, Georgia, Jersey, "
    "State of Georgia, Georgia (state), Georgia (US)",
    "GB": "GBR, Great Britain, N Ireland, Großbritannien, Angleterre, Inglaterra",
    "GE": "Georgia, Republic of Georgia, Georgia (country), Country of Georgia, Sakartvelo",
    "JE": "Jersey",
    "AE": "Emirates",
    "AT": "Österreich",
    "AU": "AUS",
    "BA": "Bosnia",
    "BE": "Belgique, België",
    "BN": "Brunei",
    "BR": "Brasil",
    "CA": "CAN",
    "CD": "Congo, DRC, Congo-Kinshasa, Democratic Republic of the Congo, Democratic Republic of"
    " Congo",
    "CG": "Congo, Congo-Brazzaville",
    "CH": "Schweiz, Suisse",
    "CI": "Ivory Coast",
    "CN": "PRC, Mainland China",
    "CV": "Cape Verde",
    "CZ": "Czech Republic, Česko",
    "DE": "Deutschland, DEU",
    "DK": "Danmark",
    "ES": "España",
    "FI": "Suomi",
    "FK": "Falkland Islands, Falklands",
    "IE": "Éire, Republic of Ireland",
    "IT": "Italia",
    "JP": "Nippon, JPN, 日本",
    "KP": "Korea, DPRK",
    "KR": "Korea, Republic of Korea, S Korea, 한국",
    "MK": "Macedonia",
    "MM": "Burma",
    "MO": "Macau",
    "NL": "Nederland",
    "NO": "Norge",
    "NZ": "Aotearoa",
    "PL": "Polska",
    "RU": "Россия, Russland, Russie, Rusia",
    "SA": "KSA, Saudi",
    "SE": "Sverige",
    "SZ": "Swaziland",
    "TL": "East Timor",
    "TT": "Trinidad",
    "VA": "Vatican",
    "VG": "Virgin Islands",
    "VI": "Virgin Islands",
}
REGIONS = {
    "US": "Alabama, AL, Alaska, AK, Arizona, AZ, Arkansas, AR, California, CA, Calif, Colorado,"
    " CO, Connecticut, CT, Delaware, DE, Florida, FL, GA, Hawaii, HI, Idaho, ID, "
    "Illinois, IL, Indiana, IN, Iowa, IA, Kansas, KS, Kentucky, KY, Louisiana, LA, Maine,"
    " ME, Maryland, MD, Massachusetts, MA, Michigan, MI, Minnesota, MN, Mississippi, MS, "
    "Missouri, MO, Montana, MT, Nebraska, NE, Nevada, NV, New Hampshire, NH, New Jersey, "
    "NJ, New Mexico, NM, New York, NY, North Carolina, NC, North Dakota, ND, Ohio, OH, "
    "Oklahoma, OK, Oregon, OR, Pennsylvania, PA, Rhode Island, RI, South Carolina, SC, "
    "South Dakota, SD, Tennessee, TN, Texas, TX, Utah, UT, Vermont, VT, Virginia, VA, "
    "Washington, WA, West Virginia, WV, Wisconsin, WI, Wyoming, WY, District of Columbia,"
    " DC, New England, Midwest, Pacific Northwest, PNW, Bay Area, Silicon Valley, SoCal, "
    "NorCal, Long Island, NYC",
    "CA": "Alberta, AB, British Columbia, BC, Manitoba, MB, New Brunswick, NB, Newfoundland, "
    "NL, Nova Scotia, NS, Ontario, ON, Prince Edward Island, PEI, PE, Quebec, QC, "
    "Saskatchewan, SK, Yukon, Nunavut, Northwest Territories",
    "AU": "New South Wales, NSW, Queensland, QLD, VIC, Tasmania, TAS, Western Australia, WA, "
    "South Australia, SA, Northern Territory, NT, ACT",
    "GB": "Yorkshire, Midlands, Sussex, Merseyside, Tyne and Wear, Cheshire, Berkshire, "
    "Bedfordshire, Northamptonshire, Cumbria, Middlesex, East Anglia, Cotswolds, Scottish"
    " Highlands, Lake District",
    "DE": "Bavaria, Saxony, Lower Saxony, Hesse, Thuringia, North Rhine-Westphalia, NRW, "
    "Rhineland-Palatinate",
    "ES": "Catalonia, Andalusia, Canary Islands, Mallorca, Majorca, Tenerife, Ibiza",
    "FR": "Brittany, Normandy, Provence, Burgundy, Alsace, Corsica",
    "IT": "Tuscany, Lombardy, Sicily, Sardinia, Piedmont",
    "NL": "North Holland, South Holland",
    "BE": "Flanders, Wallonia",
    "GR": "Crete",
    "RU": "Siberia",
    "ID": "Bali, Java",
    "MX": "Baja California",
    "ZA": "SA",
}
CITIES = {
    "US": "Los Angeles, Chicago, Houston, Phoenix, Philadelphia, Philly, San Antonio, San "
    "Diego, Dallas, Austin, San Francisco, SF, Seattle, Denver, Boston, Nashville, "
    "Detroit, Portland, Las Vegas, Memphis, Baltimore, Milwaukee, Atlanta, Miami, "
    "Orlando, Tampa, Minneapolis, New Orleans, Cleveland, Pittsburgh, Cincinnati, St "
    "Louis, Kansas City, Salt Lake City, Sacramento, Oakland, Charlotte, Raleigh, "
    "Columbus, Indianapolis, Honolulu, Anchorage, Albuquerque, Tucson, Boise, Omaha, "
    "Buffalo, Brooklyn, Manhattan, Queens, Bronx, Savannah, Augusta, Macon, Marietta, "
    "Newark, Jersey City, Hoboken, Fort Worth, Jacksonville, Louisville, Oklahoma City, "
    "Little Rock, Spokane, Tacoma, Birmingham, Cambridge, Richmond, Durham, San Jose, "
    "Athens, St Petersburg, Toledo, Lancaster, Plymouth, Worcester, Norfolk, Suffolk, "
    "Rochester, Alexandria, Santa Cruz, Santa Fe, Fresno, Long Beach, Anaheim, Irvine, Pasadena, "
    "Berkeley, Palo Alto, Bakersfield, Riverside, Santa Monica, Sunnyvale, Mountain View, Fremont, "
    "Stockton, Modesto, Burbank, Palm Springs, Huntington Beach, Boulder, Colorado Springs, "
    "Fort Collins, Aspen, Springfield, Peoria, Naperville, Evanston, Rockford, Champaign, Joliet, "
    "Fort Wayne, South Bend, Evansville, Bloomington, Gary, Wilmington, Fayetteville, Bentonville, "
    "Idaho Falls, Nampa, Reno, Scottsdale, Ann Arbor, Grand Rapids, Des Moines, Tulsa, El Paso, "
    "Knoxville, Asheville, Dover, Aurora",
    "GB": "Leeds, Liverpool, Sheffield, Bristol, Glasgow, Edinburgh, Cardiff, Belfast, "
    "Nottingham, Leicester, Brighton, Oxford, Southampton, Newcastle upon Tyne, "
    "Birmingham, Cambridge, Newcastle, Perth, Richmond, Durham, Lancaster, Plymouth, "
    "Worcester, Norfolk, Suffolk, Rochester, Halifax, Windsor, Surrey, Kingston, "
    "Dover",
    "CA": "Toronto, Montreal, Calgary, Edmonton, Ottawa, Winnipeg, Saskatoon, Mississauga, "
    "Victoria, Hamilton, Kingston, Halifax, Windsor, Surrey, Cambridge, Richmond, "
    "Waterloo, Regina, Aurora",
    "AU": "Brisbane, Adelaide, Canberra, Hobart, Gold Coast, Perth, Newcastle, Victoria, "
    "Springfield",
    "NZ": "Auckland, Wellington, Christchurch, Hamilton",
    "IE": "Cork, Galway",
    "JM": "Kingston",
    "CR": "San Jose",
    "DE": "Berlin, Munich, München, Hamburg, Cologne, Köln, Frankfurt, Stuttgart, Düsseldorf, "
    "Leipzig, Dresden, Nuremberg, Bonn, Heidelberg, Freiburg, Dortmund",
    "FR": "Lyon, Marseille, Toulouse, Bordeaux, Lille, Nantes, Strasbourg",
    "ES": "Madrid, Barcelona, Seville, Bilbao, Malaga, Valencia, Córdoba, Toledo, Santiago",
    "IT": "Milan, Milano, Roma, Turin, Bologna",
    "PT": "Lisbon, Porto",
    "NL": "Amsterdam, Rotterdam, The Hague, Utrecht, Eindhoven",
    "BE": "Brussels, Antwerp, Ghent, Bruges, Waterloo",
    "CH": "Zurich, Geneva, Basel, Bern",
    "AT": "Vienna, Salzburg",
    "SE": "Stockholm, Gothenburg, Malmö",
    "NO": "Oslo",
    "DK": "Copenhagen, Aarhus",
    "FI": "Helsinki",
    "IS": "Reykjavik",
    "PL": "Warsaw, Kraków, Gdańsk, Wrocław",
    "CZ": "Prague, Brno",
    "SK": "Bratislava",
    "HU": "Budapest",
    "RO": "Bucharest",
    "BG": "Sofia",
    "RS": "Belgrade",
    "HR": "Zagreb",
    "GR": "Athens, Thessaloniki",
    "UA": "Kyiv, Kiev, Lviv",
    "RU": "Moscow, St Petersburg",
    "EE": "Tallinn",
    "LV": "Riga",
    "LT": "Vilnius",
    "TR": "Istanbul, Ankara",
    "GE": "Tbilisi, Batumi, Kutaisi",
    "JE": "St Helier",
    "IL": "Tel Aviv, Haifa",
    "AE": "Dubai, Abu Dhabi",
    "QA": "Doha",
    "SA": "Riyadh",
    "IR": "Tehran",
    "EG": "Cairo, Alexandria",
    "MA": "Casablanca, Marrakesh",
    "NG": "Lagos",
    "KE": "Nairobi",
    "GH": "Accra",
    "ZA": "Cape Town, Johannesburg, Durban",
    "CD": "Kinshasa",
    "CG": "Brazzaville",
    "IN": "Mumbai, Delhi, New Delhi, Bangalore, Bengaluru, Chennai, Kolkata, Pune, Hyderabad",
    "PK": "Karachi, Lahore, Islamabad, Hyderabad",
    "BD": "Dhaka",
    "NP": "Kathmandu",
    "CN": "Beijing, Shanghai, Shenzhen, Guangzhou, Chengdu",
    "TW": "Taipei",
    "JP": "Tokyo, Osaka, Kyoto, Yokohama, Nagoya, Sapporo",
    "KR": "Seoul, Busan, Incheon",
    "KP": "Pyongyang",
    "TH": "Bangkok, Chiang Mai",
    "VN": "Hanoi, Ho Chi Minh City, Saigon",
    "MY": "Kuala Lumpur",
    "ID": "Jakarta",
    "PH": "Manila, Cebu",
    "MX": "Mexico City, CDMX, Monterrey, Cancún, Tijuana",
    "BR": "São Paulo, Rio de Janeiro, Brasília",
    "AR": "Buenos Aires, Córdoba, Santa Fe",
    "CL": "Santiago",
    "CO": "Bogotá, Medellín, Barranquilla",
    "PE": "Lima",
    "VE": "Caracas, Valencia",
    "UY": "Montevideo",
    "EC": "Quito",
    "BO": "Santa Cruz",
    "CU": "Havana",
}
# World cities with a much smaller namesake.
USUALLY_THE_FIRST = {
    "london": "GB CA",
    "paris": "FR US",
    "manchester": "GB US",
    "dublin": "IE US",
    "rome": "IT US",
    "naples": "IT US",
    "venice": "IT US",
    "florence": "IT US",
    "sydney": "AU CA",
    "melbourne": "AU US",
    "vancouver": "CA US",
    "york": "GB US",
    "kent": "GB US",
}
# After a town, these are US states: people do not write "Town, NC" for New Caledonia. The other
# codes that a state shares with a country (CA, DE, IN…) are used for both, and are asked about.
STATES_AFTER_A_TOWN = frozenset("al az ga ky la ma md me mn mo ms mt nc ne pa sc sd tn va".split())

WIDER_THAN_A_COUNTRY = frozenset(
    "europe, asia, africa, oceania, north america, south america, central america, latin "
    "america, americas, middle east, scandinavia, caribbean, balkans, eu, earth, world, british"
    " isles, southern africa, west africa, east africa, north africa, central africa".split(", ")
)
# Codes and districts somewhere that are far more often just a word.
ORDINARY_WORDS = frozenset(
    "central north south east west northern southern eastern western centre center capital "
    "coast lakes rivers plateau islands highland highlands upper lower delta valley forest bay "
    "gulf midlands littoral oriental unity male mono nord reading bath savannah am as at be by "
    "do hi id in is it me my no oh ok on or so to us na tv pm can act".split()
)
