"""The files with which other build systems find an installed library, and its example."""

from veluforge.emit.jinja import render
from veluforge.parameters import Parameters


def package_files(parameters: Parameters) -> dict[str, str]:
    prefix = parameters.prefix
    templates = {
        f"package/{prefix}.pc.in": "pc",
        f"package/{prefix}-config.cmake.in": "cmake",
        "example.c": "example.c",
    }
    values = {"parameters": parameters, "prefix": prefix, "PREFIX": prefix.upper()}
    return {path: render(f"package/{name}.j2", **values) for path, name in templates.items()}
