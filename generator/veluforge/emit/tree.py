"""Every file of a library's folder, from its plan. The same plan gives the same bytes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

import gmpy2

from veluforge import status
from veluforge.backends.assembly.sources import assembly_kernels
from veluforge.backends.fiat.sources import fiat_kernels
from veluforge.backends.ifma import sources as ifma
from veluforge.backends.portable.sources import portable_kernels
from veluforge.chains import transform
from veluforge.chains.divsteps import divsteps_constants
from veluforge.chains.powers import make_powers
from veluforge.cpu import host_cpu
from veluforge.emit import known_answers
from veluforge.emit.jinja import render
from veluforge.emit.names import PLACEHOLDER, SYSTEM_HEADERS, with_prefix
from veluforge.emit.package import package_files
from veluforge.families.bsidh import sources as bsidh
from veluforge.families.crs import sources as crs
from veluforge.families.csidh import sources as protocols
from veluforge.plan.costs import transform_prime_count
from veluforge.plan.planner import Plan
from veluforge.resources import RUNTIME


def render_tree(
    plan: Plan,
    progress: Callable[[str], None] | None = None,
    architecture: str | None = None,
    cross_compiler: Sequence[str] = (),
) -> dict[str, bytes]:
    """The contents of each file, by its path within the folder. By default they are for this machine."""
    prefix = plan.parameters.prefix
    plan = replace(plan, parameters=replace(plan.parameters, prefix=PLACEHOLDER))
    values = _template_values(plan) | {"hides_system_header": prefix in SYSTEM_HEADERS}
    texts = dict([_kernels(plan, architecture or host_cpu().architecture, progress)])
    texts |= ifma.ifma_files(plan.parameters, plan.backend)
    for name in ("kernels.h", "library.h", "divsteps_constants.h", "transform_constants.h", "fields.c"):
        texts[f"src/{name}"] = render(f"core/{name}.j2", **values)
    additions = [module.addition(plan, values) for module in (protocols, bsidh, crs)]
    for addition in additions:
        texts |= addition.files
    for field in plan.fields:
        parts = [part for addition in additions for part in addition.parts.get(field, ())]
        texts[f"src/{field}_binding.h"] = render("core/binding.h.j2", field=field, **values)
        texts[f"src/{field}_isogenies.c"] = render("core/isogenies.c.j2", field=field, parts=parts, **values)
    units = sorted(path for path in texts if not path.endswith(".h"))
    texts["Makefile"] = render("core/Makefile.j2", units=units, cross_compiler=cross_compiler, **values)
    texts[f"include/{plan.parameters.prefix}.h"] = render("core/public.h.j2", additions=additions, **values)
    texts["selftest.c"] = render(
        "core/selftest.c.j2",
        answers=_answers(plan),
        degree=known_answers.DEGREE,
        additions=additions,
        **values,
    )
    texts |= package_files(plan.parameters)
    texts["LICENSE"] = render("core/LICENSE.j2")
    for path in RUNTIME.rglob("*.h"):
        texts[f"runtime/{path.relative_to(RUNTIME).as_posix()}"] = path.read_text("utf-8")
    texts = with_prefix(texts, prefix)
    texts["spec.toml"] = plan.parameters.spec.to_toml()
    if plan.record:
        texts["tuning.json"] = plan.record.to_json()
    return {path: text.encode() for path, text in sorted(texts.items())}


def _kernels(plan: Plan, architecture: str, progress: Callable[[str], None] | None) -> tuple[str, str]:
    prefix, p = plan.parameters.prefix, plan.parameters.p
    if plan.backend in ("asm", "ifma"):
        return "src/kernels.S", assembly_kernels(architecture, prefix, p, plan.karatsuba_limbs)
    if plan.backend == "fiat":
        return "src/kernels.c", fiat_kernels(prefix, p, progress)
    return "src/kernels.c", portable_kernels(prefix, p)


def _answers(plan: Plan) -> dict[str, known_answers.FieldAnswers]:
    p, nonresidue = plan.parameters.p, plan.parameters.nonresidue
    return {
        field: known_answers.field_answers(p, nonresidue, quadratic=field == "fp2") for field in plan.fields
    }


def _template_values(plan: Plan) -> dict[str, object]:
    parameters = plan.parameters
    p, prefix, radix = parameters.p, parameters.prefix, 1 << 64 * parameters.limbs
    powers = make_powers(p, parameters.nonresidue)
    return {
        **ifma.template_values(p, plan.backend),
        "plan": plan,
        "parameters": parameters,
        "prefix": prefix,
        "PREFIX": prefix.upper(),
        "limbs": parameters.limbs,
        # The curve functions over F_p have the plain names.
        "curve_prefix": {"fp": prefix, "fp2": f"{prefix}_fp2"},
        "status": status,
        "montgomery": lambda value: value * radix % p,
        "radix": radix,
        "montgomery_factor": pow(-p, -1, 2**64),
        "nonresidue_inverse": pow(parameters.nonresidue, -1, p),
        "quadratic_non_square": next(
            x for x in count() if gmpy2.legendre(x * x - parameters.nonresidue, p) < 0
        ),
        "powers": powers,
        "chain_registers": max(chain.registers for chain in powers.chains.values()),
        "divsteps": divsteps_constants(p),
        "transform": transform.make_transform(p, parameters.nonresidue, transform_prime_count(parameters)),
        "transform_length": transform.MAX_LENGTH,
    }
