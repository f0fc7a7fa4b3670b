"""The files with which other build systems find an installed library, and its example."""

from veluforge.emit.context import Context


def package_files(context: Context) -> dict[str, str]:
    prefix = context.plan.parameters.prefix
    templates = {
        f"package/{prefix}.pc.in": "pc",
        f"package/{prefix}-config.cmake.in": "cmake",
        "example.c": "example.c",
    }
    return {path: context.render(f"package/{name}.j2") for path, name in templates.items()}
