"""Set a style's copy bias, so that it edits about as much as its pairs do."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from tqdm.auto import tqdm

from restyle.style import Style
from restyle.synthesis.author import Author
from restyle.synthesis.edits import mean_edit_rate

BIAS_RANGE = (-4.0, 4.0)
ROUNDS = 3
TOLERANCE = 0.1  # of the wanted rate
ALPHA_PER_PENALTY = 0.3
_FIRST_STEP = 2.0


def calibrate(style: Style, texts: Sequence[str], wanted: float, author: Author) -> tuple[Style, float]:
    """The style whose edit rate on `texts` comes nearest to `wanted`, and that rate."""
    with tqdm(desc="Calibrating", total=ROUNDS, leave=False, disable=None) as bar:

        def rate_at(bias: float) -> float:
            rewrites = author.rewrite(_biased(style, bias), texts)
            bar.update()
            return mean_edit_rate(zip(texts, rewrites, strict=True))

        bias, rate = search(rate_at, wanted)
    return _biased(style, bias), rate


def _biased(style: Style, bias: float) -> Style:
    """A penalty alone swaps words for any others. Contrast, unless it is off, turns those edits towards the style."""
    alpha = style.alpha and round(style.alpha + ALPHA_PER_PENALTY * max(-bias, 0), 3)
    return replace(style, copy_bias=bias, alpha=alpha)


def search(rate_at: Callable[[float], float], wanted: float) -> tuple[float, float]:
    """Step until `wanted` lies between two rates, then interpolate. The rate tends to fall as the bias grows."""
    rates: dict[float, float] = {}
    bias = 0.0
    for _ in range(ROUNDS):
        rates[bias] = rate_at(bias)
        if abs(rates[bias] - wanted) <= TOLERANCE * wanted:
            break
        too_bold = max((tried for tried, rate in rates.items() if rate > wanted), default=None)
        too_shy = min((tried for tried, rate in rates.items() if rate < wanted), default=None)
        if too_bold is None or too_shy is None:
            bias += _FIRST_STEP if too_shy is None else -_FIRST_STEP
        else:
            share = (rates[too_bold] - wanted) / (rates[too_bold] - rates[too_shy])
            bias = too_bold + share * (too_shy - too_bold)
        bias = round(min(max(bias, BIAS_RANGE[0]), BIAS_RANGE[1]), 2)
    return min(rates.items(), key=lambda tried: abs(tried[1] - wanted))
