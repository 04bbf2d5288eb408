"""Checks on a text and its rewrite. Pure Python: no model is loaded."""

from restyle.guards.facts import Fact, find_facts
from restyle.guards.faults import Fault, check
from restyle.guards.polarity import infer_changes_polarity
from restyle.guards.rules import HouseRules

__all__ = ["Fact", "Fault", "HouseRules", "check", "find_facts", "infer_changes_polarity"]
