import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_friedman1

from dtviz.data.samples import SAMPLES
from dtviz.data.table import Table
from dtviz.project import Project


@pytest.fixture
def project_of():
    def make(frame, task="classification", **settings):
        """The last column is the target."""
        *features, target = frame.columns
        return Project(Table(frame), target, task, tuple(features), **settings)

    return make


@pytest.fixture
def loan(project_of):
    """With its ID column switched on."""
    return project_of(SAMPLES["loan"].load("en"))


@pytest.fixture
def credit(project_of):
    return project_of(SAMPLES["credit"].load("en"))


@pytest.fixture
def numbers():
    X, y = make_classification(600, 5, n_informative=3, n_redundant=0, flip_y=0.1, random_state=1)
    return pd.DataFrame(X.astype("float32").astype(float)).add_prefix("x").assign(y=y)


@pytest.fixture
def amounts():
    X, y = make_friedman1(400, 6, noise=1, random_state=0)
    return pd.DataFrame(X.astype("float32").astype(float)).add_prefix("x").assign(y=y)
