"""Scoring a model, and the experiments of the paper: evaluation, ablation and comparison."""
