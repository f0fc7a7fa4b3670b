"""The folders of runtime/ include only downwards, and no files include each other."""

import graphlib
import posixpath
import re

import pytest

from veluforge.emit.runtime_files import LAYERS
from veluforge.resources import RUNTIME

TEXTS = {path.relative_to(RUNTIME).as_posix(): path.read_text() for path in RUNTIME.rglob("*.[ch]")}
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def included(path, texts):
    """Those of runtime/, under any condition. The others are generated."""
    for name in re.findall(r'^\s*#\s*include\s*"(.*)"', texts[path], re.MULTILINE):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        yield from {beside, name.removeprefix("runtime/")} & texts.keys()


def breaches(texts):
    graph = {path: list(included(path, texts)) for path in texts}
    for path, others in graph.items():
        folder = posixpath.dirname(path)
        if folder not in HEIGHTS:
            yield f"{folder} has no layer"
            continue
        for other in map(posixpath.dirname, others):
            if other != folder and HEIGHTS[other] >= HEIGHTS[folder]:
                yield f"{path} includes from {other}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError:
        yield "a cycle"


def test_the_runtime_includes_only_downwards():
    assert list(breaches(TEXTS)) == []
    assert {posixpath.dirname(path) for path in TEXTS} == HEIGHTS.keys()


@pytest.mark.parametrize(
    ("path", "name", "breach"),
    [
        ("curve/links.h", "../ifma/vector.h", "curve/links.h includes from ifma"),
        ("field/fp.h", "runtime/curve/torsion_prime.h", "field/fp.h includes from curve"),
        ("crs/order.h", "../csidh/level.h", "crs/order.h includes from csidh"),
        ("ifma/digits.h", "wide.h", "a cycle"),
        ("unplaced/new.h", "library.h", "unplaced has no layer"),
    ],
)
def test_a_breach_is_caught(path, name, breach):
    assert list(breaches(TEXTS | {path: f'{TEXTS.get(path, "")}#include "{name}"\n'})) == [breach]
