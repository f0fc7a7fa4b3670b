"""From the text of a spec file to a `Spec`."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from veluforge.errors import SpecError
from veluforge.keyspace.rules import BATCH, RANGE, SYMMETRIC
from veluforge.spec import limits
from veluforge.spec.arithmetic import Value, integer, sequence
from veluforge.spec.expression import Evaluator
from veluforge.spec.integers import brief
from veluforge.spec.model import FORMAT, KeySpaceSpec, Spec, automatic_name
from veluforge.wording import quoted, suggestion

Table = dict[str, Any]

KEYS = (
    *("format", "name", "source", "rank", "p", "family", "factors"),
    *("degrees", "degrees_below", "start_A", "trace", "tuning", "fiat", "key_spaces"),
)
_KEY_SPACE_KEYS = ("rule", "bounds", "negative_bounds", "batch_sizes", "batch_bounds")
_LIST_KEYS = ("factors", "degrees", "bounds", "negative_bounds", "batch_sizes", "batch_bounds")
# A string or a comment. One that is left open matches too, so that no text is searched twice.
_PROSE = "|".join(
    (
        r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}',
        r"'''(?:[^']|'(?!''))*+'{0,5}",
        r'"(?:[^"\\\n]|\\.)*+"?',
        r"'[^'\n]*+'?",
        r"#.*",
    )
)
_DEEP_KEY = rf"(?<![\w-])(?:[\w-]++[ \t]*+\.[ \t]*+){{{limits.NESTING}}}"


def parse_toml(text: str) -> Table:
    """TOML, or TOML whose only fault is a value pasted as it stood in a paper."""
    try:
        try:
            return _loads(text)
        except ValueError:
            return _loads(_quote_pasted_values(text))
    except tomllib.TOMLDecodeError as error:
        raise SpecError(f"not valid TOML: {str(error)[:200]}{_toml_hint(text, str(error))}") from None
    except ValueError:
        raise SpecError("a number is too long for TOML; put it in quotes") from None
    except RecursionError:
        raise SpecError(f"the spec is nested deeper than the limit of {limits.NESTING} levels") from None


def _loads(text: str) -> Table:
    # tomllib takes quadratic time over a dotted key.
    if re.search(_DEEP_KEY, re.sub(_PROSE, "_", text)):
        raise RecursionError  # as tomllib does for other deep nesting
    return tomllib.loads(text)


def _quote_pasted_values(text: str) -> str:
    """Quote the numbers that TOML refuses: unquoted expressions, very long ones, and LaTeX."""

    def quote(match: re.Match[str]) -> str:
        if match[1] is None:  # a line of prose may look like an assignment
            return match[0]
        return f"{match[1]}'''{match[2] or match[3] or match[4]}'''"

    key = r"^([ \t]*+(?:p|start_A|trace)[ \t]*+=[ \t]*+)"
    value = r'''(?:"""([^"']++)"""|"([^"'\n]++)"|([^"'“”‘’#\n]++)(?=#|$))'''
    return re.sub(f"{key}{value}|{_PROSE}", quote, text, flags=re.MULTILINE)


def _toml_hint(text: str, message: str) -> str:
    place = re.search(r"at line (\d+)", message)
    lines = text.split("\n")
    line = lines[min(int(place[1]), len(lines)) - 1] if place else lines[-1]
    if re.search("[“”‘’]", line):
        return '; replace the curly quotes with plain "'
    if line.startswith("```"):
        return "; remove the ``` lines"
    if "\u00a0" in line:
        return "; replace the no-break spaces with plain ones"
    if "overwrite" in message or "twice" in message:
        return "; give each key once"
    return '; write key = "value", with text and expressions in quotes, and """ around several lines'


def spec_from_table(table: Table, folder: str = "") -> Spec:
    """Its paths start from `folder`."""
    fields = _Fields(table, Evaluator())
    version = fields.integer("format") if "format" in table else FORMAT
    if version is None or version < 1:
        raise SpecError(f"format must be a positive integer; write format = {FORMAT}")
    if version > FORMAT:
        raise SpecError(
            f"the spec has format {brief(version)}, but this Veluforge reads format {FORMAT}; upgrade it"
        )
    fields.check_keys(KEYS)
    key_spaces = _key_spaces(table.get("key_spaces", {}), fields.evaluator)
    p = fields.integer("p")
    if p is None:
        raise SpecError('the spec has no p; add a line such as p = "5*2^248 - 1"')
    fields.integer("rank")
    name, source, family = fields.text("name"), fields.text("source"), fields.text("family")
    return Spec(
        name=automatic_name(p) if name is None else name,
        p=p,
        source=source if source is None or source.isprintable() else " ".join(source.split()),
        family=family and family.lower(),
        factors=fields.integers("factors") or (),
        degrees=fields.integers("degrees"),
        degrees_below=fields.integer("degrees_below"),
        start_a=fields.integer("start_A"),
        trace=fields.integer("trace"),
        key_spaces=key_spaces,
        tuning=fields.path("tuning", folder),
        fiat=fields.path("fiat", folder),
        notes=tuple(fields.evaluator.notes),
        expression=table["p"] if isinstance(table["p"], str) else "",
    )


def _key_spaces(tables: object, evaluator: Evaluator) -> tuple[KeySpaceSpec, ...]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise SpecError("each key space needs a heading with its name, such as [key_spaces.default]")
    spaces = []
    for name, table in tables.items():
        fields = _Fields(table, evaluator, f"key space {quoted(name)}: ")
        if misplaced := [key for key in table if key in KEYS]:
            raise SpecError(f"{misplaced[0]} belongs above the first [key_spaces...] heading")
        fields.check_keys(_KEY_SPACE_KEYS)
        rule = fields.text("rule")
        negative_bounds = fields.value("negative_bounds")
        if rule is None and negative_bounds is not None:
            rule = RANGE.name
        elif rule is None:
            rule = (BATCH if "batch_sizes" in table or "batch_bounds" in table else SYMMETRIC).name
        sizes, bounds = fields.integers("batch_sizes"), fields.integers("batch_bounds")
        spaces.append(
            KeySpaceSpec(name, rule.lower(), fields.value("bounds"), sizes, bounds, negative_bounds)
        )
    return tuple(spaces)


class _Fields:
    """Typed access to a table. An absent key gives None."""

    def __init__(self, table: Table, evaluator: Evaluator, place: str = "") -> None:
        self.table = table
        self.evaluator = evaluator
        self.place = place

    def check_keys(self, known: tuple[str, ...]) -> None:
        for key in self.table:
            if key in known:
                continue
            if key in _KEY_SPACE_KEYS:
                raise SpecError(f"{key} belongs under a heading such as [key_spaces.default]")
            hint = " (did you mean p?)" if key in ("prime", "modulus") else suggestion(key, known)
            raise SpecError(f"{self.place}unknown key {quoted(key)}{hint}; the keys are {', '.join(known)}")

    def text(self, key: str) -> str | None:
        value = self.table.get(key)
        if value is None or isinstance(value, str):
            return value
        raise SpecError(f"{self.place}{key} must be text in quotes")

    def path(self, key: str, folder: str) -> Path | None:
        if (text := self.text(key)) is None:
            return None
        if not text.strip() or not text.isprintable():
            raise SpecError(f"{key} must be a file's path, with / between its folders")
        return Path(os.path.realpath(os.path.join(folder, os.path.expanduser(text))))

    def value(self, key: str) -> Value | None:
        given = self.table.get(key)
        if isinstance(given, list):
            role = f"{self.place}an entry of {key}"
            return tuple(integer(self._evaluate(key, entry), role) for entry in given)
        return None if given is None else self._evaluate(key, given, may_be_list=key in _LIST_KEYS)

    def integer(self, key: str) -> int | None:
        value = self.value(key)
        return None if value is None else integer(value, self.place + key)

    def integers(self, key: str) -> tuple[int, ...] | None:
        value = self.value(key)
        return None if value is None else sequence(value, self.place + key)

    def _evaluate(self, key: str, given: object, *, may_be_list: bool = False) -> Value:
        if type(given) is int and given.bit_length() <= limits.VALUE_BITS:
            return given
        if type(given) is int:
            raise SpecError(f"{self.place}{key} is larger than the limit of {limits.VALUE_BITS} bits")
        if isinstance(given, float):
            raise SpecError(
                f"{self.place}{key} is a floating-point number; write an integer, with every digit"
            )
        if not isinstance(given, str):
            raise SpecError(f"{self.place}{key} must be given by integers, or by an expression in quotes")
        try:
            return self.evaluator.evaluate(given, may_be_list=may_be_list)
        except SpecError as error:
            raise SpecError(f"{self.place}{key}: {error}") from None
