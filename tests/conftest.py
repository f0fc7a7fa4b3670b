import os
from pathlib import Path

# Libraries are keyed by all that goes into them, so test runs and workers can share one cache.
_STATE = Path(__file__).parent.parent / "build" / "tests"
os.environ["VELUFORGE_CACHE"] = str(_STATE / "cache")
os.environ["VELUFORGE_RECORDS"] = str(_STATE / "no-records")
