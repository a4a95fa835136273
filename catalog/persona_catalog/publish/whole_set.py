"""Whether a site offers its whole catalog as one download."""

from persona_catalog.library.model import Catalog

# Packages about double this, and GitHub Pages takes a site of 1 GB at most.
MAX_COPIED_BYTES = 256 * 1024 * 1024


def skill_bytes(catalog: Catalog) -> int:
    """The size of all the files of a catalog's skills."""
    return sum(len(content) for skill in catalog.skills.values() for content in skill.files.values())


def offers_whole_set(catalog: Catalog) -> bool:
    """Whether the skills are small enough to be copied into a zip of everything for each host and profile."""
    copies = len(catalog.hosts)
    for profile in catalog.profiles.values():
        copies += sum(host in (profile.hosts or catalog.hosts) for host in catalog.hosts)
    return skill_bytes(catalog) * copies <= MAX_COPIED_BYTES
