"""The keys of a host's own that a persona may carry under `native`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import to_json

from persona_catalog.library.document import InvalidError
from persona_catalog.library.grant import Grant
from persona_catalog.problems import suggest

MAX_NATIVE_BYTES = 50_000
Guards = Callable[[Any], Iterable[tuple[str, Any]]]
Listed = str | list[str]
# For a key that names code to load, and can be carried only when it names none.
Blank = Literal[""]
# A persona's YAML gives every scalar as text, and `"false"` in quotes would be a name to the host.
Switch = Annotated[bool | str, BeforeValidator(lambda value: _BOOLEANS.get(str(value).lower(), value))]
_BOOLEANS = {"true": True, "false": False}

# Control characters as JSON spells them, but for line breaks and tabs, and those that it leaves as they are.
_UNPRINTABLE = re.compile(r"(?<!\\)(?:\\\\)*\\(?:u00[01].|[bfr])|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NEVER = re.compile(r"(?i)hooks|mcp[-_]?servers")


class Key(NamedTuple):
    """A `grant` key stands in for the persona's `tools`. A `power` key shows on its page, and counts as widening."""

    kind: Literal["harmless", "power", "grant"] = "harmless"
    type: Any = str
    adds: tuple[str, ...] = ()
    """The tools that a power brings with it."""
    safe: tuple[str, ...] = ()
    """A power's values that confer nothing, in lower case."""
    guards: Guards = lambda value: ()
    """The parts of a value that restrain an agent, each with the tool that it restrains, or `*`."""


def guard(tool: str = "*", *values: str) -> Guards:
    """For a key that restrains an agent with any of these values, in lower case, or with none given, with any value."""
    return lambda value: [(tool, value)] if not values or str(value).lower() in values else []


def check_keys(declared: Mapping[str, Key], keys: Mapping[str, Any]) -> dict[str, Any]:
    """`keys` in the host's spelling and types. None stays, as it removes a key."""
    spelling = {name.lower(): name for name in declared}
    checked, findings = {}, []
    for given, value in keys.items():
        name = spelling.get(given.lower())
        if _NEVER.fullmatch(given):
            findings.append((f"`{given}` is never carried: it runs code, and may hold secrets", "Set it in the host."))
        elif not name:
            findings.append((f"`{given}` is not a key that can be carried to this host", suggest(given, declared)))
        elif name in checked:
            findings.append((f"`{name}` is given twice", "Keep one."))
        elif len(text := to_json(value)) > MAX_NATIVE_BYTES or _UNPRINTABLE.search(text.decode()):
            findings.append((f"`{name}` is over {MAX_NATIVE_BYTES:,} bytes, or holds a control character", "Mend it."))
        else:
            try:
                checked[name] = None if value is None else _adapter(declared[name].type).validate_python(value)
            except ValidationError as error:
                findings.append((f"`{name}` is not valid", f"{error.errors()[0]['msg']}."))
    if findings:
        raise InvalidError(*findings)
    return checked


def powers(declared: Mapping[str, Key], keys: Mapping[str, Any]) -> Grant:
    """What the power keys among `keys` confer."""
    return Grant.of(word for name, value in keys.items() if name in declared for word in _words(name, value, declared))


def guards(declared: Mapping[str, Key], keys: Mapping[str, Any]) -> Grant:
    """The restraints among `keys`. Only a user's own edit can hold a hook, which may be one."""
    known = {"hooks": Key(guards=guard())} | dict(declared)
    parts = ((name, *part) for name, value in keys.items() if name in known for part in known[name].guards(value))
    # Without quotes, since a file's scalars are read as text and a persona's are typed.
    words = (f"{tool} {name}={to_json(part).decode()}".replace('"', "") for name, tool, part in parts)
    return Grant(guards=frozenset(words))


def _words(name: str, value: Any, declared: Mapping[str, Key]) -> Iterator[str]:
    key = declared[name]
    if key.kind == "power" and value is not None:
        text = value if isinstance(value, str) else to_json(value).decode()
        if text.lower() not in key.safe:
            yield from (f"set:{name}={text}", *key.adds)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
