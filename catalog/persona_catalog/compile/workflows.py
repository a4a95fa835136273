"""A workflow as one host's files, or the reason why it is held back."""

from persona_catalog.compile.agents import check_description
from persona_catalog.compile.model import File, HeldBack, Item, Naming, Target
from persona_catalog.hosts.calls import workflow_instructions
from persona_catalog.hosts.dialects import UnwritableError
from persona_catalog.hosts.gains import Power
from persona_catalog.library.items import PERSONA, WORKFLOW, Ref
from persona_catalog.library.model import Catalog


def compile_workflow(catalog: Catalog, target: Target, naming: Naming, ref: Ref) -> Item | HeldBack:
    """A file for each way in which the host takes a workflow."""
    host, workflow = target.host, catalog.workflows[ref.name]
    exported, typed = naming.exported(ref).name, naming.call_start(WORKFLOW) + ref.name
    description = workflow.description or f"Run the {ref.name} workflow."
    instructions = workflow_instructions(host, catalog, ref.name, naming.call_start(PERSONA))
    files, reason = [], f"{host.name} takes no workflows"
    for way in host.workflow_files:
        command = way.command.format(typed)
        if typed in way.reserved.split():
            reason = f"{host.name} has a `{command}` of its own; use another prefix"
            continue
        try:
            check_description(description)
            content = way.write(exported, description, instructions).encode()
        except UnwritableError as error:
            reason = str(error)
            continue
        files.append(File(way.folder, way.filename.format(exported), content, call=command, caveat=way.caveat))
        files += (File(way.folder, path.format(exported), text.encode()) for path, text in way.beside.items())
    if not files:
        return HeldBack(ref, reason, power=Power())
    orders = (workflow.before, workflow.steps, workflow.after)
    notices = (files[0].caveat,) if files[0].caveat else ()
    return Item(ref, tuple(files), needs=catalog.needs(ref), orders=orders, notices=notices)
