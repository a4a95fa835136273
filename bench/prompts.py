"""The prompts that both sides are timed on: generated, or taken from a catalog."""

import itertools
import random
from dataclasses import replace
from pathlib import Path

from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Persona
from persona_catalog.sources import read_source

SIZE = 6000
GRANTS = [
    Grant.of(tools.split()) for tools in ("read grep find ls", "read grep bash", "read grep find bash edit write")
]
CODE = {
    "python": "def {0}({1}):\n    for item in {1}.{2}():\n        if item.{3} > 10:\n            yield '{2}', item\n",
    "json": '{{\n  "{0}": "{1}",\n  "{2}": [1, 2, 3],\n  "{3}": {{"enabled": true}}\n}}\n',
    "bash": 'for file in {0}/*.{1}; do\n  grep -n "{2}" "$file" | {3} --all\ndone\n',
    "typescript": "export async function {0}({1}: string) {{\n  return await {2}({1}, {{ {3}: true }});\n}}\n",
}


class Writer:
    """Invented words with the frequencies of real ones, so that neither a search index nor a zip has it easy."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        syllables = [a + b + c for a in "bcdfglmnprstv" for b in "aeiou" for c in ("", "n", "r", "s")]
        self.words = ["".join(self.random.choices(syllables, k=self.random.randint(1, 3))) for _ in range(20_000)]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def text(self, low: int, high: int) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=self.random.randint(low, high)))

    def item(self) -> str:
        lead = self.random.choice(("", "", "", f"**{self.text(1, 2)}**: ", f"`{self.text(1, 1)}` "))
        return f"- {lead}{self.text(3, 8)}"

    def body(self) -> str:
        blocks = [self.text(30, 50).capitalize() + "."]
        while sum(map(len, blocks)) < SIZE:
            blocks.append(f"## {self.text(1, 3).title()}")
            blocks.append("\n".join(self.item() for _ in range(self.random.randint(5, 10))))
            if self.random.random() < 0.1:
                language, code = self.random.choice(list(CODE.items()))
                blocks.append(f"```{language}\n{code.format(*self.text(4, 4).split())}```")
        return "\n\n".join(blocks)


def generated(count: int, seed: int) -> list[Persona]:
    writer = Writer(seed)
    return [
        Persona(
            f"agent-{number}",
            writer.text(20, 30),
            writer.body(),
            category=f"group-{number % 12}",
            tools=GRANTS[number % 3],
        )
        for number in range(count)
    ]


def sampled(count: int, seed: int, folder: Path) -> list[Persona]:
    """A catalog's personas in random order, repeated under new names until there are enough."""
    personas = list(read_source(str(folder)).catalog().personas.values())
    random.Random(seed).shuffle(personas)
    picks = zip(range(count), itertools.cycle(personas))
    return [
        replace(each, name=f"{each.name[:70].rstrip('-')}-{n}", body=f"{each.body}\n\nNo. {n}") for n, each in picks
    ]
