"""From a recipe to a network, the model folder, and prediction."""
