import json
import shutil

import pytest

from hindmark.language import words
from hindmark.store.index import Index
from tests.support.recall import skills_in, user_skills, write_skill

HELM = "Write a Helm chart for Kubernetes"


def names(repo, *prompt):
    return [item["name"] for item in repo.json("skills", *prompt)["items"]]


def write_yaml(name, source):
    user_skills().mkdir(parents=True, exist_ok=True)
    (user_skills() / name).write_text(source)


def test_skills_are_discovered_with_no_registration(repo, home, tmp_path):
    write_skill(user_skills(), "mine", "The user's")
    write_skill(repo.path / ".claude/skills", "ours", "The project's")
    (user_skills() / "linked").symlink_to(write_skill(tmp_path, "linked", "Elsewhere").parent)
    write_yaml("kcp.yaml", "name: kcp\ndescription: |\n  Another tool's\ninstructions: Steps\n")
    installed = {}
    for plugin in ("on", "off"):
        write_skill(tmp_path / plugin / "skills", "deploy", "A plugin's")
        installed[f"{plugin}@market"] = [{"installPath": str(tmp_path / plugin)}]
    (home / ".claude/plugins").mkdir()
    (home / ".claude/plugins/installed_plugins.json").write_text(json.dumps({"plugins": installed}))
    enabled = {"enabledPlugins": {"on@market": True, "off@market": False}}
    (home / ".claude/settings.json").write_text(json.dumps(enabled))

    assert names(repo) == ["kcp", "linked", "mine", "on:deploy", "ours"]


CLEAN = "---\nname: helm\ndescription: Use when writing charts\n---\nSteps\n"
SLOPPY = {
    "colon": CLEAN.replace("when writing", "when: writing").encode(),
    "quote": CLEAN.replace("Use when", '"Use" when').encode(),
    "curly": CLEAN.replace("Use when writing charts", "“Use when writing charts”").encode(),
    "coloured": CLEAN.replace("description", "\x1b[1mdescription\x1b[0m").encode(),
    "folded": CLEAN.replace("Use when ", ">-\n  Use when\n  ").encode(),
    "tabs": CLEAN.replace("Use when ", "\n\tUse when\n\t").encode(),
    "bad-neighbour": CLEAN.replace("---\nSteps", "argument-hint: [a] [b\n---\n").encode(),
    "capitals": CLEAN.replace("name", "Name").replace("desc", "Desc").encode(),
    "unclosed": CLEAN.removesuffix("---\nSteps\n").encode(),
    "blank-first": ("\n\n" + CLEAN).encode(),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "latin-1": (CLEAN + "café").encode("latin-1"),
}


def test_sloppy_front_matter_reads_as_clean(repo):
    for name, data in SLOPPY.items():
        write_skill(user_skills(), name, "").write_bytes(data)
    listing = repo.json("skills")

    assert listing["broken"] == [] and len(listing["items"]) == len(SLOPPY)
    for item in listing["items"]:
        said = item["description"].replace(":", "").replace('"', "")
        assert (item["name"], said) == ("helm", "Use when writing charts"), item["path"]


def test_broken_files_are_named_and_the_rest_still_listed(repo):
    write_skill(user_skills(), "good", "Fine")
    write_skill(user_skills(), "empty", "").write_text("")
    write_yaml("nameless.yaml", "- a\n- list\n")
    (user_skills() / "dangling").symlink_to("nowhere")

    output = repo.attempt("skills")

    assert output.out.split() == ["good", "Fine"]
    assert output.err.splitlines() == [
        "broken: ~/.claude/skills/dangling: it links to nothing",
        "broken: ~/.claude/skills/empty/SKILL.md: it is empty",
        "broken: ~/.claude/skills/nameless.yaml: it has no description",
    ]


@pytest.mark.parametrize(
    ("fields", "prompt"),
    [
        ("name: terraform\ndescription: Helps", "Set up Terraform"),
        ("description: Provision buckets on Hetzner", "Provision some Hetzner buckets"),
        ("description: Helps\ntags: [hetzner, buckets]", "We need Hetzner buckets"),
        ("description: Helps\ntrigger_phrases:\n  - make it so", "Fine, make it so!"),
        ("description: Helps with refunds\ndomain: chargebacks", "Refunds after chargebacks"),
    ],
)
def test_each_field_routes(repo, fields, prompt):
    write_yaml("one.yaml", fields)
    write_skill(user_skills(), "unrelated", "Draw sequence diagrams")
    assert [item["path"] for item in repo.json("skills", prompt)["items"]] == [
        str(user_skills() / "one.yaml")
    ]


def test_the_vocabulary_boosts_its_domain_and_damps_the_others(repo):
    for name, domain in (("aa", "Backend/Payments."), ("bb", "shipping"), ("cc", "general")):
        write_skill(user_skills(), name, "Reconcile ledger exports nightly", f"domain: {domain}")

    def scores():
        items = repo.json("skills", "Reconcile the Adyen ledger exports nightly")["items"]
        return {item["name"]: item["score"] for item in items}

    before = scores()
    repo.run("config", "set", "vocabulary.payments", "adyen, card network")
    after = scores()

    assert sorted(before) == ["aa", "bb", "cc"]
    assert list(after) == ["aa", "cc"]  # the third is too far behind
    factors = {name: after[name] / before[name] for name in after}
    assert factors == pytest.approx({"aa": 1.2, "cc": 1}, abs=0.02)


def test_at_most_three_are_offered_with_their_paths_just_as_the_command_shows(repo):
    for number in range(5):
        write_skill(user_skills(), f"helm-{number}", "Write Helm charts for Kubernetes")
    shown = repo.json("skills", HELM)["items"]

    hint = repo.session().prompt(HELM)

    assert len(shown) == 3 and skills_in(hint) == [item["name"] for item in shown]
    assert all(f"({item['path']})" in hint for item in shown)
    assert "matches chart" in repo.run("skills", HELM).replace("helm, ", "")
    assert repo.attempt("skills", "thanks").err == "No skill would be offered.\n"


@pytest.mark.slow
def test_a_new_changed_or_deleted_skill_is_noticed_at_the_next_prompt(repo, monkeypatch):
    monkeypatch.delenv("HINDMARK_BACKGROUND")

    def routed(prompt):
        hint = repo.session().prompt(prompt)
        repo.wait_for_catch_up()
        return skills_in(hint)

    path = write_skill(user_skills(), "ops", "Write Helm charts for Kubernetes")
    assert [routed(HELM), routed(HELM)] == [[], ["ops"]]
    write_skill(user_skills(), "ops", "Tune Postgres vacuum settings")
    assert [routed(HELM), routed("Tune the Postgres vacuum")] == [[], ["ops"]]
    shutil.rmtree(path.parent)
    assert routed("Tune the Postgres vacuum") == []
    repo.run("index")
    with Index() as index:
        assert index.documents("kind = 'skill'") == []


def test_a_long_prompt_needs_more_than_a_chance_word_or_its_list_numbers(repo):
    write_skill(user_skills(), "ops", "Hetzner buckets, in steps 1, 2, 3 and 4")
    padding = " ".join(sorted(words.COMMONPLACE)[::3])

    assert names(repo, "Count the Hetzner buckets") == ["ops"]
    assert names(repo, f"Count the Hetzner buckets in {padding}") == []
    assert names(repo, "1. yes 2. no 3. later 4. never") == []


def test_a_skill_is_not_offered_where_it_cannot_or_need_not_be_used(repo, other):
    write_skill(other.path / ".claude/skills", "theirs", HELM)
    write_skill(user_skills(), "manual", HELM, "disable-model-invocation: true")
    write_skill(user_skills(), "compose", "Docker files. Do not use for Helm charts on Kubernetes.")

    assert names(other, HELM) == ["theirs"]
    assert names(repo, HELM) == names(other, f"/deploy {HELM}") == []
