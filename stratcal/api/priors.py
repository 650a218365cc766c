"""Priors, as the tables that a config has for them."""

from typing import Any, TypedDict, Unpack


class Labels(TypedDict, total=False):
    unit: str
    """For a parameter of your own model."""
    group: str
    """For a parameter of your own model: those of one group are drawn together."""
    name: str
    """For a number of a basin or an aquifer. Equal names share a value."""


def uniform(low: float, high: float, **labels: Unpack[Labels]) -> dict[str, Any]:
    """Every value between the ends is as likely."""
    return {"uniform": [low, high], **labels}


def log_uniform(low: float, high: float, **labels: Unpack[Labels]) -> dict[str, Any]:
    """Every order of magnitude is as likely. The ends are values, not their logarithms."""
    return {"log_uniform": [low, high], **labels}


def normal(mean: float, sd: float, **labels: Unpack[Labels]) -> dict[str, Any]:
    """`sd` is the standard deviation."""
    return {"normal": {"mean": mean, "sd": sd}, **labels}


def log_normal(median: float, log_sd: float, **labels: Unpack[Labels]) -> dict[str, Any]:
    """`log_sd` is the standard deviation of the natural logarithm."""
    return {"log_normal": {"median": median, "log_sd": log_sd}, **labels}


def truncated_normal(
    mean: float, sd: float, low: float, high: float, **labels: Unpack[Labels]
) -> dict[str, Any]:
    """`mean` and `sd` are those of the normal before it is cut."""
    return {"truncated_normal": {"mean": mean, "sd": sd, "low": low, "high": high}, **labels}
