"""The classifier that GAT and KAR train. With two branches it is the fusion network."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Head(nn.Module):
    """A linear layer on features that are shifted and scaled by constants. It starts from zero."""

    centre: Tensor
    scale: Tensor

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(classes, features))
        self.bias = nn.Parameter(torch.zeros(classes))
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(()))

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.linear((features - self.centre) * self.scale, self.weight, self.bias)


class Classifier(nn.Module):
    """Each branch reads one view. A frozen backbone has run already, so its branch is the identity."""

    def __init__(self, branches: Sequence[nn.Module], head: Head) -> None:
        super().__init__()
        self.branches = nn.ModuleList(branches)
        self.head = head

    def forward(self, *views: Tensor) -> Tensor:
        features = [branch(view) for branch, view in zip(self.branches, views, strict=True)]
        logits: Tensor = self.head(torch.cat(features, dim=1))
        return logits
