import pytest

from persona_catalog import hosts
from persona_catalog.problems import ProblemError
from tests.support import load_catalog, persona_text, write_catalog, write_files

HOSTS = {"one": hosts.HOSTS["claude-code"], "two": hosts.HOSTS["gemini"]}
PERSONAS = {
    "research/scout": persona_text(),
    "research/asker": persona_text(tools="ask_user"),
    "review/slack": persona_text(status="excluded", requires="mcp:slack"),
}


def problems(folder):
    with pytest.raises(ProblemError) as caught:
        load_catalog(folder, HOSTS)
    return [str(problem).removeprefix(f"{folder}/") for problem in caught.value.problems]


def test_personas_come_in_the_order_of_their_categories(tmp_path):
    write_catalog(tmp_path, PERSONAS, "categories:\n  review: Read.\n  unused:\n")
    write_files(tmp_path, {"README.md": "x", "review/readme.md": "x", ".git/a/b.md": "x", "review/notes.txt": "x"})
    catalog = load_catalog(tmp_path, HOSTS)
    assert list(catalog.personas) == ["slack", "asker", "scout"]
    assert catalog.categories == {"review": "Read.", "research": ""}
    assert catalog.hosts == tuple(HOSTS)
    assert len(catalog.files) == 4


def test_letter_case_in_file_names_does_not_matter(tmp_path):
    write_files(write_catalog(tmp_path, {}), {"Review/Scout.MD": persona_text()})
    assert load_catalog(tmp_path, HOSTS).personas["scout"].category == "review"


def test_nor_does_it_in_the_names_of_catalog_yml(tmp_path):
    catalog = load_catalog(write_catalog(tmp_path, extra="Packs:\n  Starter: {personas: Scout}", prefix="Team"), HOSTS)
    assert (catalog.prefix, catalog.packs["starter"].personas) == ("team", ("scout",))


def test_every_problem_is_reported_in_one_run(tmp_path):
    personas = {
        "a/scout": persona_text(tools="raed", rationale=None),
        "b/scout": persona_text(),
        "b/My Agent": persona_text(),
        "b/deep/er": persona_text(),
        "loose": persona_text(),
    }
    found = problems(write_catalog(tmp_path, personas, "hosts: [onr]\npacks:\n  p: {personas: [scot]}\n"))
    assert [problem.split("\n")[0] for problem in found] == [
        "a/scout.md:1: `rationale` is missing",
        "a/scout.md:3: unknown tool `raed`",
        "b/My Agent.md:1: `my agent` is not a valid name",
        "b/deep/er.md:1: the file is not directly inside a category folder",
        "b/scout.md:1: duplicate name `scout`: it is also in a/",
        "catalog.yml:3: unknown host `onr`",
        "catalog.yml:5: unknown persona `scot`",
        "loose.md:1: the file is not directly inside a category folder",
    ]


def test_a_bad_key_in_catalog_yml_does_not_hide_its_other_problems(tmp_path):
    extra = "titel: x\npacks:\n  p: {personas: [scot]}\n  q: {persona: [scout]}\n"
    found = "\n".join(problems(write_catalog(tmp_path, PERSONAS, extra)))
    assert all(words in found for words in ("unknown key `titel`", "unknown persona `scot`", "unknown key `persona`"))


def test_nor_does_it_turn_letter_case_into_a_problem(tmp_path):
    extra = (
        "titel: x\nWorkflows:\n  W: {steps: [{persona: scout, task: t}]}\npacks:\n  p: {personas: scout, workflows: w}"
    )
    (problem,) = problems(write_catalog(tmp_path, PERSONAS, extra))
    assert "unknown key `titel`" in problem


STEPS = "workflows:\n  w:\n    steps:\n      - "


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ("packs:\n  all: {personas: [scout]}", "4: `all` is reserved"),
        ("packs:\n  p: {personas: [slack]}", "4: `slack` is excluded"),
        ("packs:\n  p: {personas: []}", "4: the pack is empty"),
        ("packs:\n  ../p: {personas: [scout]}", "4: `../p` is not a valid name"),
        ("packs:\n  p: {personas: scout, workflows: w}", "4: unknown workflow `w`"),
        (STEPS + "{persona: scout, task: t}\npacks:\n  p: {personas: asker, workflows: w}", "8: workflow `w` calls"),
        (STEPS + "{persona: scot, task: t}", "6: unknown persona `scot`\n  Did you mean `scout`?"),
        (STEPS + "{persona: scout, task: '{inptu}'}", "6: unknown placeholder `{inptu}`"),
        (STEPS + "{persona: scout, task: '{previous}'}", "6: unknown placeholder `{previous}`"),
        (STEPS + "{persona: scout}", "6: the step is not one call"),
        (STEPS + "parallel: [{persona: asker, task: t}]", "6: `asker` asks the user questions"),
        ("profiles:\n  p:\n    agents:\n      scot: {model: m}", "6: unknown persona `scot`"),
        ("profiles:\n  p:\n    agents: {scout: {model: m}, research/scout: {model: m}}", "5: `research/scout` and"),
        ("profiles:\n  p: {hosts: [three]}", "4: unknown host `three`"),
        ("title: Again", "3: `title` is given twice"),
    ],
)
def test_catalog_yml_names_only_what_exists(tmp_path, extra, expected):
    (problem,) = problems(write_catalog(tmp_path, PERSONAS, extra))
    assert problem.startswith(f"catalog.yml:{expected}")


def test_thinking_off_is_a_level_and_not_false(tmp_path):
    extra = "profiles:\n  p:\n    pi_subagents:\n      agents:\n        scout: {thinking: off, max_turns: 3}\n"
    entry = load_catalog(write_catalog(tmp_path, PERSONAS, extra), HOSTS).profiles["p"].pi_subagents.agents["scout"]
    assert (entry.thinking, entry.max_turns) == ("off", 3)


def test_an_empty_folder_is_refused(tmp_path):
    assert "holds no personas" in problems(tmp_path)[0]
    assert "catalog.yml:1: the file is missing" in problems(tmp_path)[1]


@pytest.mark.parametrize(("link", "target"), [("research/secret.md", "out/x.md"), ("linked", "out")])
def test_a_link_that_leaves_the_folder_is_refused(tmp_path, link, target):
    write_files(tmp_path, {"out/x.md": persona_text()})
    folder = write_catalog(tmp_path / "catalog")
    (folder / link).symlink_to(tmp_path / target)
    (problem,) = problems(folder)
    assert problem.startswith(f"{link}:1: the link leaves the catalog folder")


def test_a_link_within_the_folder_is_followed_but_not_in_circles(tmp_path):
    write_catalog(tmp_path)
    (tmp_path / "research/twin.md").symlink_to("scout.md")
    (tmp_path / "research/loop").symlink_to(".")
    assert list(load_catalog(tmp_path, HOSTS).personas) == ["scout", "twin"]


def test_too_many_personas_are_refused_unread(tmp_path):
    write_catalog(tmp_path)
    for number in range(20_000):
        (tmp_path / f"research/p{number}.md").touch()
    (problem,) = problems(tmp_path)
    assert "limit of 20,000 personas" in problem
