"""Labeled data, the one training loop, word vectors and calibration."""
