"""`transient`: the state of one session, saved as if it would last."""

import re
from collections.abc import Iterator

from memtui.audit.checks.check import Sighting, removal
from memtui.audit.checks.prose import own_words, remembered
from memtui.audit.checks.setting import is_dated_record
from memtui.audit.checks.subject import Subject
from memtui.audit.checks.tense import rule_word

_HINT = re.compile(r"now|moment|this|current|still|temporar|pid|tmp|just|wait|[^\x00-\x7f]")
_PASSING = re.compile(
    r"\b(?:right now|just now|for now|at the moment|this (?:morning|afternoon|evening)"
    r"|(?:in|for|during) (?:this|the current) (?:session|conversation|chat)"
    r"|(?:currently|still) (?:running|working on|debugging|investigating|waiting|failing|down"
    r"|deploying|looking into|editing|blocked|broken)"
    r"|temporarily (?:\w+ed|down|off|on|set|using|unavailable|broken)|pid:? \d{2,})\b"
    r"|^(?:still )?waiting (?:for|on) (?!.*\b(?:is|are|takes?)\b)|(?<![\w/])/tmp/\S*\d{3}"
    r"|刚才|刚刚|此刻|暂时|[本这]次会话|当前会话|今天[上中下]午|今天早上"
    r"|(?:目前|现在|当前|^)正在(?!..的)|正在(?:排查|调试|等待)(?!的)|临时(?:改|用|关|开|禁用|切|把)"
)
_SECOND_SENTENCE = re.compile(r"[.;!?]\s+\S|[。；！？]\S")
_CONDITION = re.compile(r"\b(?:if|when|while|unless|whether)\b|如果|每当")


def find(subject: Subject) -> Iterator[Sighting]:
    for entry in subject.notes.entries:
        if not (words := _passing_words(entry.text)) or is_dated_record(entry):
            continue
        # An entry that has been given a lifetime will go when that runs out.
        if not entry.meta.keys() & {"expires", "until", "importance"}:
            message = f"“{words}” marks a passing state, which will mislead once it is over"
            # In a longer entry, the rest may be worth keeping.
            fix = None if _SECOND_SENTENCE.search(entry.text) else removal((entry,))
            yield Sighting(entry.block.normal, message, (entry,), fix)


@remembered
def _passing_words(text: str) -> str | None:
    if not _HINT.search(text.lower()):
        return None
    prose = own_words(text).lower()
    found = _PASSING.search(prose)
    if not found or rule_word(text) or _CONDITION.search(prose, 0, found.start()):
        return None
    return found[0].strip()
