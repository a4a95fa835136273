"""A repository with no catalog.yml, as a marketplace of two plugins."""

import json

from tests.support import write_files

NOTICE = "Copyright (c) 2024 Ada <b>Byron</b>"
LISTING = {
    "name": "shop",
    "owner": {"name": "Ada Byron"},
    "plugins": [
        {"name": "vcs", "source": "./plugins/vcs", "license": "MIT"},
        {"name": "web", "source": "./plugins/web", "license": "Apache-2.0", "author": {"name": "Grace <i>"}},
    ],
}


def agent_text(name, body="Report what you find.", tools="Read, Grep"):
    return f"---\nname: {name}\ndescription: Looks.\ntools: {tools}\n---\n{body}\n"


def write_marketplace(folder):
    files = {
        ".claude-plugin/marketplace.json": json.dumps(LISTING),
        "LICENSE": f"MIT License\n\n{NOTICE}\n",
        "plugins/vcs/agents/historian.md": agent_text("historian", "Run ${CLAUDE_PLUGIN_ROOT}/scripts/log.sh first."),
        "plugins/vcs/agents/broken.md": "---\nname: broken\ndescription: Has no prompt.\ntools: Read\n---\n",
        "plugins/vcs/commands/git/push.md": "---\ndescription: Pushes.\n---\nPush $ARGUMENTS.\n",
        "plugins/vcs/hooks/hooks.json": '{"hooks": {}}',
        "plugins/vcs/scripts/log.sh": "git log\n",
        "plugins/web/LICENSE": "Apache License\n",
        "plugins/web/agents/stylist.md": agent_text("stylist"),
        "plugins/web/skills/colours/SKILL.md": "---\nname: colours\ndescription: Picks colours.\n---\nUse blue.\n",
        "plugins/web/skills/colours/data/palette.csv": "blue\n",
    }
    return write_files(folder, files)
