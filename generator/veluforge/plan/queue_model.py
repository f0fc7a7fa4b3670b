"""The cost of independent products in a queue (runtime/lanes/queue.h), one by one or in lanes."""

from functools import cache

from veluforge.plan.costs import Costs


class QueueModel:
    def __init__(self, costs: Costs) -> None:
        self._costs = costs
        self.points = costs.lanes.width // 2 if costs.lanes else 1
        self.dots_in_lanes = costs.lanes is not None and costs.lanes.has_dots
        self.muls, self.sqrs = cache(self._muls), cache(self._sqrs)
        self.rows, self.progression = cache(self._rows), cache(self._progression)

    def _muls(self, count: int) -> float:
        lanes = self._costs.lanes
        return self._grouped(count, self._costs.mul, lanes.mul) if lanes else count * self._costs.mul

    def _sqrs(self, count: int) -> float:
        lanes = self._costs.lanes
        return self._grouped(count, self._costs.sqr, lanes.sqr) if lanes else count * self._costs.sqr

    def dots(self, count: int, length: int) -> float:
        lanes = self._costs.lanes
        if length < 2:
            return self.muls(count * length)
        if lanes and lanes.has_dots:
            return self._grouped(count, self._costs.dot(length), length * lanes.term + lanes.reduction)
        return count * self._costs.dot(length)

    def _rows(self, rows: int, count: int) -> float:
        """Multiplying together the values of each row."""
        if not self._costs.lanes:
            return self.muls(rows * max(0, count - 1))
        return self.muls(rows * (count // 2)) + self.rows(rows, (count + 1) // 2) if count > 1 else 0

    def additions(self, count: int) -> float:
        """Of points, side by side."""
        return 2 * self.muls(2 * count) + self.sqrs(2 * count) + 4 * count * self._costs.add

    def _progression(self, count: int, *, has_stride: bool = False) -> float:
        """All but the first of `count` multiples. The width doubles until it fills the lanes."""
        cost, width = 0.0, 1
        while width < min(count, self.points):
            cost += self.additions(min(width, count - width))
            width *= 2
            cost += self.additions(1) if has_stride and width < count else 0
        full, rest = divmod(max(0, count - width), self.points)
        return cost + full * self.additions(self.points) + self.additions(rest)

    def _grouped(self, count: int, alone: float, together: float) -> float:
        assert self._costs.lanes
        full, rest = divmod(count, self._costs.lanes.width)
        return full * min(together, self._costs.lanes.width * alone) + min(together, rest * alone)
