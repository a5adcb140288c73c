"""A session fails its test if the hook swallows an error, so each prompt here also shows none."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hindmark.search import skills
from hindmark.store import index as indexes
from hindmark.store.index import Index
from tests.support.recall import found, offered, skills_in, user_skills, write_skill

ASKED = "How did we fix the token refresh?"
HELM = "Write a Helm chart for Kubernetes"


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["at frame.call(x) ", "a", "漢字", '"', "do it "])
def test_a_pasted_megabyte_does_not_hide_the_question_after_it(shop, unit):
    pasted = unit * (1_000_000 // len(unit))
    assert offered(shop.session().prompt(f"{pasted}\n\n{ASKED}")) == ["token"]


def test_a_pasted_log_does_not_hide_the_question_before_it(shop):
    log = "\n".join(f"2026-01-01 10:00:{n % 60:02} worker{n} lost shard{n}" for n in range(30_000))
    assert offered(shop.session().prompt(f"{ASKED}\n{log}")) == ["token"]


@pytest.mark.slow
def test_five_thousand_skills_are_routed(repo):
    user_skills().mkdir(parents=True)
    for number in range(5_000):
        (user_skills() / f"s{number}.yaml").write_text(f"description: Write report {number}")
    write_skill(user_skills(), "zz-helm", "Write Helm charts for Kubernetes")

    assert repo.session().prompt(HELM) == ""  # the hook itself reads none of them
    repo.run("index")
    assert skills_in(repo.session().prompt(HELM)) == ["zz-helm"]


def test_skills_beyond_the_limit_are_counted(repo, monkeypatch):
    monkeypatch.setattr(skills, "MAX_SKILLS", 2)
    for name in "abc":
        write_skill(user_skills(), name, "Helps")
    listing = repo.json("skills")
    assert len(listing["items"]) == 2
    assert listing["broken"] == [
        {"path": str(user_skills()), "problem": "only the first 2 skills are read"}
    ]


def test_hostile_skill_files_harm_nothing_else(repo, tmp_path):
    folder = write_skill(user_skills(), "helm", "Write Helm charts for Kubernetes").parents[1]
    laughs = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(30)]
    write_skill(folder, "bomb", "Laughs", "\n".join(["a0: &a0 [ha]", *laughs, "tags: *a30"]))
    write_skill(folder, "deep", "Nested", "tags: " + "[" * 90_000)
    write_skill(folder, "itself", "Recursive", "tags: &me [*me]")
    write_skill(folder, "huge", "word " * 1_000_000)
    write_skill(folder, "blank", "").write_text("---" + "\n " * 45_000)
    write_skill(folder, "code", f"!!python/object/apply:os.mkdir ['{tmp_path}/ran']")
    (folder / "binary.yaml").write_bytes(bytes(range(256)) * 100)
    (folder / "loop").symlink_to("loop")
    (folder / "parent").symlink_to(".")
    os.mkfifo(folder / "pipe.yaml")
    repo.run("index")

    assert skills_in(repo.session().prompt(HELM)) == ["helm"]
    listing = repo.json("skills")
    assert {"bomb", "deep", "itself", "huge"} < {item["name"] for item in listing["items"]}
    broken = {Path(item["path"]).relative_to(folder).parts[0] for item in listing["broken"]}
    assert broken == {"binary.yaml", "blank", "loop", "pipe.yaml"}
    assert len(listing["broken"]) == len(broken) and not (tmp_path / "ran").exists()


def overwritten(path):
    path.write_bytes(b"not a database" * 1_000)


def truncated(path):
    path.write_bytes(path.read_bytes()[:10_000])


def with_pages_zeroed(path):
    path.write_bytes(path.read_bytes()[:8_192].ljust(path.stat().st_size, b"\0"))


def running(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return pytest.param(damage, id=statement)


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        *(overwritten, truncated, with_pages_zeroed, Path.unlink),
        running("DROP TABLE passages"),
        running("PRAGMA user_version = 99"),
        running("UPDATE documents SET details = '{'"),
    ],
)
def test_a_corrupt_index_costs_a_prompt_its_recall_and_is_made_again(shop, damage):
    damage(Path(indexes.path()))
    hint = shop.session().prompt(f"I'm begging you. {ASKED}")
    assert "Prompt check" in hint and offered(hint) == []
    shop.run("index")
    assert offered(shop.session().prompt(ASKED)) == ["token"]

    damage(Path(indexes.path()))
    assert found(shop, "mutex") == ["token"]


def test_a_prompt_reads_an_index_that_is_being_written(shop):
    shop.remember("The token refresh needs a mutex")  # which the hook would like to index
    with indexes.Index() as index, index.transaction():
        index.run("DELETE FROM passages")
        assert offered(shop.session().prompt(ASKED)) == ["token"]


def test_a_prompt_does_without_an_index_that_is_locked(shop):
    with closing(sqlite3.connect(indexes.path(), isolation_level=None)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
        assert shop.session().prompt(ASKED) == ""
    assert offered(shop.session().prompt(ASKED)) == ["token"]


@pytest.mark.parametrize("version", [1, 2])
def test_an_index_of_another_stemmers_terms_is_made_again(repo, version):
    repo.remember("Retry the webhooks")
    repo.run("index")
    with Index() as index:
        index.run("UPDATE frequencies SET term = term || 'x'")
        index.run("DELETE FROM cursors WHERE name = 'terms'")
        index.run("ALTER TABLE documents DROP COLUMN meanings")
        index.run(f"PRAGMA user_version = {version}")
    assert [hit["text"] for hit in repo.json("search", "retries")["items"]] == [
        "Retry the webhooks"
    ]
