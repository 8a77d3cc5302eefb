import os

import pytest

from memtui.errors import CancelledError, MemtuiError
from memtui.notes.tokens import estimate_tokens
from memtui.recall.ask import MOST_TOKENS, MOST_TURNS
from tests.model_server import CUT_OFF, HANG, OVERFLOW, REFUSAL, ModelServer, completion, failure
from tests.repos import Repo, texts

SHIP = "# Shipping\n- The train leaves on {}\n- staging password: FAKE-for-tests-1\n"
QUESTION = "When does the train leave?"


def look(action, argument=""):
    return {"action": action, "argument": argument, "answer": "", "citations": []}


def say(text, *citations):
    return look("answer") | {"answer": text, "citations": list(citations)}


GOOD = say("On Thursday.", "ship.md:2")


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ask")
    repo = Repo.create(folder / "memory")
    (folder / "outside.md").write_text("- Private diary\n")
    (repo.path / "link.md").symlink_to(folder / "outside.md")
    many = "".join(f"- Filler number {n} about nothing much\n" for n in range(400))
    files = {"MEMORY.md": "- Use bun\n- Cheques are welcome\n", "many.md": many}
    repo.commit(files | {"ship.md": SHIP.format("Tuesday")}, when="2026-10-01")
    repo.commit({"MEMORY.md": "- Use bun\n", "ship.md": SHIP.format("Thursday")}, when="2026-10-08")
    return repo


@pytest.fixture
def asked(story):
    """Ask a model that gives these replies; returns the answer and the prompts that it got."""

    def ask(*replies, question=QUESTION, progress=None, **settings):
        with ModelServer(*replies) as server, story.open() as memory:
            model = server.settings(retries=0, **settings)
            return memory.ask(question, model=model, progress=progress), server.prompts

    return ask


def test_a_good_answer_after_every_operation(asked, story):
    told = []
    steps = [("log",), ("diff", "2026-10-08"), ("read", "ship"), ("blame", "ship.md:2")]
    answer, prompts = asked(*(look(*step) for step in steps), GOOD, progress=told.append)
    assert (answer.text, answer.fallback) == ("On Thursday.", "")
    assert answer.entries == (story.open().entry("ship.md:2"),)
    assert answer.steps == (f"search {QUESTION}", *map(" ".join, steps))
    assert set(answer.steps) < set(told)
    assert answer.tokens_used > 0
    results = [
        "[2026-10-08] 1 re",
        "Tuesday → The train",
        "[ship.md:3]",
        "2026-10-01 added by Agent",
    ]
    for before, after, result in zip(prompts[:-1], prompts[1:], results, strict=True):
        assert result in after
        assert result not in before
    assert story.git("status", "--porcelain") == ""


def test_a_removed_entry_is_cited_by_id_and_can_be_opened(asked, story):
    (gone,) = story.open().removed()
    answer, prompts = asked(say("Not any more.", gone.id), question="Do we take cheques?")
    assert f"[{gone.id}] Cheques are welcome (removed)" in prompts[0]
    assert story.open().blame(answer.entries[0].id)[-1].kind == "removed"


@pytest.mark.parametrize(
    "invented",
    [
        say("On Friday.", "ship.md:99"),
        say("On Friday.", "ship.md:2", "0123456789"),
        say("On Friday (trains.md:4).", "ship.md:2"),
        say("On Friday.", "many.md:7"),  # It exists, but the model never saw it.
        say("On Friday.", {"path": "ship.md"}),
        say("On Friday."),
    ],
)
def test_an_invented_citation_is_sent_back_once_and_never_shown(asked, invented):
    answer, prompts = asked(invented)
    assert len(prompts) == 2
    assert "Your answer was refused" in prompts[1]
    assert "cites" in answer.fallback
    assert "Friday" not in answer.text
    assert "The train leaves on Thursday" in texts(answer.entries)
    assert asked(invented, GOOD)[0].text == "On Thursday."


def test_citations_in_the_text_may_name_any_file(repo):
    repo.commit(
        {"工具/Ann's (old) ci.md": "- The train is red\n", "ci.md": "- The train is long\n"}
    )
    with ModelServer(say("红色，见工具/Ann's (old) ci.md:1。[example.com:8080]")) as server:
        answer = repo.open().ask("train", model=server.settings())
    assert (answer.fallback, texts(answer.entries)) == ("", ["The train is red"])


@pytest.mark.parametrize("action", ["read", "blame"])
def test_no_path_leads_outside_the_root(asked, story, action):
    paths = ["../outside.md:1", f"{story.path.parent}/outside.md:1", "link.md:1", ".git/config:1"]
    answer, prompts = asked(*(look(action, path) for path in paths), GOOD)
    assert prompts[-1].count("is not a file of this memory") == len(paths)
    assert "Private diary" not in "".join(prompts)
    assert answer.text == "On Thursday."


def test_nonsense_requests_get_a_reason(asked):
    _, prompts = asked(look("write", "x"), look("diff", "soon"), look("blame", "ship.md:1"), GOOD)
    for reason in ("There is no action 'write'", "'soon' is not a day", "No entry is at ship.md:1"):
        assert reason in prompts[-1]


def test_a_model_that_never_stops(asked):
    lines = iter(range(1, 400, 30))
    answer, prompts = asked(lambda _: look("read", f"many.md:{next(lines)}"), context_tokens=2048)
    assert len(prompts) == MOST_TURNS
    assert "You must answer now" in prompts[-1]
    assert max(map(estimate_tokens, prompts)) < 2048 * 2 / 3
    assert f"no answer in {MOST_TURNS} turns" in answer.fallback
    assert "Thursday" in answer.text


def test_tokens_are_bounded_too(asked):
    costly = completion('{"action": "log", "argument": "", "answer": "", "citations": []}')
    costly.body["usage"]["prompt_tokens"] = 9_000
    answer, prompts = asked(costly)
    assert len(prompts) < MOST_TURNS
    assert answer.tokens_used <= MOST_TOKENS


def test_an_overflow_is_tried_again_with_less(asked):
    answer, prompts = asked(look("read", "many"), OVERFLOW, GOOD)
    assert len(prompts[2]) < len(prompts[1])
    assert answer.text == "On Thursday."


@pytest.mark.parametrize("reply", [CUT_OFF, REFUSAL, OVERFLOW, HANG, failure(500, "down")])
def test_a_failing_model_gives_the_context_and_says_so(asked, story, reply):
    answer, _ = asked(reply, timeout=0.5 if reply is HANG else 60)
    assert answer.fallback.endswith("This is the question's context, not an answer.")
    assert answer.text == story.open().context(QUESTION).text


def test_no_secret_is_sent_or_shown(asked):
    steps = [look("read", "ship.md"), look("diff", "2026-10-01"), look("blame", "ship.md:3")]
    leak = say("password: FAKE-for-tests-3", "ship.md:3")
    answer, prompts = asked(*steps, leak, question="Is the staging password: FAKE-for-tests-2")
    assert "[ship.md:3] staging password" in prompts[0]
    assert "FAKE-for" not in "".join([*prompts, *answer.steps, answer.text])


def test_cancelling_while_the_model_works(asked):
    calls = iter(range(5))

    def progress(_step):
        if next(calls, None) is None:
            raise CancelledError

    with pytest.raises(CancelledError):
        asked(HANG, progress=progress)


def test_command(story, configure):
    alone = story.memtui("ask", QUESTION)
    assert alone.status == 0
    assert alone.out.startswith("No model is set up. This is the question's context")
    assert story.memtui("ask", QUESTION, "--model", "nobody").status == 2
    with ModelServer(GOOD) as server:
        configure(server.config("models.local"))
        data = story.memtui("ask", QUESTION, "--model", "local", "--json").json
        shown = story.memtui("ask", QUESTION, "--model", "local").out
        configure(server.config())
        by_default = story.memtui("ask", QUESTION).out
    assert (data["text"], data["fallback"], data["entries"][0]["line"]) == ("On Thursday.", "", 2)
    assert by_default == shown
    assert "ship.md:2  The train leaves on Thursday" in shown


def test_an_empty_question(story):
    with pytest.raises(MemtuiError, match="question is empty"):
        story.open().ask(" \n")


@pytest.mark.skipif("MEMTUI_TEST_MODEL_URL" not in os.environ, reason="needs a real model server")
@pytest.mark.parametrize("question", [QUESTION, "How did the train day change?", "火车哪天开？"])
def test_a_real_server(story, configure, question):
    configure(f'[model]\nbase_url = "{os.environ["MEMTUI_TEST_MODEL_URL"]}"\nname = "any"\n')
    memory = story.open()
    answer = memory.ask(question)
    print(answer.steps, answer.tokens_used, answer.fallback or answer.text)
    assert 0 < answer.tokens_used <= MOST_TOKENS
    assert answer.fallback or answer.entries
    assert all(memory.entry(entry.id) == entry for entry in answer.entries)


def test_the_model_called_none_is_sent_nothing(repo, configure):
    repo.commit({"MEMORY.md": SHIP.format("Thursday")})
    with ModelServer(REFUSAL) as server:
        configure(server.config())
        assert repo.memtui("ask", QUESTION, "--model", "none", "--json").json["fallback"]
        memory = repo.open()
        memory.dream(model="none")
        assert server.requests == []
        assert memory.reading("none") is None
