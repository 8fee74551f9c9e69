"""From labelled pages to a model. Only this package needs SciPy and scikit-learn."""
