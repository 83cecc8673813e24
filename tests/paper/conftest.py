import pytest
from support.papers import Draft


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path / "a paper é.pdf")
