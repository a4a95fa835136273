"""How a project's files and lock differ from a plan, in the words of `sync --check` and `status`."""

from collections.abc import Iterator
from typing import Literal

from persona_catalog.install.lockfile import LOCK_FILE
from persona_catalog.install.plan import Change
from persona_catalog.install.planning import Plan
from persona_catalog.install.sync import SyncPlan
from persona_catalog.problems import Problem

State = Literal["current", "stale", "missing", "edited", "left over", "in the way"]

_SYNC = "Run `persona-catalog sync`, and commit the result."
_MEANING = {
    "stale": "it is not what the catalog and the config give",
    "missing": "the project asks for it",
    "edited": "it was changed by hand",
    "left over": "the project no longer asks for it",
}


def states(plan: Plan) -> Iterator[tuple[str, State, Change]]:
    """Each file's path and state, from a plan that was allowed to widen."""
    for name, changes in plan.changes.items():
        folder, entries = plan.place.folder(name).path.as_posix(), plan.before[name].files
        for change in changes:
            entry, digest = entries.get(change.filename), change.seen.hash
            state: State
            if change.action in ("unchanged", "adopt"):
                state = "current"
            elif change.action == "refuse" and not (entry and digest):
                state = "in the way"
            elif not digest:
                state = "missing"
            elif entry and not entry.vouches_for(digest):
                state = "edited"
            else:
                state = "stale" if change.action in ("update", "refuse") else "left over"
            yield f"{folder}/{change.filename}", state, change


def drift(plan: SyncPlan) -> Iterator[Problem]:
    """All that `sync` would change or refuse."""
    yield from lock_drift(plan)
    for outcome in plan.outcomes:
        found = [
            Problem(path, None, f"{state}: {_MEANING.get(state, change.reason)}", _remedy(state, change))
            for path, state, change in states(outcome.plan)
            if state != "current" and change.action != "forget"
        ]
        yield from found
        if not found and not outcome.plan.is_settled:
            path = outcome.plan.place.folder().manifest_path.as_posix()
            yield Problem(path, None, "stale: the manifests do not record these files as `sync` would", _SYNC)


def lock_drift(plan: SyncPlan) -> Iterator[Problem]:
    path = str(LOCK_FILE)
    if not plan.found:
        yield Problem(path, None, "missing: the project has no lock", _SYNC)
        return
    old, new = ({pin.catalog: pin for pin in lock.sources} for lock in (plan.found, plan.lock))
    for name in sorted(old.keys() | new.keys()):
        if name not in old or name not in new:
            what = "does not pin" if name in new else "pins what `install` no longer names:"
            yield Problem(path, None, f"the lock {what} {name}", _SYNC)
        elif old[name] != new[name]:
            message = (
                f"the lock has {name} at {old[name].revision[:12]}, and the source is at {new[name].revision[:12]}"
            )
            yield Problem(path, None, message, "Run `persona-catalog sync --upgrade`, and commit the result.")


def _remedy(state: State, change: Change) -> str:
    if change.action == "refuse":
        return change.remedy
    if change.gained:
        return f"To give it {change.gained}, run `persona-catalog sync --allow-widening`, and commit the result."
    return f"{_SYNC} Your version is kept as a .bak file." if state == "edited" else _SYNC
