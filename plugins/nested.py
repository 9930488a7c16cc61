"""`concat` for two targets of which one groups the other's classes, as sentiment groups emotion."""

import torch
from torch import Tensor

from senticli.plugin import Settings, UsageError

from .concat import Concat


class Nested(Concat):
    """A group's logit and that of its likeliest member estimate the same thing; both get the mean.

    So the two targets never contradict each other. Each is trained by itself, which leaves its
    weights fit to start a model that has only one of them. `groups` numbers all targets' classes
    from 0: "0:5,6/1:3/2:4" says that class 0 is the group of classes 5 and 6, and so on.
    """

    signs: Tensor

    def __init__(self, widths: dict[str, int], outputs: int, settings: Settings) -> None:
        super().__init__(widths, outputs, settings)
        groups = [
            part.replace(":", ",").split(",") for part in settings["groups"].split("/") if part
        ]
        # [groups, outputs]: -1 for the group's own class, 1 for its members
        signs = torch.zeros(len(groups), outputs)
        try:
            self.groups = [(int(group), list(map(int, members))) for group, *members in groups]
            for row, (group, members) in enumerate(self.groups):
                signs[row, group], signs[row, members] = -1, 1
        except ValueError, IndexError:
            raise UsageError(f"nested.groups takes classes below {outputs}: 0:2,3/1:4.") from None
        self.register_buffer("signs", signs)

    def forward(self, branches: dict[str, Tensor]) -> Tensor:
        """Return the logits of all classes, made consistent outside training."""
        logits = super().forward(branches)  # [batch, outputs]
        if self.training or not self.groups:
            return logits
        gaps = torch.stack(
            [logits[:, group] - logits[:, members].max(1).values for group, members in self.groups],
            dim=1,
        )
        gaps = gaps - gaps.mean(1, keepdim=True)  # softmax ignores a shift of a whole target
        return logits + (gaps / 2) @ self.signs
