"""The keys of a host's own that a persona may carry under `native`."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic_core import to_json

from persona_catalog.hosts.gains import Gains, any_change, as_text, given
from persona_catalog.library.document import InvalidError
from persona_catalog.library.grant import Grant
from persona_catalog.problems import suggest

MAX_NATIVE_BYTES = 50_000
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
    """One of a host's own keys. A change to any but a `harmless` one is widening, unless `gains` shows that it is not.

    - `limit` restrains the agent, or decides who may start it.
    - `power` lets something happen beyond its tools, and shows on its page.
    - `skills` loads skills.
    - `grant` stands in for the persona's `tools`.
    - `ignored` has no effect on the host. It tells `import` what its author meant, and is never written.
    """

    kind: Literal["harmless", "limit", "power", "skills", "grant", "ignored"] = "limit"
    type: Any = str
    gains: Gains = any_change
    adds: tuple[str, ...] = ()
    """The tools that a power brings with it."""
    safe: tuple[str, ...] = ()
    """A power's values that confer nothing, in lower case."""
    restrains: str = ""
    """The one tool that a limit is about. Without that tool, the key has no effect."""


def harmless(names: str, type: Any = str) -> dict[str, Key]:
    """Declare keys, parted by spaces, that have no bearing on what an agent may do."""
    return dict.fromkeys(names.split(), Key("harmless", type))


def check_keys(declared: Mapping[str, Key], keys: Mapping[str, Any]) -> dict[str, Any]:
    """`keys` in the host's spelling and types. None stays, as it removes a key."""
    spelling = {name.lower(): name for name in declared}
    checked, findings = {}, []
    for typed, value in keys.items():
        name = spelling.get(typed.lower())
        if _NEVER.fullmatch(typed):
            findings.append((f"`{typed}` is never carried: it runs code, and may hold secrets", "Set it in the host."))
        elif not name:
            findings.append((f"`{typed}` is not a key that can be carried to this host", suggest(typed, declared)))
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


def _words(name: str, value: Any, declared: Mapping[str, Key]) -> Iterator[str]:
    """The words of a grant for one key, if it confers power."""
    key = declared[name]
    if key.kind == "power" and value is not None:
        text = as_text(value)
        if text and str(text).lower() not in key.safe:
            yield from (given(name, text), *key.adds)


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
