"""A workflow or a command as one host's files, or the reason why it is held back."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from persona_catalog.compile.agents import check_description, compile_persona
from persona_catalog.compile.model import File, HeldBack, Item, Naming, Target
from persona_catalog.compile.read_only import run_of
from persona_catalog.hosts import HOSTS
from persona_catalog.hosts.calls import agent_name, workflow_instructions
from persona_catalog.hosts.declaration import Host, WorkflowFile
from persona_catalog.hosts.dialects import UnwritableError
from persona_catalog.hosts.gains import Power
from persona_catalog.hosts.syntax import REQUEST
from persona_catalog.hosts.workflow_files import TYPED_ONLY
from persona_catalog.library.command import Command
from persona_catalog.library.fields import tools_in
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref, closure
from persona_catalog.library.model import Catalog

_REQUEST_RULE = f"Below, `{REQUEST}` stands for the request, word for word."
_WHOLE_WORD = (r"(?<![\w.:/-])", r"(?![\w/-]|[.:]\w)")
_SLASHED = re.compile(r"/([\w-]+(?::[\w-]+)*)")
_QUOTED = ("(?<=[\"'`])", "(?=[\"'`])")


class _Content(NamedTuple):
    """What a host is to get, before it is put in one of its formats."""

    description: str
    instructions: str
    keys: Mapping[str, Any] = {}
    own_text: str = ""
    """A text in the host's own syntax, which it gets as it is."""


def compile_workflow(catalog: Catalog, target: Target, naming: Naming, ref: Ref) -> Item | HeldBack:
    """A file for each way in which the host takes a workflow."""
    host, power = target.host, Power()
    if command := catalog.commands.get(ref.name):
        content = _of_command(catalog, host, naming, ref, command)
        started = {} if content.keys.get(TYPED_ONLY, True) else {TYPED_ONLY: "false"}
        power = Power(host.read_command(content.keys, content.own_text)[1], started, frozenset(started))
        orders: object = (command.body, command.syntax)
    else:
        workflow = catalog.workflows[ref.name]
        instructions = workflow_instructions(host, catalog, ref.name, naming.call_start(PERSONA))
        content = _Content(workflow.description or f"Run the {ref.name} workflow.", instructions)
        orders = (workflow.before, workflow.steps, workflow.after)
    runs = _runs_of_personas(catalog, target, naming, ref)
    if len(runs) > 1:
        reason = f"it calls a persona that only reads and one that may write, and no run of {host.name} can hold both"
        return HeldBack(ref, reason, "limit", power)
    run = runs.pop() if runs else ""
    if run and host.read_only_run:
        opening = host.read_only_run.for_the_parent(naming.prefix)
        content = content._replace(instructions=f"{opening}\n\n{content.instructions}", own_text="")
    if ref.kind in naming.namespaced and naming.exported(ref).name in catalog.skills:
        return HeldBack(ref, "in a package, a skill has the same name", power=power)
    files, reason = [], f"{host.name} takes no workflows"
    for way in host.workflow_files:
        try:
            files += _files(host, way, _spelling(catalog, way, naming, ref), content)
        except UnwritableError as error:
            reason = str(error)
    if not files:
        return HeldBack(ref, reason, power=power)
    origins = command.origins if command and not catalog.curated else ()
    dangers = {way.caveat for way in host.workflow_files if way.runs_request}
    notices = tuple(file.caveat for file in files if file.caveat and (file is files[0] or file.caveat in dangers))
    return Item(ref, tuple(files), power, catalog.needs(ref), orders, notices, run=run, origins=origins)


def _runs_of_personas(catalog: Catalog, target: Target, naming: Naming, ref: Ref) -> set[str]:
    """The runs in which the personas that a workflow needs exist, each as `Item.run` has it."""
    personas = [need for need in closure([ref], catalog.needs) if need.kind == PERSONA] if run_of(target) else []
    results = (compile_persona(catalog, target, naming, need) for need in personas)
    return {each.run for each in results if isinstance(each, Item)}


def _spelling(catalog: Catalog, way: WorkflowFile, naming: Naming, ref: Ref) -> tuple[str, str]:
    """What stands for a workflow in its file's path, and in the command that starts it."""
    command = catalog.commands.get(ref.name)
    if command and command.typed and way.nests and ref in naming.bare and not naming.namespace:
        return command.typed.replace(":", "/"), command.typed.replace(":", way.nests)
    return naming.exported(ref).name, naming.called(ref)


def _files(host: Host, way: WorkflowFile, spelling: tuple[str, str], content: _Content) -> list[File]:
    exported, typed = spelling[0], way.typed(spelling[1])
    is_replaced = bool(content.own_text) and spelling[1] in way.replaceable.split()
    if spelling[1] in way.reserved.split() and not is_replaced:
        raise UnwritableError(f"{host.name} has a `{typed}` of its own; use another prefix, or rename it")
    check_description(content.description)
    head = {**way.format.head(exported, content.description), **content.keys}
    is_own = content.own_text and way is host.workflow_files[-1]
    text = content.own_text if is_own else way.format.text(content.instructions)
    written = way.format.dump({key: value for key, value in head.items() if value is not None}, text)
    host.check_text(written)
    main = File(way.folder, way.filename.format(exported), written.encode(), typed, way.caveat)
    return [main, *(File(way.folder, path.format(exported), text.encode()) for path, text in way.beside.items())]


def _of_command(catalog: Catalog, host: Host, naming: Naming, ref: Ref, command: Command) -> _Content:
    text = _with_calls(command.body, catalog, host, naming, ref)
    writer = HOSTS[command.syntax] if command.syntax else None
    names = tools_in(command.native.get(command.syntax or "", {}).get("arguments"))
    instructions = writer.syntax.translate(text, names) if writer else text
    is_its_own = writer is not None and writer.workflow_files == host.workflow_files  # Pi's extensions share theirs
    if REQUEST in instructions:
        instructions = f"{_REQUEST_RULE}\n\n{instructions}"
    return _Content(command.description, instructions, command.native.get(host.id, {}), text if is_its_own else "")


def _with_calls(text: str, catalog: Catalog, host: Host, naming: Naming, ref: Ref) -> str:
    """The text with the names that this target gives to commands, and to the personas that it brings.

    Its author wrote the names that the catalog exports.
    """
    own = Naming.of(catalog)
    way = next(way for way in host.workflow_files if " " not in way.command)  # a phrase would not fit in a sentence
    personas = (need for need in catalog.needs(ref) if need.kind == PERSONA)
    agents = {
        own.called(each): agent_name(host, catalog.personas[each.name], naming.call_start(PERSONA)) for each in personas
    }
    commands = {}
    for word in set(_SLASHED.findall(text)):
        if name := catalog.commands_as_typed.get(word):
            commands[f"/{word}"] = way.typed(_spelling(catalog, way, naming, Ref(WORKFLOW, name))[1])
    return _replaced(with_agent_names(text, agents, catalog.prefixed), commands, _WHOLE_WORD)


def with_agent_names(text: str, names: Mapping[str, str], are_prefixed: bool) -> str:
    """The text with each of these names replaced. One with no prefix may be a plain word, so it needs quotes."""
    return _replaced(text, names, _WHOLE_WORD if are_prefixed else _QUOTED)


def _replaced(text: str, names: Mapping[str, str], bounds: tuple[str, str]) -> str:
    if not (changed := [name for name in names if names[name] != name]):
        return text
    return re.sub(f"{bounds[0]}(?:{'|'.join(changed)}){bounds[1]}", lambda found: names[found[0]], text)
