"""The two ways of optimising: the paper's Adam, and Muon, which needs far fewer steps at these sizes."""

from typing import Any

from torch import nn
from torch.optim import Adam, AdamW, Muon, Optimizer

from restyle.autoencoder.training.settings import TrainingSettings


class _Combined(Optimizer):
    """Several optimisers of one parameter group each, as the single one that Trainer saves and schedules."""

    def __init__(self, *parts: Optimizer) -> None:
        super().__init__([part.param_groups[0] for part in parts], {})
        self.parts = parts

    def step(self, closure: Any = None) -> Any:
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state  # loading a checkpoint replaces both
            part.step()


def build_optimizer(model: nn.Module, settings: TrainingSettings) -> Optimizer:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.optimizer == "adam":
        return Adam(model.parameters(), rate, weight_decay=decay, fused=True)
    matrices = {name: weight for name, weight in model.named_parameters() if name.endswith("_proj.weight")}
    others = [weight for name, weight in model.named_parameters() if name not in matrices]
    return _Combined(
        Muon(list(matrices.values()), rate, decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
        AdamW(others, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True),
    )
