"""A team's catalog with all three kinds of item."""

from tests.support import persona_text, write_catalog, write_files

PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xfe"
SCRIPT = b"#!/bin/sh\necho styled\n"
REFERENCE = b"# Rules\n\nCount in cents.\n"


def skill_text(name="house-style", body="Follow [the rules](references/rules.md).", **keys):
    """A valid SKILL.md. Values are raw YAML, an underscore in a key is a hyphen, and None leaves a key out."""
    keys = {"name": name, "description": "How we write."} | keys
    head = "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in keys.items() if value is not None)
    return f"---\n{head}---\n{body}\n"


def command_text(body="Have `team-stylist` look at {input}, then report.", **keys):
    keys = {"description": "Ships it.", "brings": "persona:stylist"} | keys
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in keys.items() if value) + f"---\n{body}\n"


SKILL = {
    "SKILL.md": skill_text().encode(),
    "references/rules.md": REFERENCE,
    "scripts/lint.sh": SCRIPT,
    "assets/logo.png": PNG,
}


def write_team(folder, extra="", tools="read, grep"):
    """`stylist` loads the skill `house-style`, and the command `ship` calls it. `scout` needs nothing."""
    personas = {"review/stylist": persona_text(skills="house-style", tools=tools)}
    write_catalog(folder, personas | {"research/scout": persona_text(description="Finds code.")}, extra)
    write_files(folder / "_skills/house-style", SKILL)
    (folder / "_skills/house-style/scripts/lint.sh").chmod(0o755)
    return write_files(folder, {"_commands/ship.md": command_text()})
