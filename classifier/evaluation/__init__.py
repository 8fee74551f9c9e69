"""How good a model or a recipe is, on pages that training did not see."""
