"""Regenerate the model table from Pi's own list: `python scripts/update_models.py [VERSION]`. Needs npm."""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

PACKAGE = "@earendil-works/pi-ai"
DATA = "package/dist/providers/data/"
TABLE = Path(__file__).parent.parent / "catalog/persona_catalog/config/models.json"
LEVELS = ("minimal", "low", "medium", "high", "xhigh", "max")


def download(version: str) -> dict[str, Any]:
    """The package's JSON files, by path."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", f"{PACKAGE}@{version}"], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            members = (member for member in archive if member.name.endswith(".json"))
            return {member.name: json.load(file) for member in members if (file := archive.extractfile(member))}


def top_thinking(model: dict[str, Any]) -> str | None:
    """Pi offers levels up to `high` unless they map to null, and the two above only if they are mapped."""
    mapped = {level: level for level in LEVELS[:4]} | model.get("thinkingLevelMap", {})
    return next((level for level in reversed(LEVELS) if mapped.get(level)), None) if model["reasoning"] else None


def main(version: str = "latest") -> None:
    files = download(version)
    manifest = files.pop(f"{DATA}.manifest.json")
    rows = {
        f"{model['provider']}/{model['id']}": [
            model["contextWindow"],
            model["cost"]["input"],
            model["cost"]["output"],
            top_thinking(model),
        ]
        for path, apis in files.items()
        if path.startswith(DATA)
        for models in apis.values()
        for model in models.values()
        if model["type"] == "chat"
    }
    source = f"{PACKAGE} {files['package/package.json']['version']} (MIT)"
    head = json.dumps({"source": source, "date": manifest["generatedAt"][:10]})[:-1]
    body = ",\n".join(f"{json.dumps(name)}: {json.dumps(rows[name])}" for name in sorted(rows))
    TABLE.write_text(f'{head}, "models": {{\n{body}\n}}}}\n', encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
