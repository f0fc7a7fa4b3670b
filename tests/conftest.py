import os
import sys
from pathlib import Path

import pytest

# Libraries are keyed by all that goes into them, so test runs and workers can share one cache.
_STATE = Path(__file__).parent.parent / "build" / "tests"
os.environ["VELUFORGE_CACHE"] = str(_STATE / "cache")
os.environ["VELUFORGE_RECORDS"] = str(_STATE / "no-records")


@pytest.fixture(autouse=True)
def usual_digit_limit():
    """The command line lifts Python's limit on decimal digits, which must not outlast a test that runs it."""
    limit = sys.get_int_max_str_digits()
    yield
    sys.set_int_max_str_digits(limit)
