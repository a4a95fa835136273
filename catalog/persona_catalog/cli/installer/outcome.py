"""What a command did or would do, and carrying out its plans."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from persona_catalog.cli.installer.wanted import Recipe, Wanted
from persona_catalog.cli.output import progress
from persona_catalog.install.apply import apply
from persona_catalog.install.folder import Folder
from persona_catalog.install.lock import locked
from persona_catalog.install.manifest import Manifest
from persona_catalog.install.plan import Step
from persona_catalog.problems import Problem, ProblemError

Plans = Mapping[Folder, list[Step]]


@dataclass(frozen=True)
class Outcome:
    """`problems` are refusals that concern no single file. `cleanup` has no recipe, and wants nothing."""

    command: str
    folder: Folder
    plans: Plans
    warnings: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    recipe: Recipe | None = None
    wanted: Wanted = field(default_factory=Wanted)

    @property
    def refusals(self) -> list[Problem]:
        return self.problems + refusals(self.plans)


def refusals(plans: Plans) -> list[Problem]:
    return [
        Problem(str(folder.path / step.filename), None, f"refused: {step.reason}", step.remedy)
        for folder, steps in plans.items()
        for step in steps
        if step.action == "refuse"
    ]


@contextmanager
def holding(agents: Folder, command: str, manifests: Mapping[Folder, Manifest]) -> Iterator[None]:
    """The agents folder's lock covers the prompts folder too. `manifests` were read before it was taken."""
    with locked(agents, command):
        if any(folder.read_manifest() != manifest for folder, manifest in manifests.items()):
            message = "another run changed the folder while this one was starting"
            raise ProblemError(Problem(str(agents.path), None, message, "Run the command again."))
        yield


def carry_out(folder: Folder, before: Manifest, after: Manifest, steps: list[Step]) -> list[Step]:
    steps = list(progress(apply(folder, before, after, steps), len(steps), str(folder.path), shown_from=500))
    if folder.path.name == "prompts" and any(step.entry is None for step in steps):
        # Even an empty prompts folder makes Pi ask whether the project is trusted.
        with suppress(OSError):
            folder.path.rmdir()
    return steps
