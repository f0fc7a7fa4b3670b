"""The batches and strategies of the class-group action, for plan.json."""

from collections.abc import Iterator, Sequence

from veluforge.emit.context import Context
from veluforge.emit.explanation import chain_row
from veluforge.emit.origins import Row, cost_origin, origin, shape
from veluforge.families.csidh.plan import ActionPlan, BatchPlan
from veluforge.families.csidh.sources import fourth_root_chain
from veluforge.families.csidh.tables import make_action_tables
from veluforge.plan.record import BatchRecord, FieldRecord, contest_name

_SOLVED = "optimal splits, solved"
_VARIABLE_TIME = (
    f"{_SOLVED} in each round for the degrees with steps left, from their chains and push_products"
)
_CONSTANT_TIME = (
    f"{_SOLVED} in each round for the batches with steps left, from their chain_products and push_products"
)
_DETERMINISTIC = f"{_SOLVED} once for all slots, from their chain_products and push_products"


def explanation(context: Context, *, has_fourth_root: bool) -> dict[str, list[Row]]:
    action = context.plan.protocol_as(ActionPlan)
    assert context.torsion
    fresh = {"new_point_products": context.torsion.new_point_products}
    rows = {
        "batches": list(_batches(context, action.slots or action.batches, "batches")),
        "batches_in_lanes": list(_batches(context, action.batches_in_lanes, "batches_in_lanes")),
        "strategies": [
            {"of": "the variable-time action", "method": _VARIABLE_TIME, **fresh},
            {"of": "the deterministic action", "method": _DETERMINISTIC}
            if action.slots
            else {"of": "the constant-time action", "method": _CONSTANT_TIME, **fresh},
        ],
    }
    if has_fourth_root:
        rows["chains"] = [
            chain_row("fourth_root", "(p + 1)/8", "steps of degree 2", fourth_root_chain(context))
        ]
    return rows


def _batches(context: Context, batches: Sequence[BatchPlan], key: str) -> Iterator[Row]:
    plan, record = context.plan, context.plan.record
    assert plan.key_space and context.torsion
    by_degree = record.fields.get("fp", FieldRecord()) if record else FieldRecord()
    for row in make_action_tables(plan.key_space, batches, context.torsion).batches:
        batch = row.plan
        span = batch.degrees[0], batch.degrees[-1]
        tuned = getattr(record, key, {}).get(span, BatchRecord()) if batch.push_products else BatchRecord()
        name, steps, push = contest_name(key, span), tuned.steps, tuned.push_products
        if len(batch.degrees) == 1 and key == "batches" and batch.push_products:
            name, steps = contest_name("fp", span[0], 1), by_degree.steps.get(span[0], {}).get(1)
            push = push or by_degree.push_products.get(span[0])
        yield {
            "degrees": list(batch.degrees),
            "bound": batch.bound,
            **shape(batch.steps),
            **origin(record, name, steps),
            "chain_products": row.chain_cost,
            "push_products": batch.push_products,
            "push_origin": cost_origin(push),
        }
