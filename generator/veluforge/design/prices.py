"""What the parts of an action cost, in field products ("mults") or in modelled ticks ("cycles")."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from veluforge.chains.torsion import make_torsion
from veluforge.measure.counts import Counts
from veluforge.parameters import Parameters
from veluforge.plan.costs import Costs, divsteps_ticks, power_ticks, product_costs, tick_costs
from veluforge.plan.isogeny_model import TYPICAL_POINTS
from veluforge.plan.planner import isogeny_model
from veluforge.plan.queue_model import QueueModel
from veluforge.plan.steps import Steps
from veluforge.registry.backends import scalar_backend


@dataclass(frozen=True)
class IsogenyPrice:
    codomain: float  # with the kernel
    push: float
    guide_push: int  # the figure that the runtime's strategies go by


class Prices:
    """For the plan of an untuned build. Under "mults", divsteps and transforms count by their time."""

    def __init__(self, parameters: Parameters, backend: str, metric: str) -> None:
        # Vector code does many products in transforms, out of the count.
        backend = scalar_backend(backend) if metric == "mults" else backend
        ticks = tick_costs(parameters, backend)
        self._costs = costs = _in_products(parameters, backend, ticks) if metric == "mults" else ticks
        self._bits = parameters.bits
        self.isogeny = _isogeny_prices(ticks, costs).price
        self.torsion = make_torsion(parameters)
        self.chain_products = {factor.prime: factor.chain_products for factor in self.torsion.primes}
        self.chain_product = QueueModel(costs).additions(1) / 6
        by_divsteps = divsteps_ticks(parameters.bits)[1]
        self._legendre = by_divsteps / ticks.mul * costs.mul
        by_power = power_ticks(ticks, parameters.bits) <= by_divsteps
        self.side_test = 5 * costs.mul + (self._power() if by_power else self._legendre)
        self.inversion = costs.inv
        self.elligator = 5 * costs.mul + self.side_test

    def degree_two(self, steps: int) -> float:
        """Two steps take one power, and a last power is there for an odd count."""
        return (steps // 2 + 1) * (self._power() + 6 * self._costs.mul) if steps else 0

    def counted(self, counts: Counts) -> float:
        """What the "mults" metric makes of counted operations."""
        return (
            counts.products
            + (counts.inv * self._costs.inv + counts.legendre * self._legendre) / self._costs.mul
        )

    def _power(self) -> float:
        """To about p + 1, whose trailing zeros need no products."""
        return self._bits * self._costs.sqr + (self._bits - self.torsion.twos) / 6 * self._costs.mul


def _in_products(parameters: Parameters, backend: str, ticks: Costs) -> Costs:
    """The plan may well use transforms, so they need a price."""
    return replace(
        product_costs(parameters, backend),
        residues=ticks.residues / ticks.mul,
        butterfly=ticks.butterfly / ticks.mul,
        pointwise=ticks.pointwise / ticks.mul,
    )


class _IsogenyPrices:
    def __init__(self, ticks: Costs, costs: Costs) -> None:
        self._planner = isogeny_model(ticks, "fp")
        self._model = isogeny_model(costs, "fp", self._planner.crossovers)
        self._queue = QueueModel(costs)
        self._steps = cache(self._choose_steps)
        self.price = cache(self._price)

    def _price(self, least: int, greatest: int) -> IsogenyPrice:
        """Of an isogeny whose degree is hidden between these two."""
        steps = self._steps(least, least < greatest)
        one, three = (self._model.cost(greatest, steps, points) for points in (1, 3))
        push = (three - one) / 2
        codomain = one - push + self._power_excess(least, greatest)
        return IsogenyPrice(codomain, push, self._planner.push_products(greatest, steps))

    def _choose_steps(self, least: int, hidden: bool) -> Steps:
        """A batch's greatest degree adds the same to nearly all steps, so any greater degree serves."""
        if not hidden:
            return self._planner.ranked(least)[0]
        return min(
            self._planner.ranked(least),
            key=lambda steps: self._planner.cost(least + 2, steps, TYPICAL_POINTS + 1),
        )

    def _power_excess(self, least: int, greatest: int) -> float:
        """The codomain's powers as the runtime takes them, less the isogeny model's figure."""
        top, hidden_bits = max(3, greatest.bit_length() - 1), (least ^ greatest).bit_length()
        products = ((greatest | (1 << hidden_bits) - 1) % (1 << top)).bit_count() + (greatest > 7)
        squares = top - greatest.bit_length()
        return squares * self._queue.sqrs(2) + (products - greatest.bit_count()) * self._queue.muls(2)


# Primes of one size share these.
_isogeny_prices = lru_cache(maxsize=8)(_IsogenyPrices)
