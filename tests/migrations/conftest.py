import pytest

from tests.migrations.old_release import read_case


@pytest.fixture
def case(database):
    """What 0.2.0 left in the kind of database that the test has."""
    return read_case("postgres" if database else "sqlite")
