"""Saving an estimator as a project file, and loading one."""

from dtviz.api.estimators import estimator_for
from dtviz.api.model import TreeModel
from dtviz.errors import DtvizError
from dtviz.export.disk import FilePath
from dtviz.export.project_file import open_project, save_project


def save(model: TreeModel, path: FilePath, *, with_table: bool = False) -> None:
    """Write a fitted estimator to a `.dtviz` file. Its training rows go in only `with_table`."""
    if not isinstance(model, TreeModel):
        raise DtvizError("project.not_a_model", kind=type(model).__name__)
    save_project(model._project, path, with_table=with_table)


def load(path: FilePath) -> TreeModel:
    """Return the fitted estimator in a `.dtviz` file, whatever saved it."""
    project = open_project(path)
    from_array = project.features == tuple(f"x{index}" for index in range(len(project.features)))
    return estimator_for(project, named=not from_array)
