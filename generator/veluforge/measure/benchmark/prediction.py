"""What a schedule would gain on cores that this machine may not have, from its tasks' times on one core."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from veluforge.measure.benchmark.subject import Row, Subject, steps_row
from veluforge.measure.harness import ticks_per_second
from veluforge.measure.workloads import IsogenyRig
from veluforge.plan.isogeny_model import Phases, critical_path

# The best speed-ups in the paper on parallel square-root Vélu, on a Xeon Gold 6230R.
PAPER_SPEED_UPS = {2: 1.74, 4: 2.54, 8: 3.44}

_LEAST_ROUNDS, _MOST_ROUNDS = 3, 25


@dataclass(frozen=True)
class Profile:
    """The ticks of each task by phase, and those spent outside any task."""

    phases: Phases
    between: float

    def path(self, cores: int, phase_cost: float = 0) -> float:
        return self.between + critical_path(self.phases, cores, phase_cost)


def fastest_profile(profiles: Sequence[Profile]) -> Profile:
    """Task by task, since interruptions only add time, and would decide the critical path."""
    phases = [
        [min(times) for times in zip(*tasks, strict=True)]
        for tasks in zip(*(profile.phases for profile in profiles), strict=True)
    ]
    return Profile(phases, min(profile.between for profile in profiles))


def predict(subject: Subject, degree: int, core_counts: Iterable[int], seconds: float) -> list[Row]:
    """It assumes that cores do not slow each other down."""
    counter, scale = subject.counter, ticks_per_second() / 1e9
    with IsogenyRig(counter.native, subject.field) as rig:
        planned = {cores: rig.planned_steps(degree, cores) for cores in sorted({1, *core_counts})}
        rounds = int(seconds / (len(planned) * subject.expected_seconds(degree, planned[1])))
        taken: dict[int, list[Profile]] = {cores: [] for cores in planned}
        for _ in range(min(max(rounds, _LEAST_ROUNDS), _MOST_ROUNDS)):
            for cores, steps in planned.items():
                nanoseconds, whole = counter.task_times(rig.isogeny((degree, steps)))
                phases = [[scale * task for task in tasks] for tasks in nanoseconds]
                taken[cores].append(Profile(phases, max(0, whole - critical_path(phases, 1))))
    alone = fastest_profile(taken.pop(1)).path(1)
    rows = []
    for cores, profiles in taken.items():
        profile, steps = fastest_profile(profiles), planned[cores]
        path = profile.path(steps.threads, subject.model.costs.phase)
        rows.append(
            {
                "degree": degree,
                "cores": cores,
                "steps": steps_row(steps),
                "one_thread": alone,
                "work": profile.path(1),
                "critical_path": path,
                "predicted_speed_up": alone / path if steps.threads > 1 else 1.0,
                "paper_speed_up": PAPER_SPEED_UPS.get(cores),
                "task_ticks": [[round(task) for task in tasks] for tasks in profile.phases],
            }
        )
    return rows
