"""Textbook and Practical, as functions that return settings."""

from dataclasses import replace
from typing import Literal, TypedDict

from dtviz.grow.learners import ALGORITHM_NAMES, conventions
from dtviz.grow.recipe import Goal, Recipe, check_choice
from dtviz.prune.methods import CCP, METHODS
from dtviz.prune.size import Size

Preset = Literal["textbook", "practical"]
PRESETS: tuple[Preset, ...] = ("textbook", "practical")

ROWS_FOR_PRACTICAL = 100
PRACTICAL_TEST_SHARE = 0.25


class PresetSettings(TypedDict):
    recipe: Recipe
    size: Size
    test_share: float


def textbook(recipe: Recipe, algorithm: str) -> PresetSettings:
    """The full tree, on all the rows. The recipe's limits and class weights stay."""
    check_choice("algorithm", algorithm, tuple(ALGORITHM_NAMES))
    learner = next(iter(conventions(algorithm).values()))
    return {"recipe": replace(recipe.by(learner), goal="answers"), "size": None, "test_share": 0.0}


def practical(recipe: Recipe, algorithm: str, goal: Goal) -> PresetSettings:
    """A tree sized for its goal, with rows held out."""
    recipe = replace(textbook(recipe, algorithm)["recipe"], goal=goal)
    size: Size = None
    if recipe.for_rates:
        size = CCP()
    elif recipe.learner.pruner:
        recipe = recipe.by(next(one for one in conventions(algorithm).values() if one.practical))
        size = METHODS[recipe.learner.pruner]()
    return {"recipe": recipe, "size": size, "test_share": PRACTICAL_TEST_SHARE}
