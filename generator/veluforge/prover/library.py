"""A verdict on every field kernel of a linked library."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from veluforge.errors import InputError
from veluforge.prover.contracts import Contract, kernel_contracts
from veluforge.prover.image import Symbol, load_image
from veluforge.prover.routines import RoutineProver
from veluforge.prover.trace import ProofError


@dataclass(frozen=True)
class Verdict:
    """`detail` says what was proved of the routine, or why the proof failed."""

    routine: str
    proved: bool
    detail: str
    seconds: float


def prove_library(
    path: Path, prefix: str, p: int, progress: Callable[[str], None] | None = None
) -> tuple[Verdict, ...]:
    """Judge the ten kernels of kernels.h, and fail any other function named PREFIX_kernel_*.

    `progress` gets the name of each routine as its proof begins. A file that is not an x86-64 shared object
    with a symbol table is an InputError. The modulus must be odd, and need not be prime.
    """
    if p < 3 or p % 2 == 0:
        raise InputError("the prover needs an odd modulus of at least 3")
    image = load_image(path)
    if image.architecture != "EM_X86_64":
        raise InputError(f"{path} is not for x86-64, the only processor that the prover knows")
    report = progress or (lambda _: None)
    prover = RoutineProver(image, prefix, p, report)
    contracts = {f"{prefix}_kernel_{stem}": contract for stem, contract in kernel_contracts(p).items()}
    present = [symbol.name for symbol in image.routines if symbol.name.startswith(f"{prefix}_kernel_")]
    verdicts = []
    for name in dict.fromkeys([*contracts, *present]):
        report(name)
        start = time.perf_counter()
        symbols = [symbol for symbol in image.routines if symbol.name == name]
        try:
            proved, detail = True, _prove(prover, symbols, contracts.get(name))
        except ProofError as error:
            proved, detail = False, str(error)
        verdicts.append(Verdict(name, proved, detail, time.perf_counter() - start))
    return tuple(verdicts)


def _prove(prover: RoutineProver, symbols: Sequence[Symbol], contract: Contract | None) -> str:
    if contract is None:
        raise ProofError("the prover has no goal for a kernel of this name")
    if len(symbols) != 1:
        raise ProofError("several functions have this name" if symbols else "missing from the library")
    if symbols[0].is_indirect:
        raise ProofError("its code is chosen when the library is loaded")
    return prover.prove(symbols[0].address, contract, list(contract.layouts()))
