"""Times persona-catalog beside its peers, and prints the results as Markdown tables."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
from pagefind_bin import get_executable

from bench import inputs, peers, prompts
from bench.measure import OURS, Result, Timed, command, in_turn, served_edit
from persona_catalog.library.grant import Grant
from persona_catalog.library.model import Persona

SMALL, LARGE = 200, 2000
HOST_FOLDERS = ".claude .github .opencode"
SYNCED = f"{HOST_FOLDERS} persona-catalog.lock"
Row = Sequence[str]


def versus(work: str, ours: Result, peer_name: str, peer: Result) -> Row:
    memory = f"{ours.mebibytes:.0f} / {peer.mebibytes:.0f}"
    return work, f"{ours.seconds:.2f}", peer_name, f"{peer.seconds:.2f}", f"{peer.seconds / ours.seconds:.2f}", memory


def builds(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    for count in (SMALL, LARGE):
        some, folder = personas[:count], work / str(count)
        hugo = inputs.hugo(folder / "hugo", some)
        one, every, zensical, material, hugo_alone, pagefind = in_turn(
            runs,
            command(inputs.catalog(folder / "one", some, "[pi-tintinweb]"), OURS, "build", fresh="site"),
            command(inputs.catalog(folder / "all", some), OURS, "build", fresh="site"),
            command(
                inputs.material(folder / "zensical", some, True), peers.ZENSICAL_COMMAND, "build", fresh="site .cache"
            ),
            command(inputs.material(folder / "material", some, count > SMALL), peers.MKDOCS, "build", fresh="site"),
            command(hugo, peers.HUGO, fresh="public"),
            command(hugo, get_executable(), "--site", "public"),
        )
        both = Result(hugo_alone.seconds + pagefind.seconds, max(hugo_alone.mebibytes, pagefind.mebibytes))
        yield versus(f"Cold build, {count:,}", one, "Zensical, pruned", zensical)
        yield versus(f"Cold build, {count:,}", one, "Material" + ", pruned" * (count > SMALL), material)
        yield versus(f"Cold build, {count:,}", one, "Hugo and Pagefind", both)
        yield versus(f"Cold build, {count:,}, all hosts", every, "Ours, one host", one)


def exports(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    for count in (30, 1000):
        ours = inputs.catalog(work / f"ours-{count}", personas[:count])
        theirs = inputs.rulesync(work / f"theirs-{count}", personas[:count])
        generate = (peers.RULESYNC_COMMAND, "generate", "--targets", "claudecode", "--features", "subagents")
        mine, peer = in_turn(
            runs * 3,
            command(ours, OURS, "export", "--catalog", "personas", "--host", "claude-code", fresh=".claude"),
            command(theirs, *generate, fresh=".claude"),
        )
        written = [len(list((side / ".claude/agents").glob("*.md"))) for side in (ours, theirs)]
        if written != [count, count]:
            raise SystemExit(f"expected {count} files from each side, and found {written}")
        yield versus(f"Export, {count:,}", mine, "rulesync", peer)


def syncs(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    for count in (40, 500):
        ours = inputs.project(work / f"ours-{count}", personas[:count])
        theirs = inputs.apm_project(work / f"theirs-{count}", personas[:count])
        mine, peer, check, audit = in_turn(
            runs * 3,
            command(ours, OURS, "sync", fresh=SYNCED),
            command(theirs, peers.APM_COMMAND, "install", fresh=f"{HOST_FOLDERS} apm.lock.yaml apm_modules"),
            command(ours, OURS, "sync", "--check"),
            command(theirs, peers.APM_COMMAND, "audit", "--ci"),
        )
        written = [len(list(side.glob(".*/agents/*.md"))) for side in (ours, theirs)]
        if written != [3 * count] * 2:
            raise SystemExit(f"expected {3 * count} files from each side, and found {written}")
        yield versus(f"`sync` into three hosts, {count}", mine, "`apm install`", peer)
        yield versus(f"`sync --check`, {count}", check, "`apm audit --ci`", audit)


def plugins(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    chosen = inputs.marketplace(work / "market", personas, 90)[::4][:20]
    ours, theirs = inputs.plugin_projects(work, chosen)
    mine, peer = in_turn(
        runs * 3,
        command(ours, OURS, "sync", fresh=SYNCED),
        command(theirs, peers.APM_COMMAND, "install", fresh=f"{HOST_FOLDERS} .agents apm.lock.yaml apm_modules"),
    )
    written = [len(list(side.glob(".claude/agents/*.md"))) for side in (ours, theirs)]
    if written != [2 * len(chosen)] * 2:
        raise SystemExit(f"expected {2 * len(chosen)} agents from each side, and found {written}")
    yield versus("`sync` of 20 plugins of 90, read in place, into three hosts", mine, "`apm install`", peer)


def edits(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    folder, persona = inputs.catalog(work / "ours", personas), personas[0]
    source = folder / f"personas/{persona.category}/{persona.name}.md"
    page, front, hugo = in_turn(
        runs,
        served_edit(folder, source, f"personas/{persona.name}/"),
        served_edit(folder, source, ""),
        command(inputs.hugo(work / "hugo", personas), peers.HUGO, fresh="public"),
    )
    yield versus(f"`serve` shows an edit on its page, {LARGE:,}, all hosts", page, "Hugo's build", hugo)
    yield versus("The same, on the front page", front, "Hugo's build", hugo)


def every_command(folder: Path, personas: list[Persona]) -> dict[str, Timed]:
    inputs.claude_agents(inputs.catalog(folder, personas), personas)
    edited = [replace(each, tools=Grant.of(["read"]), body=each.body + "\n\nOlder.") for each in personas[::10]]
    inputs.catalog(inputs.catalog(folder / "base", personas), edited)
    inputs.marketplace(folder / "market", personas, len(personas) // 7)
    project = inputs.project(folder / "synced", personas)
    source = ("--catalog", "personas")
    export = (OURS, "export", *source, "--host", "pi-tintinweb")
    return {
        "--help": command(folder, OURS, "--help"),
        "list": command(folder, OURS, "list", *source),
        "show": command(folder, OURS, "show", personas[0].name, *source, "--host", "pi-tintinweb"),
        "check": command(folder, OURS, "check"),
        "diff": command(folder, OURS, "diff", "base/personas"),
        "import": command(folder, OURS, "import", "agents", "--catalog", "imported", fresh="imported"),
        "list, in place": command(folder, OURS, "list", "--catalog", "market"),
        "export, in place": command(folder, OURS, "export", "--catalog", "market", "--host", "gemini", fresh=".gemini"),
        "preview": command(folder, OURS, "preview", *source, "--host", "pi-tintinweb", fresh=".pi"),
        "export": command(folder, *export, fresh=".pi"),
        "refresh": command(folder, OURS, "refresh", *source, before=export),
        "cleanup": command(folder, OURS, "cleanup", *source, before=export),
        "sync": command(project, OURS, "sync", fresh=SYNCED),
        "sync --check": command(project, OURS, "sync", "--check"),
        "status": command(project, OURS, "status"),
        "package": command(folder, OURS, "package", "plugins", "--host", "claude-code", *source, fresh="plugins"),
        "build": command(folder, OURS, "build", fresh="site"),
    }


def scaling(work: Path, personas: list[Persona], runs: int) -> Iterator[Row]:
    small, large = (every_command(work / str(count), personas[:count]) for count in (SMALL, LARGE))
    for name in small:
        few, many = in_turn(runs, small[name], large[name])
        times = (few.seconds, many.seconds, many.seconds / few.seconds)
        yield f"`{name}`", *(f"{value:.2f}" for value in times), f"{many.mebibytes:.0f}"


PARTS = {"build": builds, "export": exports, "sync": syncs, "plugins": plugins, "serve": edits, "scaling": scaling}
VERSUS = ("Work", "Ours, s", "Peer", "Peer, s", "Times faster", "Peak MiB, ours / peer")
SCALING = ("Command", f"{SMALL:,}, s", f"{LARGE:,}, s", "Ratio", "Peak MiB")


@click.command()
@click.option("--catalog", type=click.Path(path_type=Path), help="Take the prompts from this catalog folder.")
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, help="Run these parts alone.")
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(catalog: Path | None, only: tuple[str, ...], runs: int, seed: int) -> None:
    """Time persona-catalog beside its peers."""
    peers.install()
    personas = prompts.sampled(LARGE, seed, catalog) if catalog else prompts.generated(LARGE, seed)
    size = sum(len(persona.body) for persona in personas) / len(personas)
    print(f"Medians of {runs} runs on {os.cpu_count()} cores; prompts average {size:,.0f} characters.")
    shown = None
    for name in only or PARTS:
        if (head := SCALING if name == "scaling" else VERSUS) != shown:
            print(f"\n| {' | '.join(head)} |\n{'|---' * len(head)}|")
            shown = head
        with tempfile.TemporaryDirectory(prefix="bench-") as work:
            for row in PARTS[name](Path(work), personas, runs):
                print(f"| {' | '.join(row)} |", flush=True)


main()
