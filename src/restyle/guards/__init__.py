"""Checks on a text and its rewrite. Pure Python: no model is loaded."""

from restyle.guards.rules import HouseRules

__all__ = ["HouseRules"]
