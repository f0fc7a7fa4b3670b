"""The proof of Fiat-Crypto's JSON, held against an interpreter that shares no code with it."""

import copy
import json
import random

import pytest

from support.fiat import RECORDED, RECORDED_PRIMES, interpret, recorded_functions, recorded_text
from support.libraries import slow
from veluforge.prover.fiat import prove_json

TOY = "toy-csidh-128"
RESULTS = {
    "mul": lambda a, b: a * b,
    "square": lambda a: a * a,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
}
SWAPS = {"addcarryx": "subborrowx", "subborrowx": "addcarryx", "+": "&", "&": "+"}


def verdicts(functions, p):
    return {each.routine: each for each in prove_json("\n".join(map(json.dumps, functions.values())), p)}


@pytest.mark.parametrize("name", RECORDED)
def test_every_recording_is_proved_for_its_prime(name):
    found = prove_json(recorded_text(name), RECORDED_PRIMES[name])
    assert [(each.routine, each.proved) for each in found] == [(function, True) for function in RESULTS]


@pytest.mark.parametrize("p", [2**127 - 1, RECORDED_PRIMES[TOY] + 2, 2**61 - 1, 2**130 - 5], ids=hex)
def test_no_function_is_proved_for_another_modulus(p):
    assert [each.proved for each in prove_json(recorded_text(TOY), p)] == [False] * 4


@pytest.mark.parametrize("text", ["", "[]", "7", "{}", '{"operation": 1}', "failed", "[" * 5000], ids=len)
def test_other_text_fails(text):
    assert [each.proved for each in prove_json(text, 419)] == [False] * 4


def nodes(node):
    yield node
    for argument in node["arguments"]:
        if not isinstance(argument, str):
            yield from nodes(argument)


def mutate(body, rng):
    """Changes one operand, constant, operation, cast or pair of results."""
    place = rng.randrange(len(body))
    node = rng.choice(list(nodes(body[place])))
    arguments = node["arguments"]
    index = rng.randrange(len(arguments))
    earlier = [name for statement in body[:place] for name in statement["name"] if name.startswith("x")]
    match rng.randrange(5):
        case 0 if node["operation"] in SWAPS:
            node["operation"] = SWAPS[node["operation"]]
        case 1 if len(node["name"]) == 2:
            node["name"].reverse()
        case 2 if node["datatype"] == "u64":
            node["datatype"] = "u1"
        case _ if isinstance(arguments[index], str) and arguments[index].startswith("0x"):
            arguments[index] = hex(int(arguments[index], 16) ^ 1 << rng.choice((0, rng.randrange(64))))
        case _:
            arguments[index] = rng.choice(["0x0", *earlier[-8:]])


def is_seen_wrong(functions, name, p, rng):
    limbs = -(-p.bit_length() // 64)
    unit = pow(2, -64 * limbs, p) if name in ("mul", "square") else 1
    for _ in range(60):
        words = [rng.choice((0, 1, 2**64 - 1, rng.getrandbits(64))) << 64 * i for i in range(limbs)]
        pool = [0, 1, p - 1, p - 2, sum(words) % p, rng.randrange(p), rng.randrange(p)]
        operands = rng.choices(pool, k=1 if name == "square" else 2)
        if interpret(functions, name, *operands) != RESULTS[name](*operands) * unit % p:
            return True
    return False


@pytest.mark.parametrize(("name", "count"), [(TOY, 300), slow("bsidh-256", 300), slow("csidh-512", 100)])
def test_mutants_are_rejected_unless_they_compute_the_same(name, count):
    p, rng, original = RECORDED_PRIMES[name], random.Random(name), recorded_functions(name)
    rejected = 0
    for _ in range(count):
        function = rng.choice(list(RESULTS))
        mutant = original | {function: copy.deepcopy(original[function])}
        while mutant[function] == original[function]:
            mutate(mutant[function]["body"], rng)
        if verdicts({function: mutant[function]}, p)[function].proved:
            assert not is_seen_wrong(mutant, function, p, rng), json.dumps(mutant[function])
        else:
            rejected += 1
    print(f"{name}: {rejected} of {count} rejected")
    assert rejected > 0.85 * count


def test_a_wrong_borrow_that_random_operands_never_meet_is_rejected():
    """The lowest limb of this prime is all ones, so taking it away nearly always borrows."""
    name, rng = "sqisign-r3-level1", random.Random(0)
    p, functions = RECORDED_PRIMES[name], recorded_functions(name)
    borrows = [statement for statement in functions["add"]["body"] if statement["operation"] == "subborrowx"]
    borrows[1]["arguments"][0] = "0x1"
    pairs = [(rng.randrange(p), rng.randrange(p)) for _ in range(200)]
    assert all(interpret(functions, "add", a, b) == (a + b) % p for a, b in pairs)
    assert interpret(functions, "add", p - 1, 1) != 0
    assert not verdicts(functions, p)["add"].proved


def test_reading_an_input_after_writing_is_rejected():
    functions = recorded_functions(TOY)
    functions["add"]["body"].append(
        {**functions["add"]["body"][-1], "name": ["x99"], "arguments": ["arg1[0]"]}
    )
    assert "no value there" in verdicts(functions, RECORDED_PRIMES[TOY])["add"].detail
