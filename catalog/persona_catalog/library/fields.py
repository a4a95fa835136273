"""Field types that accept what people type, shared by persona files, `catalog.yml` and config."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.functional_validators import ModelWrapValidatorHandler

from persona_catalog.library.document import InvalidError
from persona_catalog.problems import suggest

MAX_NAME_LENGTH = 80

_TOOL = re.compile(r"(?:[^\s,(]|\([^)]*+\)?)++")


def slugify(text: str) -> str:
    """The nearest valid name; empty if `text` has no ASCII letter or digit."""
    return re.sub("[^a-z0-9]+", "-", text.lower()).strip("-")[:MAX_NAME_LENGTH].rstrip("-")


def spelt_out(title: str) -> str:
    """`title` with `++` and `#` as letters, so that C++ and C# get different slugs."""
    return title.replace("++", "pp").replace("#", "sharp")


def check_name(name: str) -> str:
    """Return `name`, or raise `InvalidError` if it is no slug. Names become file names, URLs and shell words."""
    if not name or slugify(name) != name:
        rule = f"Use up to {MAX_NAME_LENGTH} lower-case letters, digits and hyphens"
        raise InvalidError((f"`{name}` is not a valid name", f"{rule}, such as `{slugify(name) or 'my-name'}`."))
    return name


def split_words(value: Any) -> Any:
    """A comma string or a list as a list of its distinct words."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        return value
    words = [part.strip() for item in items for part in re.split("[,\n]", item)]
    return list(dict.fromkeys(filter(None, words)))


def tools_in(listed: Any) -> list[str]:
    """The tools in a list, or in text where commas or spaces part them. Brackets keep a tool's pattern whole."""
    items = listed if isinstance(listed, list | tuple) else [listed or ""]
    return [tool for item in items for tool in _TOOL.findall(str(item))]


def lower_case(value: Any) -> Any:
    """Text stripped and in lower case. Any other value is left for validation to refuse."""
    return value.strip().lower() if isinstance(value, str) else value


def lower_keys(entries: Any) -> Any:
    """A mapping with its keys in lower case. Raises `InvalidError` if two are then the same."""
    if not isinstance(entries, dict):
        return entries
    lowered: dict[str, Any] = {}
    for key, entry in entries.items():
        if lower_case(key) in lowered:
            raise InvalidError((f"`{lower_case(key)}` is given twice", "Keep one."))
        lowered[lower_case(key)] = entry
    return lowered


def raw_keys(data: Any) -> dict[str, Any]:
    """Data that has not passed validation, by lower-case key. Anything but a mapping has none."""
    return {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {}


def _filled(text: str) -> str:
    if not text.strip():
        raise InvalidError(("the value is blank", "Write it out."))
    return text.strip()


Name = Annotated[str, BeforeValidator(lower_case), AfterValidator(check_name)]
Text = Annotated[str, AfterValidator(_filled)]
Line = Annotated[Text, AfterValidator(lambda text: " ".join(text.split()))]
Words = Annotated[tuple[str, ...], BeforeValidator(split_words, json_schema_input_type=str | list[str])]
Names = Annotated[Words, AfterValidator(lambda words: tuple(dict.fromkeys(word.lower() for word in words)))]


class Section(BaseModel):
    """A mapping with fixed keys in any letter case. An empty optional key is as good as none."""

    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")

    misplaced: ClassVar[Mapping[str, str]] = {}
    """The remedy for each key that belongs somewhere else."""
    nullable: ClassVar[tuple[str, ...]] = ()
    """Keys for which null is a value of its own."""
    tolerant: ClassVar[bool] = False
    """Whether to pass over unknown keys, in a mapping that another program also reads."""

    @model_validator(mode="wrap")
    @classmethod
    def _read_keys(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        """Validate a mapping by its lower-case keys, and report unknown and misplaced ones with its other errors."""
        if not isinstance(data, dict):
            return handler(data)
        fields = cls.model_fields
        known: dict[str, Any] = {}
        errors: list[Any] = []
        for key, value in data.items():
            name = key.lower()
            if name in known:
                errors.append(_error(key, f"`{name}` is given twice", "Keep one."))
            elif name in cls.misplaced:
                errors.append(_error(key, f"`{key}` does not belong here", cls.misplaced[name]))
            elif name not in fields:
                if not cls.tolerant:
                    errors.append(_error(key, f"unknown key `{key}`", suggest(key, fields)))
            elif value is not None or name in cls.nullable or fields[name].is_required():
                known[name] = value
        try:
            section = handler(known)
        except ValidationError as error:
            errors += error.errors()
        if errors:
            raise ValidationError.from_exception_data(cls.__name__, errors)
        return section


def _error(key: str, message: str, remedy: str) -> dict[str, Any]:
    return {"type": "value_error", "loc": (key,), "input": key, "ctx": {"error": InvalidError((message, remedy))}}
