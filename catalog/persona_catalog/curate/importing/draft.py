"""An agent file as a persona file, with a drafted decision and a note of what was left behind."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from persona_catalog.curate.evidence import signs
from persona_catalog.curate.importing.agent_file import PROMPT_KEYS, AgentFile, plain_key
from persona_catalog.curate.importing.grant import Grant, is_grant_key, read_grant
from persona_catalog.curate.importing.tool_names import mcp_server
from persona_catalog.library.fields import slugify, split_words
from persona_catalog.library.folder import is_catalog_file

DRAFTED = "Drafted by import, not yet reviewed."
_MAX_LISTED = 50
_CARRIED = ("name", "description", "model", *PROMPT_KEYS)
_MODEL = re.compile(r"(?!.*//)[\w.:/@ ()\[\]+,-]{1,120}")
_BROWSER = re.compile("(?<!simple)browser|playwright|puppeteer|chrome|computer-use", re.IGNORECASE)


@dataclass(frozen=True)
class Draft:
    """`fingerprint` stands for all that was read, so that the same agent is known again after its persona is edited."""

    name: str
    keys: dict[str, Any]
    body: str
    fingerprint: str
    notes: tuple[str, ...]

    def text(self) -> str:
        head = yaml.dump(self.keys, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=2**30)
        return f"---\n{head}---\n{self.body}\n"


def to_slug(text: str) -> str:
    """A name that keeps accented letters, and tells C++ from C#."""
    text = text.replace("++", "pp").replace("#", "sharp")
    return slugify(unicodedata.normalize("NFKD", text[:500]).encode("ascii", "ignore").decode())


def draft_persona(agent: AgentFile, path: str) -> Draft:
    """`path` is relative, and is published with the persona, as is everything else in the draft."""
    stem = re.sub(r"(?i)\.(agent|chatmode)$", "", agent.path.stem)
    name = to_slug(agent.text("name")) or to_slug(stem) or "agent"
    name += "" if is_catalog_file(f"{name}.md") else "-agent"
    given = " ".join(agent.text("description").split())
    description = given or " ".join(agent.body[:400].lstrip("# \n").partition("\n")[0].split()[:30]) or name
    grant = read_grant(agent)
    dropped = _dropped(agent, grant)
    needs = dict(_needs(agent, grant))
    off = _switched_off(agent)
    read = json.dumps([name, description, grant.tools, dropped, off, agent.body])
    fingerprint = hashlib.sha256(read.encode()).hexdigest()[:16]
    keys = {
        "description": description,
        "tools": ", ".join(grant.tools) or "none",
        "status": "excluded" if needs or off else "included",
        "requires": ", ".join(list(needs)[:_MAX_LISTED]),
        "rationale": _rationale(needs, off),
        "source": {"path": path, **dropped, "fingerprint": fingerprint},
    }
    notes = [
        *(() if grant.listed else [f"it lists no tools, so it has all that it does not deny: {keys['tools']}"]),
        *(() if given else ["it has no description, so the prompt's first line stands in"]),
        *(
            f"dropped {key.removeprefix('dropped_')}: {value if isinstance(value, str) else ', '.join(value)}"
            for key, value in dropped.items()
        ),
        *([f"excluded, as it requires {keys['requires']}"] if needs else [f"excluded by `{off}`"] if off else []),
    ]
    keys = {key: value for key, value in keys.items() if value}
    return Draft(name, keys, agent.body, fingerprint, tuple(notes))


def _dropped(agent: AgentFile, grant: Grant) -> dict[str, Any]:
    """The model, tool names and other keys' names. Never those keys' values, which may hold tokens."""
    model = ", ".join(_texts(agent.values("model")))
    keys = {key[:60] for key, _ in agent.entries if plain_key(key) not in _CARRIED and not is_grant_key(key)}
    if any(agent.values("model")) and not _MODEL.fullmatch(model):
        model, keys = "", {*keys, "model"}
    dropped = {
        "model": "" if model.lower() == "inherit" else model,
        "dropped_tools": sorted({*grant.foreign, *grant.narrowed})[:_MAX_LISTED],
        "dropped_keys": sorted(keys)[:_MAX_LISTED],
    }
    return {key: value for key, value in dropped.items() if value}


def _texts(values: list[Any]) -> list[str]:
    """The words of text values and of lists. Of a mapping, only the keys are safe to repeat."""
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    texts = [text for item in items for text in (item if isinstance(item, dict) else [item])]
    words: list[str] = split_words([text for text in texts if type(text) is str])
    return words


def _needs(agent: AgentFile, grant: Grant) -> Iterator[tuple[str, str]]:
    """Each requirement with its evidence. The prompt's own line comes last, so that it is the one kept."""
    for tool in grant.foreign:
        if server := mcp_server(tool):
            yield f"mcp:{server}", f'its tools list "{tool}"'
        elif _BROWSER.search(tool):
            yield "browser", f'its tools list "{tool}"'
    for kind, key in (("mcp", "mcpservers"), ("skill", "skills")):
        for name in _texts(agent.values(key)):
            if re.fullmatch(r"[\w.:-]{1,60}", name) and name.lower() not in ("true", "false", "none", "all"):
                yield f"{kind}:{name.lower()}", f'its frontmatter lists the {kind.replace("mcp", "server")} "{name}"'
    for sign in signs(agent.body):
        if sign.kind not in ("read-only", "commands"):
            place = f"line {agent.body_line + sign.line} of the original" if agent.body_line else "the prompt"
            yield "orchestrator" if sign.kind.startswith("agent:") else sign.kind, f'{place} says "{sign.quote}"'


def _switched_off(agent: AgentFile) -> str:
    lines = ("disable: true", "disabled: true", "enabled: false", "status: excluded")
    present = {f"{key}: {value}".lower() for key, value in agent.entries if isinstance(value, str | bool)}
    return next((line for line in lines if line in present), "")


def _rationale(needs: dict[str, str], off: str) -> str:
    reasons = [f"It requires {need}: {evidence}." for need, evidence in list(needs.items())[:5]]
    reasons += [f'Its author switched it off: "{off}".'] if off else []
    alone = "No line of it calls for an orchestrator, another agent, a browser, an MCP server or a skill."
    return " ".join([DRAFTED, *(reasons or [alone])])
