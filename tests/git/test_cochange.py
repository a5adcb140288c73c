from hindmark.git import cochange


def test_commits_name_their_files_as_they_are_now(repo):
    repo.commit("Both", {"a.py": "one\ntwo\n", "M é\n.md": "doc\n"})
    repo.commit("Nothing")
    repo.git("mv", "a.py", "b.py")
    repo.commit("Move")
    repo.git("mv", "b.py", "c.py")
    repo.commit("Move amid a sweep", {f"{n}.txt": f"{n}" for n in range(cochange.SWEEPING)})
    repo.commit("Reuse the name", {"a.py": "other\n"})
    assert cochange.recent(str(repo.path)) == [{"a.py"}, {"c.py"}, {"c.py", "M é\n.md"}]


def test_history_is_read_only_so_far(repo, monkeypatch):
    monkeypatch.setattr(cochange, "MAX_COMMITS", 2)
    for name in "abc":
        repo.commit("Add", {name: name})
    assert cochange.recent(str(repo.path)) == [{"c"}, {"b"}]
