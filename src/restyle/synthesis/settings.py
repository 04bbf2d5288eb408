"""What can be chosen about learning a style."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from restyle.errors import RestyleError
from restyle.guards import HouseRules
from restyle.prompt import one_line
from restyle.style import Style

SELECTIONS = ("clusters", "random")
NEGATIVES = ("least-similar", "random", "none")
MAX_EXAMPLES = 32
MAX_DESCRIPTION = 1_000
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "embedder": "dependency",
        "screen": False,
        "order": "similarity",
        "layout": "system",
        "alpha": 5.0,
        "beta": 5.0,
        "plausibility": 0.0,
        "calibrate": False,
    }
}
_KEEP = "Keep its meaning, names and numbers, and add nothing."


@dataclass(frozen=True)
class Settings:
    """docs/learning.md describes each field."""

    name: str = "custom"
    description: str = ""
    label: str = "Rewrite"
    rules: HouseRules = field(default_factory=HouseRules)
    examples: int = 5
    embedder: str = "sentence"
    screen: bool = True
    selection: str = "clusters"
    analyse: bool = True
    order: str = "fixed"
    negative: str = "least-similar"
    calibrate: bool = True
    layout: str = "continuation"
    alpha: float = 0.1
    beta: float = 0.1
    plausibility: float = 0.1
    changes_polarity: bool | None = None  # None: as the pairs do
    seed: int = 0

    def __post_init__(self) -> None:
        for name, lowest, highest in (("examples", 1, MAX_EXAMPLES), ("seed", 0, 2**32 - 1)):
            value = getattr(self, name)
            if type(value) is not int or not lowest <= value <= highest:
                raise RestyleError(f"{name} must be a whole number from {lowest} to {highest:,}, not {value!r:.60}.")
        for name, choices in (("selection", SELECTIONS), ("negative", NEGATIVES)):
            if getattr(self, name) not in choices:
                raise RestyleError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r:.60}.")
        for name in ("screen", "analyse", "calibrate"):
            if not isinstance(getattr(self, name), bool):
                raise RestyleError(f"{name} must be True or False, not {getattr(self, name)!r:.60}.")
        if not isinstance(self.description, str) or len(self.description) > MAX_DESCRIPTION:
            raise RestyleError(f"A description must be text of at most {MAX_DESCRIPTION:,} characters.")
        self.blank_style()

    @classmethod
    def of(cls, preset: str | None = None, **options: Any) -> "Settings":
        """The defaults or a preset's values, with `options` on top."""
        if preset is not None and preset not in PRESETS:
            raise RestyleError(f"There is no preset {preset!r}. Choose {', '.join(PRESETS)}.")
        known = [setting.name for setting in fields(cls)]
        if unknown := sorted(options.keys() - set(known)):
            raise RestyleError(f"There is no setting {unknown[0]!r}. The settings are {', '.join(known)}.")
        return replace(cls(**PRESETS.get(preset or "", {})), **options)

    def blank_style(self) -> Style:
        """The style before anything is learned."""
        description = one_line(self.description)
        wanted = f"this style: {description.rstrip('.')}" if description else "the style of the examples"
        return Style(
            name=self.name,
            instruction=f"Rewrite the text in {wanted}. {_KEEP}",
            description=description,
            label=self.label,
            alpha=self.alpha,
            beta=0.0 if self.negative == "none" else self.beta,
            plausibility=self.plausibility,
            order=self.order,
            embedder=self.embedder,
            layout=self.layout,
            changes_polarity=False if self.changes_polarity is None else self.changes_polarity,
            rules=self.rules,
        )
