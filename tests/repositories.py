"""Repositories as teams have them, with no catalog.yml."""

import json

from tests.importing.helpers import agent
from tests.skills import skill_text
from tests.support import write_files

LICENSE = "MIT License\n\nCopyright (c) 2026 Ada Example\n"
PLUGINS = [
    {"name": "api", "source": "./plugins/api", "description": "For services.", "license": "MIT"},
    {"name": "web", "source": "./plugins/web"},
    {"name": "far", "source": {"source": "github", "repo": "a/b"}},
]
MARKETPLACE = {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "acme", "owner": {"name": "Ada Example", "email": "ada@example.invalid"}, "plugins": PLUGINS}
    ),
    "LICENSE": LICENSE,
    "plugins/api/agents/reviewer.md": agent("tools: Read\nskills: api:rest-rules", "Check the API.", "reviewer"),
    "plugins/api/agents/scout.md": agent("tools: Read, Grep\ntags: [Search]", name="scout"),
    "plugins/api/commands/audit.md": 'Start subagent_type="api:reviewer" on $ARGUMENTS. Then suggest /api:report.\n',
    "plugins/api/commands/report.md": "---\ndescription: Sums.\nargument-hint: <a>\n---\n\nAsk the `scout` agent.\n",
    "plugins/api/skills/rest-rules/SKILL.md": skill_text("rest-rules", "Use nouns."),
    "plugins/api/hooks/hooks.json": "{}",
    "plugins/web/agents/reviewer.md": agent("tools: Read", "Check the page.", "reviewer"),
    "plugins/web/agents/scout.md": agent("tools: Read, Grep\ntags: [Search]", name="scout"),
    "plugins/web/commands/polish.md": "Follow ${CLAUDE_PLUGIN_ROOT}/guides/tone.md, with the `reviewer` agent.\n",
    "plugins/web/guides/tone.md": "Be plain.",
}
PROJECT = {
    ".claude/agents/helper.md": agent("tools: Read, Grep"),
    ".claude/commands/git/push.md": "Ask the `helper` agent about $ARGUMENTS.\n",
    ".claude/skills/notes/SKILL.md": skill_text("notes", "Take notes."),
    "docs/guide.md": agent(name="not-loaded"),
}


def write_marketplace(folder):
    return write_files(folder, MARKETPLACE)
