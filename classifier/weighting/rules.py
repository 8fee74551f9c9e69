"""The rule bases of García-Plaza, Fresno, Martínez and Zubiaga, laid out as their tables are."""

from classifier.weighting.fuzzy import RuleBase

# Table IV. AFCC uses these rules with tuned sets.
EFCC = RuleBase(
    # title frequency  emphasis  position      importance
    """
    high    -          high      -             very-high
    high    -          medium    preferential  high
    high    -          medium    standard      medium
    high    -          low       preferential  medium
    high    -          low       standard      low
    low     -          high      preferential  high
    low     -          high      standard      medium
    low     -          medium    preferential  medium
    low     -          medium    standard      low
    low     -          low       preferential  low
    low     -          low       standard      no
    -       high       -         -             very-high
    -       medium     -         -             medium
    -       low        -         -             no
    """
)

# Table III.
ADDFCC = RuleBase(
    # title frequency  emphasis  position      importance
    """
    high    -          -         -             very-high
    low     -          -         -             no
    -       high       -         -             very-high
    -       medium     -         -             medium
    -       low        -         -             no
    -       -          high      -             very-high
    -       -          medium    -             medium
    -       -          low       -             no
    -       -          -         preferential  very-high
    -       -          -         standard      no
    """
)

# A reconstruction: the paper does not print FCC's 31 rules. These agree with its Example 1,
# the three considerations of Section IV and the cases that Section VI-B describes.
FCC = RuleBase(
    # title frequency  emphasis  position      importance
    """
    high    high       high      -             very-high
    high    high       medium    -             very-high
    high    high       low       preferential  very-high
    high    high       low       standard      high
    high    medium     high      -             very-high
    high    medium     medium    preferential  very-high
    high    medium     medium    standard      high
    high    medium     low       preferential  high
    high    medium     low       standard      medium
    high    low        high      preferential  very-high
    high    low        high      standard      high
    high    low        medium    preferential  high
    high    low        medium    standard      medium
    high    low        low       preferential  medium
    high    low        low       standard      low
    low     high       high      -             very-high
    low     high       medium    preferential  very-high
    low     high       medium    standard      high
    low     high       low       preferential  high
    low     high       low       standard      medium
    low     medium     high      preferential  very-high
    low     medium     high      standard      high
    low     medium     medium    preferential  high
    low     medium     medium    standard      medium
    low     medium     low       preferential  low
    low     medium     low       standard      no
    low     low        high      preferential  medium
    low     low        high      standard      low
    low     low        medium    preferential  low
    low     low        medium    standard      no
    low     low        low       -             no
    """
)

# Table I gives the system for emphasis. The other three follow it, and are parts of Table III.
ONE_CRITERION = {
    "title": RuleBase("high - - - very-high \n low - - - no"),
    "frequency": RuleBase("- high - - very-high \n - medium - - medium \n - low - - no"),
    "emphasis": RuleBase("- - high - very-high \n - - medium - medium \n - - low - no"),
    "position": RuleBase("- - - preferential very-high \n - - - standard no"),
}
