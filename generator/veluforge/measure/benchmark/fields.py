"""Field operations, each as a dependent chain."""

from veluforge.measure.benchmark.subject import Row, Subject
from veluforge.measure.sampling import interleave
from veluforge.measure.workloads import field_operation

_SHARED = ("add", "sub", "mul", "sqr", "inv", "sqrt")
_BOTH_WAYS = tuple(f"{name}_by_{way}" for name in ("inv", "legendre") for way in ("divsteps", "power"))
_OPERATIONS = [*(("fp", name) for name in _SHARED + _BOTH_WAYS), *(("fp2", name) for name in _SHARED)]


def measure_fields(subject: Subject, seconds: float) -> list[Row]:
    samples = interleave({key: field_operation(subject.native, *key) for key in _OPERATIONS}, seconds)
    counter = subject.counter
    return [
        {
            "field": field,
            "operation": name,
            "ticks": samples[field, name].to_json(),
            "counts": counter.count(field_operation(counter.native, field, name)).to_json(),
        }
        for field, name in _OPERATIONS
    ]
