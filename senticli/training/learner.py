"""One step of learning: a batch, its loss, and the optimizers."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from senticli.errors import SenticliError
from senticli.model import Batch
from senticli.model.network import Network
from senticli.training.config import LoopSettings

_LONGEST_GRADIENT = 5.0


class Learner:
    def __init__(
        self, network: Network, spans: list[slice], settings: LoopSettings, scales: list[float]
    ) -> None:
        """`scales` multiply the learning rate: one for each branch, then the classifier's."""
        self.network, self._spans = network, spans
        tables = {table.weight for table in network.tables().values() if table.sparse}
        dense: list[dict[str, Any]] = []
        sparse: list[dict[str, Any]] = []
        for part, scale in zip(
            [*network.branches.values(), network.classifier], scales, strict=True
        ):
            if scale == 0:
                part.requires_grad_(False)
            weights = [weight for weight in part.parameters() if weight.requires_grad]
            dense.append({"params": [w for w in weights if w not in tables], "scale": scale})
            sparse.append({"params": [w for w in weights if w in tables], "scale": scale})
        self._dense = [weight for group in dense for weight in group["params"]]
        self.optimizers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(dense, weight_decay=settings.weight_decay, fused=True),
            torch.optim.SparseAdam(sparse, eps=settings.damping),
        ]

    def step(self, batch: Batch, labels: np.ndarray, lr: float) -> Tensor:
        """`labels` are [posts, outputs]: weighted probabilities, zero for a target not given."""
        self.network.train()
        logits = self.network.logits(batch)
        log_p = torch.cat([logits[:, span].log_softmax(dim=1) for span in self._spans], dim=1)
        loss = -(torch.from_numpy(labels).to(logits.device) * log_p).sum() / len(labels)
        if not loss.requires_grad:
            raise SenticliError("Every part is frozen. Give one an lr_scale above 0.")
        loss.backward()
        nn.utils.clip_grad_norm_(self._dense, _LONGEST_GRADIENT)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = lr * group["scale"]
            optimizer.step()
            optimizer.zero_grad()
        return loss.detach()
