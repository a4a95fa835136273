"""Effort reaches the child's request, no level stops it from starting, and a turn limit does stop it."""

from typing import get_args

import pytest

from persona_catalog.library.overlay import Thinking
from tests.clients.launch import (
    CLAUDE_CODE,
    CLINE,
    CODEX,
    COPILOT,
    GEMINI,
    KILO,
    OPENCODE,
    OPENCODE_2,
    QWEN_CODE,
    TINTINWEB,
)
from tests.support import write_files

pytestmark = pytest.mark.clients

USUAL = "low medium high"
WORKER = {"tools": "read, bash, edit, write"}


def effort_in(request):
    nested = request.body.get("output_config") or request.body.get("reasoning") or {}
    return nested.get("effort") or request.body.get("reasoning_effort")


@pytest.mark.parametrize(
    ("client", "model", "written"),
    [
        (CLAUDE_CODE, "fable", f"{USUAL} xhigh max"),
        (CODEX, None, f"{USUAL} xhigh"),
        (CODEX, "gpt-5.5", f"{USUAL} xhigh"),
        (CODEX, "gpt-5.6-luna", f"{USUAL} xhigh max"),
        (COPILOT, None, f"{USUAL} xhigh"),
        (COPILOT, "gpt-5.4", f"{USUAL} xhigh"),
        (OPENCODE, None, USUAL),
        (OPENCODE, "scripted/other", USUAL),
        (OPENCODE_2, "scripted/other", USUAL),
        (KILO, None, USUAL),
        (KILO, "scripted/other", USUAL),
        (GEMINI, "flash", ""),
    ],
    ids=lambda value: getattr(value, "id", str(value).replace(" ", "-")),
)
def test_each_level_is_in_the_request_or_is_left_out_with_a_notice(desk, model, written):
    settings = {level: {"thinking": level, "model": model} for level in get_args(Thinking)}
    files = desk.compile(dict.fromkeys(settings, WORKER), settings)

    children = desk.spawn(files)

    for level, file in files.items():
        request = children[level].first
        assert any("thinking" in notice for notice in file.notices) == (level not in written.split()), level
        assert effort_in(request) == level or level not in written.split()
        assert model.rpartition("/")[2] in request.model if model else request.model == desk.talked.parent[0].model


def readings(desk, count):
    """Each of another file, or a client would take the child to be in a loop."""
    write_files(desk.project, {f"{number}.txt": "text" for number in range(count)})
    return [desk.client.read(str(desk.project / f"{number}.txt")) for number in range(count)]


@pytest.mark.parametrize(
    ("client", "grace"),
    [(CLAUDE_CODE, 0), (GEMINI, 1), (CLINE, 0), (QWEN_CODE, 0), *((client, 5) for client in TINTINWEB)],
    ids=lambda value: getattr(value, "id", ""),
)
def test_a_turn_limit_stops_the_child_and_neither_zero_nor_a_writer_has_one(desk, grace):
    personas = {"limited": WORKER, "zero": {}, "writer": WORKER}
    files = desk.compile(personas, {"limited": {"max_turns": 3}, "zero": {"max_turns": 0}})
    deeds = readings(desk, 33)

    children = desk.spawn(files, **dict.fromkeys(personas, deeds))

    requests = {name: len(child.requests) for name, child in children.items()}
    assert requests == {"limited": 3 + grace, "zero": 34, "writer": 34}
    assert {name: file.max_turns for name, file in files.items()} == {"limited": 3, "zero": None, "writer": None}
