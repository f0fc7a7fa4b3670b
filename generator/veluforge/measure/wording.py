"""Measurements as the cells of a table."""

from typing import Any

_UNITS = ((1e9, " G"), (1e6, " M"), (1e3, " k"))


def short(value: float) -> str:
    """To three figures, as in 86.1 k."""
    value = float(f"{value:.3g}")
    scale, unit = next((pair for pair in _UNITS if value >= pair[0]), (1, ""))
    scaled = value / scale
    return f"{scaled:.{0 if scaled >= 100 else 1 if scaled >= 10 else 2}f}{unit}"


def with_quartiles(samples: dict[str, Any]) -> str:
    lower, upper = samples["quartiles"]
    return f"{short(samples['median'])} ({short(lower)} to {short(upper)})"


def machine_line(machine: dict[str, Any]) -> str:
    return (
        f"{machine['cpu']}, {machine['cores']} cores, load {machine['load_average']}; {machine['compiler']}\n"
        f"Times are in ticks ({machine['clock']}, {machine['ticks_per_second'] / 1e9:.2f} G a second): "
        "medians, with quartiles in brackets."
    )
