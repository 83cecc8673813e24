import pytest
from slideproof.experiments.editing import make_tasks


@pytest.fixture(scope="session")
def tasks():
    return make_tasks()


@pytest.fixture(scope="session")
def task_of(tasks):
    """The first task of a kind."""
    return {task.kind: task for task in reversed(tasks)}.__getitem__
