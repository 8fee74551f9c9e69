"""From labelled pages to a model. Only this and clustering need SciPy and scikit-learn."""
