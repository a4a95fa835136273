"""Hostile sizes, under a cap on memory and processor time: each builds or is refused."""

import resource
import subprocess

import pytest

from tests.support import COMMAND, persona_text, write_catalog

pytestmark = pytest.mark.linux  # macOS refuses the limit on memory

NEARLY_A_MEBIBYTE = 2**20 - 200
RENDERED = 63_000
BOMB = "\n" + "".join(f"  k{n}: &k{n} [{', '.join([f'*k{n - 1}' if n else 'x'] * 9)}]\n" for n in range(12))


def filled(piece, size):
    return (piece * (size // len(piece) + 1))[:size] + "x"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def attempt(project, command, personas):
    write_catalog(project / "personas", personas)
    done = subprocess.run([*COMMAND, command], preexec_fn=cap, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("command", ["build", "check"])
@pytest.mark.parametrize("size", [RENDERED, NEARLY_A_MEBIBYTE])
def test_the_worst_prompts_build(project, command, size):
    pieces = [
        "- ",
        "[",
        "a",
        "word ",
        "*a **b ",
        "` `` ",
        "> - 1. ",
        "|a|b\n|-|-\n",
        "```c\n" + "/*(" * 2500 + "\n```\n",
    ]
    personas = {f"a/p{number}": persona_text(filled(piece, size)) for number, piece in enumerate(pieces)}
    assert attempt(project, command, personas).returncode == 0


def test_a_huge_description_builds(project):
    personas = {"a/wordy": persona_text(description=filled("word ", NEARLY_A_MEBIBYTE))}
    assert attempt(project, "build", personas).returncode == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"source": BOMB}, "aliases"),
        ({"source": filled("[", NEARLY_A_MEBIBYTE)}, "nesting"),
        ({"source": filled("{a: ", NEARLY_A_MEBIBYTE)}, "nesting"),
        ({"tools": ", ".join(f"t{number}" for number in range(100_000))}, "unknown tool"),
        ({"description": "x" * 2**21}, "1 MiB"),
    ],
    ids=["aliases", "lists", "maps", "tools", "size"],
)
def test_the_worst_frontmatter_is_refused(project, keys, words):
    done = attempt(project, "build", {"a/bad": persona_text(**keys)})
    assert done.returncode == 1
    assert words in done.stderr
