"""`lossy-dream` and `overgeneralised`: a dream dropped details, or made an incident a rule."""

from collections.abc import Iterator

from memtui.changes.edits import Reword
from memtui.checks.check import Sighting, quote
from memtui.checks.finding import Fix
from memtui.checks.lost_details import Detail, describe, details, dropped
from memtui.checks.rewrites import Rewrite, dream_rewrites, topic_words
from memtui.checks.scope import Scope
from memtui.checks.sharp_loss import recent_since
from memtui.git.log import Commit
from memtui.history.words import Words
from memtui.language.claim import NOT, claim
from memtui.language.compare import difference, is_reversed, statement
from memtui.language.dates import is_dated_record
from memtui.language.index import WordIndex
from memtui.language.tense import RULE_WORDS, is_incident, is_occasional, rule_word
from memtui.notes.block import Block
from memtui.notes.display import count
from memtui.notes.entry import Entry
from memtui.notes.text import short_hash

# An entry that is dense with details may be trimmed of a few; a plain one needs them all.
_FEW_DETAILS = 6
_A_FAIR_PART = 1 / 3
# How many of the entries most like one are searched for what it shed, or for its grounds.
_MOST_WITNESSES = 20


def find_losses(scope: Scope) -> Iterator[Sighting]:
    yield from _lifted_bans(scope)
    sweeps: dict[Commit, dict[Entry, list[Detail]]] = {}
    run_of = scope.view.history.run_of
    for (entry, commit, before, _), lost in _losses(scope):
        if entry.block.kind == "row" or run_of[commit.hash].by_shape:
            sweeps.setdefault(commit, {})[entry] = lost
        else:
            what = (
                "reworded this" if len(before) == 1 else f"merged {len(before)} entries into this"
            )
            cause = f"entries lost details in one dream ({commit.short})"
            yield Sighting(entry.block.normal, _message(commit, what, lost), (entry,), cause=cause)
    # A dream trims a table in one sweep, and a person accepts or reverts that as a whole. The same
    # goes for a run that is known only by its shape, and may be a tidying that was asked for.
    for commit, trimmed in sweeps.items():
        lost = list(dict.fromkeys(detail for own in trimmed.values() for detail in own))
        noun = "entry" if run_of[commit.hash].by_shape else "row"
        one = f"shortened this {noun}"
        what = one if len(trimmed) == 1 else f"shortened {count(len(trimmed), noun)}"
        reasons = {entry: _message(commit, one, own) for entry, own in trimmed.items()}
        # A diary's row is a digest of its day, and trimming it is routine.
        is_hint = all(map(is_dated_record, trimmed))
        is_hint |= run_of[commit.hash].by_shape and commit.time < recent_since(scope.view.history)
        message = _message(commit, what, lost)
        yield Sighting(commit.hash, message, tuple(trimmed), reasons=reasons, is_hint=is_hint)


def _lifted_bans(scope: Scope) -> Iterator[Sighting]:
    """A status may turn round in a dream. A rule that loses only its "not" is a slip."""
    for entry, commit, before, _ in scope.view.history.derived(dream_rewrites):
        was = before[0].text if len(before) == 1 else ""
        if not rule_word(was) or claim(was).count(NOT) <= claim(entry.text).count(NOT):
            continue
        now = statement(scope.snapshot.document(entry.path), entry)
        if difference(was, entry.text) == "a negation" and not is_reversed(now):
            message = f"A dream ({commit.short}) dropped the negation from {quote(was)}"
            yield Sighting(entry.block.normal, message, (entry,), _going_back(entry, before))


def _going_back(entry: Entry, before: tuple[Block, ...]) -> Fix | None:
    if len(before) != 1 or before[0].kind != entry.block.kind:
        return None
    return Fix(f"Go back to {quote(before[0].text)}", (Reword(entry, before[0].text),))


def _message(commit: Commit, what: str, lost: list[Detail]) -> str:
    return f"A dream ({commit.short}) {what} and dropped {describe(lost)}"


def _losses(scope: Scope) -> Iterator[tuple[Rewrite, list[Detail]]]:
    history = scope.view.history
    rewrites = {r.entry.id: r for r in history.derived(dream_rewrites) if r.before}
    runs = {rewrite.commit: rewrite.beside for rewrite in rewrites.values()}
    beside = {commit: short_hash([e.block.raw for e in own]) for commit, own in runs.items()}
    keys = {
        name: short_hash(entry.block, entry.headings, before, beside[commit], length=32)
        for name, (entry, commit, before, _) in rewrites.items()
    }
    words = history.derived(Words)
    kept = words.kept("lost details", keys, lambda name: _untold(rewrites[name], words.steady))
    return ((rewrites[name], lost) for name, lost in kept.items() if lost)


def _untold(rewrite: Rewrite, index: WordIndex) -> list[Detail]:
    """Cutting a long story down is a dream's job, while a note or a log still tells it."""
    if not ((lost := _lost(rewrite)) and _is_dense(rewrite)):
        return lost
    alike = index.nearest(" ".join(part.text for part in rewrite.before), _MOST_WITNESSES)
    return _weighed(rewrite, _missing(rewrite, lost, [match.entry for match in alike]))


def _lost(rewrite: Rewrite) -> list[Detail]:
    """What the dream left out, less what it put into another entry on the same topic."""
    entry, _, before, beside = rewrite
    lost = dropped(before, [entry.text, *entry.headings], entry.meta)
    if not lost:
        return []
    topic = _topic(rewrite)
    others = [other for other in beside if len(other.block.words & topic) > 1]
    return _weighed(rewrite, _missing(rewrite, lost, others))


def _missing(rewrite: Rewrite, lost: list[Detail], others: list[Entry]) -> list[Detail]:
    gone = dropped(rewrite.before, [other.block.raw for other in others])
    return [detail for detail in lost if detail in gone]


def _weighed(rewrite: Rewrite, lost: list[Detail]) -> list[Detail]:
    """A source always counts. Other details do unless the dream was only keeping up to date."""
    entry, old = rewrite.entry, _old_details(rewrite)
    renewed = {detail.kind for detail in details(entry) if detail not in old} - {"source"}
    lost = [detail for detail in lost if detail.kind not in renewed]
    if "number" in renewed and len(rewrite.before) == 1:
        return _sources(lost)
    return _beyond_trimming(rewrite, lost) if _is_dense(rewrite) else lost


def _beyond_trimming(rewrite: Rewrite, lost: list[Detail]) -> list[Detail]:
    old = _old_details(rewrite)
    return _sources(lost) if len(old.intersection(lost)) < len(old) * _A_FAIR_PART else lost


def _sources(lost: list[Detail]) -> list[Detail]:
    return [detail for detail in lost if detail.kind == "source"]


def _topic(rewrite: Rewrite) -> frozenset[str]:
    return frozenset[str]().union(*map(topic_words, rewrite.before))


def _old_details(rewrite: Rewrite) -> set[Detail]:
    return {d for part in rewrite.before for d in details(part) if d.kind != "source"}


def _is_dense(rewrite: Rewrite) -> bool:
    return len(_old_details(rewrite)) > _FEW_DETAILS


# This many incidents are a pattern, and a rule drawn from them is what a dream is for.
_A_PATTERN = 3
_SAME_TOPIC = 0.75


def find_overgeneralised(scope: Scope) -> Iterator[Sighting]:
    rewrites = scope.view.history.derived(dream_rewrites)
    rules = [rewrite for rewrite in rewrites if rule_word(rewrite.entry.text)]
    # The incident behind a rule that a dream only added is often in a log.
    added = {rule.entry.block.raw: rule.entry.block for rule in rules if not rule.before}
    words = scope.view.history.derived(Words)
    found = words.kept("grounds", dict.fromkeys(added), lambda raw: _on_topic(added[raw], words))
    for entry, commit, before, _ in rules:
        grounds = [block.text for block in before] or found[entry.block.raw]
        incidents = [text for text in grounds if is_incident(text) or is_occasional(text)]
        if 0 < len(incidents) < _A_PATTERN and not any(map(rule_word, grounds)):
            was, what = incidents[0], "one incident" if len(incidents) == 1 else "two incidents"
            message = f"A dream ({commit.short}) turned {what} into a rule: {quote(was)}"
            yield Sighting(entry.block.normal, message, (entry,), _going_back(entry, before))


def _on_topic(rule: Block, words: Words) -> list[str]:
    topic = topic_words(rule) - RULE_WORDS
    needed = max(len(topic) * _SAME_TOPIC, 2)
    near = (match.entry.block for match in words.steady.nearest(rule.text, _MOST_WITNESSES))
    return [b.text for b in near if len(topic & b.words) >= needed and b.raw != rule.raw]
