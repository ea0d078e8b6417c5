"""Classifiers, and the pretrained models they start from."""
