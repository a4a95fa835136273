"""A parsed file that remembers its lines, so that each validation error can point at one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from persona_catalog.library.known_hosts import KnownHosts
from persona_catalog.problems import Problem, ProblemError

MAX_FILE_BYTES = 1024 * 1024

Location = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "bool_parsing": "true or false",
    "tuple_type": "a list",
    "dict_type": "a mapping of keys to values",
    "model_type": "a mapping of keys to values",
}


def with_lf(content: bytes) -> bytes:
    """CRLF as LF. Few files have any, and looking for one byte is many times quicker than looking for two."""
    return content.replace(b"\r\n", b"\n") if b"\r" in content else content


def decode(content: bytes, path: str) -> str:
    """A file's text, without a BOM and with LF line ends."""
    if len(content) > MAX_FILE_BYTES:
        raise ProblemError(Problem(path, 1, "the file is over the limit of 1 MiB", "Shorten it, or split it."))
    try:
        return with_lf(content).decode("utf-8-sig").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProblemError(Problem(path, line, "the file is not UTF-8 text", "Save it as UTF-8.")) from None


@dataclass(frozen=True)
class Document:
    """`data` as parsed from `path`, and the line of each list item and of each key, in lower case."""

    path: str = ""
    data: Any = None
    lines: Mapping[Location, int] = field(default_factory=dict)

    def problem(self, location: Location, message: str, remedy: str) -> Problem:
        """A problem at the line of `location`."""
        return Problem(self.path, self.line(location), message, remedy)

    def line(self, location: Location) -> int:
        """The line of `location`, or of the nearest thing that holds it."""
        location = tuple(part.lower() if isinstance(part, str) else part for part in location)
        while location and location not in self.lines:
            location = location[:-1]
        return self.lines.get(location, 1)

    def validate(self, model: type[Model], hosts: KnownHosts) -> Model:
        """`data` as a `model`, or every way in which it is not one."""
        try:
            return model.model_validate(self.data, context=hosts)
        except ValidationError as error:
            raise ProblemError(*(found for detail in error.errors() for found in self._explain(detail))) from None

    def _explain(self, detail: ErrorDetails) -> Iterator[Problem]:
        """One of pydantic's errors as problems, in plain words."""
        location = detail["loc"]
        key = ".".join(part for part in location if isinstance(part, str) and part != "[key]")
        subject = f"`{key}`" if key else "the file"
        context = detail.get("ctx", {})
        if isinstance(invalid := context.get("error"), InvalidError):
            for message, remedy in invalid.findings:
                yield self.problem(location, message, remedy)
        elif detail["type"] == "missing":
            yield self.problem(location, f"{subject} is missing", f"Add `{location[-1]}: ...`.")
        elif expected := context.get("expected") or _EXPECTED.get(detail["type"]):
            what = "is empty" if detail["input"] is None else f"is not {expected}"
            yield self.problem(location, f"{subject} {what}", f"Make it {expected}.")
        else:
            yield self.problem(location, f"{subject} is not valid", f"{detail['msg']}.")


class InvalidError(ValueError):
    """Raised by a validator, with a message and a remedy for each thing that it found."""

    def __init__(self, *findings: tuple[str, str]) -> None:
        super().__init__(*findings)
        self.findings = findings
