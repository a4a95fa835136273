"""The one step from a catalog and a target to files."""

from functools import reduce

from persona_catalog.compile.agents import check_description, compile_agent
from persona_catalog.compile.model import Build, HeldBack, Naming, Output, Selection, Target
from persona_catalog.config.settings import Layer, resolve
from persona_catalog.hosts.calls import workflow_instructions
from persona_catalog.hosts.declaration import Host
from persona_catalog.hosts.dialects import UnwritableError
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Catalog


def compile_catalog(catalog: Catalog, target: Target) -> Build:
    """Takes time in proportion to the selection, so a page may ask for one persona."""
    host, files = target.host, target.config.layers
    naming, selection = target.naming or Naming.of(catalog), target.selection or Selection.everything(catalog)
    profile = Layer.of(catalog.profiles[target.profile], f"profile {target.profile}") if target.profile else None

    def agent(name: str) -> Output | HeldBack:
        persona = catalog.personas[name]
        if not persona.included:
            return HeldBack("agent", name, "the catalog now excludes it", "choice")
        for layer in filter(None, (profile, *files)):
            if not layer.disabled.isdisjoint(persona.keys):
                return HeldBack("agent", name, f"it is in `disabled_agents` of {layer.origin}", "choice")
        settings = resolve(persona, host.config_scopes, profile, files)
        return compile_agent(host, persona, naming, settings, name in target.unenforced, target.packaged)

    done = {name: agent(name) for name in selection.personas}
    results = list(done.values())
    for name in selection.workflows:
        called = [done.get(persona) or agent(persona) for persona in catalog.workflows[name].personas]
        results += _workflow(host, catalog, name, naming, called)
    outputs = tuple(each for each in results if isinstance(each, Output))
    return Build(catalog, target, naming, outputs, tuple(each for each in results if isinstance(each, HeldBack)))


def _workflow(
    host: Host, catalog: Catalog, name: str, naming: Naming, called: list[Output | HeldBack]
) -> list[Output | HeldBack]:
    for held in called:
        if isinstance(held, HeldBack):
            return [
                HeldBack("workflow", name, f"it calls `{held.name}`, which is held back: {held.reason}", held.cause)
            ]
    exported, results = naming.workflow + name, list[Output | HeldBack]()
    description = catalog.workflows[name].description or f"Run the {name} workflow."
    instructions = workflow_instructions(host, catalog, name, naming.namespace + naming.agent)
    grant = reduce(Grant.__or__, (agent.grant for agent in called if isinstance(agent, Output)))
    needs = tuple(naming.agent + agent.name for agent in called)
    reason = f"{host.name} takes no workflows"
    for file in host.workflow_files:
        command = file.command.format(naming.started(name))
        if naming.started(name) in file.reserved.split():
            reason = f"{host.name} has a `{command}` of its own; use another prefix"
            continue
        try:
            check_description(description)
            content = file.write(exported, description, instructions).encode()
        except UnwritableError as error:
            reason = str(error)
            continue
        place = (file.folder, file.filename.format(exported), content, command)
        results.append(Output("workflow", name, *place, grant, needs, (file.caveat,) if file.caveat else ()))
    return results or [HeldBack("workflow", name, reason)]
