"""Group pages that have no labels. Like training, it needs SciPy and scikit-learn."""
