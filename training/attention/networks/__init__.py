"""Backbones, classifiers, their training and their explanations. These modules import torch."""
