"""What must be said beside figures that count each row by its weight. Without weights, nothing."""

from dtviz.data.dataset import Dataset
from dtviz.i18n import Translator
from dtviz.tree.tree import Tree


def weighted_by(tree: Tree, t: Translator, tested: Dataset | None = None) -> list[str]:
    """A few words, for a line of facts. `tested` are the rows that the figures beside it are from."""
    return _said("by", tree, t, tested)


def weighting_notes(tree: Tree, t: Translator, tested: Dataset | None = None) -> list[str]:
    """The same as a sentence."""
    return _said("note", tree, t, tested)


def _said(key: str, tree: Tree, t: Translator, tested: Dataset | None) -> list[str]:
    if tree.schema.weight is None:
        return []
    lacking = tested is not None and tested.weights is None
    return [t(f"weights.{key}{'_but_file' * lacking}", column=tree.schema.weight)]
