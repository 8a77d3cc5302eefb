"""Entries that are no longer true rank above their look-alikes, with the evidence."""

from typing import NamedTuple

import pytest

from memtui import Memory, Suspect
from memtui.audit.item import NOTABLE
from tests.repos import Repo, find


class Case(NamedTuple):
    stale: str
    # What a later commit adds to the same note.
    news: str
    look_alike: str


CASES = {
    "en": [
        Case(
            "Orders are stored in Firebase",
            "Migrated from Firebase to Postgres",
            "The first prototype ran on Firebase",
        ),
        Case(
            "NOT pushed yet; needs an OK",
            "DEPLOYED (24 Jul): pushed and live",
            "Pending: rotate the test password",
        ),
        Case(
            "`FLAT_LIMIT=0.006` needs calibrating",
            "`FLAT_LIMIT` 0.006→0.009",
            "`SLOPE_LIMIT=0.2` suits the hills",
        ),
        Case(
            "Always merge a green pull request without asking",
            "Never merge a pull request until it is approved",
            "Always rebase one that has conflicts",
        ),
        Case(
            "The calendar tool is broken, so do not call it",
            "",
            "The calendar tool takes ISO dates",
        ),
    ],
    "zh": [
        Case("订单存储在 Firebase", "已从 Firebase 迁移到 Postgres", "最初的原型跑在 Firebase 上"),
        Case("尚未推送，需要确认", "已部署（7月24日）：已推送并上线", "待办：轮换测试密码"),
        Case(
            "`FLAT_LIMIT=0.006` 需要校准", "`FLAT_LIMIT` 0.006→0.009", "`SLOPE_LIMIT=0.2` 适合山地"
        ),
        Case(
            "绿色的合并请求总是直接合并，无需询问", "合并请求获批之前绝不合并", "有冲突时总是先变基"
        ),
        Case("日历工具坏了，不要调用", "", "日历工具使用 ISO 日期"),
    ],
    "pt": [
        Case(
            "Os pedidos ficam no Firebase",
            "Migramos do Firebase para o Postgres",
            "Originalmente o protótipo usava Firebase",
        ),
        Case(
            "[ ] Renovar o certificado do domínio",
            "✅ Certificado do domínio renovado",
            "[ ] Trocar a senha de teste",
        ),
    ],
}
EVERY = [(language, case) for language, cases in CASES.items() for case in cases]


def listed(*texts):
    return "".join(f"- {text}\n" for text in texts if text)


def ranked(memory):
    return {suspect.entry.text: suspect for suspect in memory.suspects(None)}


@pytest.fixture(scope="module")
def memories(tmp_path_factory):
    """Per language, each case in a note of its own: two months old, then its news."""
    opened = {}
    for language, cases in CASES.items():
        repo = Repo.create(tmp_path_factory.mktemp(language))
        old = {f"{'abcde'[n]}.md": listed(c.stale, c.look_alike) for n, c in enumerate(cases)}
        repo.commit(old, when="2026-08-01")
        news = zip(old.items(), cases, strict=True)
        repo.commit({path: text + listed(c.news) for (path, text), c in news}, when="2026-08-20")
        opened[language] = repo.open().pinned()
    return opened


@pytest.mark.parametrize(("language", "case"), EVERY, ids=[case.stale for _, case in EVERY])
def test_what_was_overtaken_ranks_above_its_look_alike(memories, language, case):
    memory = memories[language]
    stale, alike = (ranked(memory)[text] for text in (case.stale, case.look_alike))
    assert stale.score >= NOTABLE
    assert stale.score > alike.score
    assert alike.evidence == ()
    assert all("left open" in reason for reason in alike.reasons)
    if case.news:
        assert stale.evidence[0].text == case.news
        assert memory.evidence(stale.entry)[0].text == case.news
        assert memory.evidence(find(memory, case.news))[0].text == case.stale


@pytest.mark.parametrize(("language", "case"), [row for row in EVERY if row[1].news])
def test_one_commit_may_bring_both_in_either_order(repo, language, case):
    repo.commit({"a.md": listed(case.news, case.look_alike, case.stale)})
    found = ranked(repo.open())
    assert found[case.stale].evidence[0].text == case.news
    assert found[case.look_alike].reasons == ()
    assert "opposite" in found[case.stale].reasons[0] or found[case.news].reasons == ()


SUMMARIES = {
    "en": ("bug: wrong account", "Bookings went to the wrong account", "RESOLVED: it is per user"),
    "zh": ("故障：账户错误", "预订记到了错误的账户", "已解决：现在按用户区分"),
}
COUNTS = {
    "en": ("the page ({} tabs)", "It has {} tabs"),
    "zh": ("页面（{}个标签）", "共有{}个标签页"),
}


@pytest.mark.parametrize("language", SUMMARIES)
def test_a_summary_that_its_note_has_outgrown(repo, language):
    (hook, bug, resolved), (counted, count) = SUMMARIES[language], COUNTS[language]
    lines = [f"[Booking](booking.md) — {hook}", f"[Page](page.md) — {counted.format(6)}"]
    true = [f"[Open](open.md) — {hook}", f"[Menu](menu.md) — {counted.format(4)}"]
    files = {"MEMORY.md": listed(*lines, *true), "booking.md": listed(bug), "open.md": "- Seen\n"}
    files |= {"page.md": listed(count.format(6)), "menu.md": listed(count.format(4))}
    repo.commit(files)
    later = {
        "booking.md": listed(bug, resolved),
        "page.md": listed(count.format(7)),
        "described.md": f"---\ndescription: '{hook}'\n---\nFirst\n\n{resolved}!\n",
        "headed.md": f"## {hook}\n\nOpening\n\n{resolved}.\n",
    }
    repo.commit(later, when="2026-10-06")
    memory = repo.open()
    found = ranked(memory)
    assert [found[line].evidence[0].text for line in lines] == [resolved, count.format(7)]
    assert found["First"].reasons[0].startswith("The note's description says")
    assert found["Opening"].reasons[0].startswith("Its heading says")
    assert [(found[line].reasons, found[line].evidence) for line in true] == [((), ())] * 2
    assert memory.evidence(found[true[0]].entry)[0].place == "open.md:1"


@pytest.mark.parametrize(
    ("reading", "rule"),
    [
        ("Warnings: disk 92% used", "Warn when the disk is 90% full"),
        ("警告：磁盘已用92%", "磁盘用到90%时发出警告"),
    ],
)
def test_a_promoted_reading_is_a_suspect(repo, reading, rule):
    source = "[score=0.8 recalls=0 source=memory/2026-10-01.md:1-1]"
    promoted = f"<!-- openclaw-memory-promotion:k -->\n- {reading} {source}\n"
    files = {"MEMORY.md": f"- {rule}\n\n{promoted}", "memory/2026-10-01.md": listed(reading)}
    repo.commit(files | {"SOUL.md": "Be kind\n"})
    first, second = repo.open().suspects()
    assert (first.entry.text, second.entry.text) == (reading, rule)
    assert "reading of one moment" in first.reasons[0]
    assert second.score < NOTABLE


def test_a_paraphrased_twin_is_a_suspect_and_more_so_where_it_is_always_loaded(repo):
    first = "Invoices are exported to the finance bucket every night by the ledger job"
    second = "Every night the ledger job exports all invoices to the finance bucket"
    repo.commit({"MEMORY.md": listed(first), "a.md": listed(second, "Likes tea", "Uses fish")})
    loaded, other, *rest = repo.open().suspects()
    assert (loaded.entry.text, loaded.evidence[0].text) == (first, second)
    assert loaded.score > other.score >= NOTABLE
    assert [suspect.reasons for suspect in rest] == [(), ()]


@pytest.mark.parametrize("verdict", ["ok", "unsure"])
def test_a_verdict_quiets_a_suspect_until_new_evidence_arrives(repo, monkeypatch, verdict):
    stale, news, _ = CASES["en"][0]
    repo.commit({"a.md": listed(stale, news)})
    memory = repo.open()
    memory.flag(find(memory, stale), verdict)
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-15T18:00:00+00:00")
    repo.commit({"b.md": "- Likes tea\n"}, when="2026-10-13")
    assert stale not in ranked(memory)
    assert stale not in [item.entry.text for item in memory.queue().items]
    # It is weaker than what was already known, and still news.
    later = "Billing, search and mail no longer read orders stored in Firebase or in any queue"
    repo.commit({"2026-10-14.md": listed(later)}, when="2026-10-14")
    assert later in [quote.text for quote in ranked(memory)[stale].evidence]
    assert verdict == "ok" or stale in [item.entry.text for item in memory.queue().items]
    memory.flag(find(memory, stale), "stale")
    assert stale not in ranked(memory)


def test_a_change_in_the_project_is_new_evidence_but_not_one_beside_the_line(repo, monkeypatch):
    code = "RETRY_LIMIT = {}\nother = {}\n"
    repo.commit({"memory/a.md": "- `RETRY_LIMIT=3`\n", "app.py": code.format(4, 0), "Makefile": ""})
    memory = repo.open()
    (suspect,) = memory.suspects()
    assert suspect.reasons == ("app.py sets RETRY_LIMIT to 4, not 3",)
    memory.flag(suspect.entry, "ok")
    monkeypatch.setenv("MEMTUI_NOW", "2026-10-15T18:00:00+00:00")
    repo.commit({"app.py": code.format(4, 1)}, when="2026-10-13")
    assert memory.suspects() == []
    repo.commit({"app.py": code.format(5, 1)}, when="2026-10-14")
    assert memory.suspects()[0].evidence[0].text == "RETRY_LIMIT = 5"


def test_a_long_list_names_each_entry_once_whichever_have_reasons(repo, monkeypatch):
    repo.commit({"a.md": "".join(f"- Host {n} is up\n" for n in range(21))})
    entries = repo.open().entries()
    ranked = [Suspect(e, 50 - n, ("Why",) * (n == 1), ()) for n, e in enumerate(entries)]
    monkeypatch.setattr(Memory, "suspects", lambda *_: ranked)
    listed = repo.memtui("suspects", "--limit", "21").out
    assert [listed.count(entry.id) for entry in entries] == [1] * 21


def test_examples_may_give_a_setting_their_own_values_until_one_is_later(repo):
    form = "```\n# {} worker\nRETRY_LIMIT={}\n```\n\n"

    def reasons():
        return " ".join(reason for s in repo.open().suspects(None) for reason in s.reasons)

    repo.commit({"a.md": "- Use bun\n"}, when="2026-08-01")
    repo.commit({"b.md": form.format("mail", 3) + form.format("export", 5)}, when="2026-08-02")
    assert "gives RETRY_LIMIT" not in reasons()
    repo.commit({"b.md": repo.read("b.md") + form.format("mail", 8)}, when="2026-09-01")
    assert "gives RETRY_LIMIT as 8" in reasons()
