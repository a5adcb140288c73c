"""Every key of the journal's `meta` table, declared once. The journal stores no other.

A name that ends in a colon or a space is a family: each key of it adds a worktree, a ref or an id.
"""

from __future__ import annotations

from dataclasses import dataclass

from hindmark.store.tables import BY_OWN_CODE, BY_ROW, CACHE, FROM_EVENTS, NO, Derived, Erased


@dataclass(frozen=True)
class Key:
    name: str
    owner: str
    derived: Derived
    text: Erased | None  # how a purge gets users' words out of it, if it can hold any

    def covers(self, key: str) -> bool:
        return key.startswith(self.name) if self.name.endswith((":", " ")) else key == self.name


KEYS: list[Key] = []


def _key(name: str, owner: str, derived: Derived, text: Erased | None = None) -> str:
    KEYS.append(Key(name, owner, derived, text))
    return name


def is_declared(key: str) -> bool:
    return any(declared.covers(key) for declared in KEYS)


# A random id, by which cursors that are kept elsewhere notice a rebuild.
IDENTITY = _key("identity", "store", NO)
# The logical clock, and its value before the wall time last leapt ahead by over a year.
CLOCK = _key("clock", "store", NO)
BEFORE_LEAP = _key("before leap", "store", NO)
# For each ref, a commit of the ledger whose segments the journal has, and their number.
LEDGER_READ = _key("ledger read ", "store", CACHE)
# Set when a reading of the ledger has met a hole.
LEDGER_DOUBTED = _key("ledger doubted", "store", NO)
# How many purged names have been erased from every store.
ERASED = _key("erased", "store", NO)

# The last event that the derived tables reflect, and how much of the ledger has been read back.
INTERPRETED = _key("interpreted", "memory", FROM_EVENTS)
RESTORED = _key("restored", "memory", CACHE)
# Git's name and address for the user.
AUTHOR = _key("author", "memory", CACHE)
# Whether a hook server served the hook at the end of the last turn.
RAN_WARM = _key("hooks ran warm", "memory", NO)
# For each worktree, its branch's thread and the side thread chosen on it.
SIDE = _key("side:", "memory", NO)

# The state of git's refs at the last look, and a stamp that changes when the clone is copied.
REFS = _key("refs", "branches", CACHE)
HOME = _key("home", "branches", CACHE)
# For each worktree, its branch and how far HEAD's reflog has been read.
HEAD = _key("head:", "branches", NO)
# For each thread of another clone, or with no branch left, how far its work has been searched for.
SOUGHT = _key("sought:", "branches", CACHE)
# A digest of the unlanded threads and of their targets' tips, when those were last compared.
PAST_SOUGHT = _key("past sought", "branches", CACHE)
# The threads that may have landed, until a briefing has said so.
UNCLEAR = _key("unclear", "branches", NO)

# In a plain folder, the last event that has been offered to the repositories under it.
HANDED_ON = _key("handed on", "capture", CACHE)
# Set once the sessions of vanished folders have been searched for this project's commits.
STRAYS_SOUGHT = _key("strays sought", "capture", CACHE)
# The version of the rules that filled `states`.
STATES_INFERRED = _key("states inferred by", "capture", CACHE)

# For each worktree, how far its anchors are checked; and a worktree whose files have moved on.
CHECKED_IN = _key("checked in:", "anchors", CACHE)
CHECK_WANTED = _key("check wanted in", "anchors", NO)
# The version of the code that filled `dead_ends`.
DEAD_ENDS_PREPARED = _key("dead ends prepared by", "dead_ends", CACHE)

# For each worktree: the bank's files as last read, what a briefing needs of them, and the last
# event that was compared with them.
BANK_READING = _key("bank reading:", "bank", CACHE, BY_OWN_CODE)
BANK_SUMMARY = _key("bank summary:", "bank", CACHE, BY_OWN_CODE)
BANK_READ_UP_TO = _key("bank bank read up to:", "bank", CACHE)
# For each worktree: the lines that the knowledge log has seen, what `bank update` last left, and
# the sessions that started before catch-up had read the files.
BANK_LOGGED = _key("bank logged:", "bank", NO, BY_OWN_CODE)
BANK_BASELINE = _key("bank baseline:", "bank", NO, BY_OWN_CODE)
BANK_WAITING = _key("bank waiting:", "bank", NO)
# Each queued write to the lessons file or the knowledge log.
BANK_OWED = _key("bank owed:", "bank", NO)

# For each question and worktree, git's last answer to a briefing.
GIT_ANSWER = _key("git answer ", "briefing", CACHE, BY_ROW)
# The subfolder that a session was launched in, which may have skills of its own.
LAUNCH_FOLDER = _key("launch folder", "hints", NO)
# A digest of the client's memory folder at the last snapshot, or the error that prevented one.
SNAPSHOT_SEEN = _key("snapshot.seen", "snapshots", CACHE)
# The ids of the learned memories that the user has yet to hear of.
LEARNED_UNTOLD = _key("learned untold", "learning", NO)
# Set once the suggestions that older rules of mining made wrongly have been withdrawn.
WITHDRAWN = _key("withdrawn", "capture", CACHE)
# The ids of the memories that say nearly the same.
DUPLICATES = _key("twins", "actions", CACHE)

# All of these are forgotten when the remote changes.
SYNC = "sync: "
SYNC_REMOTE = _key(SYNC + "remote", "sharing", NO)
SYNC_TIP = _key(SYNC + "tip of ", "sharing", CACHE)
SYNC_SNAPSHOTS_TAKEN = _key(SYNC + "snapshots taken", "sharing", CACHE)
# When the last push, pull and automatic attempt were, and why that attempt failed.
SYNC_PUSHED = _key(SYNC + "pushed", "sharing", NO)
SYNC_PULLED = _key(SYNC + "pulled", "sharing", NO)
SYNC_TRIED = _key(SYNC + "tried", "sharing", NO)
SYNC_FAILURE = _key(SYNC + "failure", "sharing", NO, BY_ROW)
# How many bad records no pull has reported yet.
SYNC_SKIPPED = _key(SYNC + "skipped", "sharing", NO)
# How many names were purged when the remote was last found free of them.
SYNC_SWEPT = _key(SYNC + "swept", "sharing", CACHE)
