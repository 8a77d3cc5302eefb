"""The next entry's pane is drawn before its key, and must look as if it were not."""

from memtui.tui.render.context import InContext
from tests.scenarios.driver import opened


async def test_a_move_down_draws_nothing_and_shows_the_same(repo, monkeypatch):
    repo.commit({"MEMORY.md": "- Uses zsh\n- Deploys on Fridays\n"})
    async with opened(repo.path, tab="browse") as app:
        await app.press("l")
        await app.until(lambda: app.app.view.detail._prepared[1])
        with monkeypatch.context() as patch:
            patch.delattr(InContext, "__rich_console__")
            await app.press("j")
        app.sees("▌• Deploys on Fridays")
        prepared = app.screen
        app.app.redraw()
        await app.settle()
        assert app.screen == prepared


async def test_a_secret_that_was_drawn_ahead_is_masked_again(repo):
    repo.commit({"MEMORY.md": "- Uses zsh\n- The database password: Xk29fj3kQp\n"})
    async with opened(repo.path, tab="browse") as app:
        await app.press("l")
        await app.app.perform("reveal")
        await app.until(lambda: "Xk29fj3kQp" in str(app.app.view.detail._prepared[1]))
        await app.app.perform("reveal")
        await app.press("j")
        app.sees("▌• The database password")
        app.does_not_see("Xk29fj3kQp")
