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
