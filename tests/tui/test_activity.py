from tests.support.model import call
from tests.support.tui import seated


async def test_runs_pauses_and_resumes_a_job(demo):
    async with seated(demo) as seat:
        await seat.press("5")
        await seat.see("▌briefing", "next Thu 13 Mar 2025 07:30")
        await seat.press("r")
        await seat.see("Audit", "move_event", "Output", "Inbox (4)", "briefing ✓ done")
        await seat.press("p")
        await seat.see("p resume")
        assert demo.client.jobs().jobs[0].paused
        await seat.press("p")
        await seat.see("p pause")
        assert not demo.client.jobs().jobs[0].paused


async def test_a_run_shows_its_steps_with_tokens_and_its_audit_rows(chat):
    home, model = chat
    model.script(call("list_todos"))
    home.client.ask("What are my todos?")
    async with seated(home) as seat:
        await seat.press("5")
        await seat.see("▌briefing")
        await seat.press("tab")
        await seat.see("100 tokens in, 10 out", "tool  list_todos", "list_todos ok · chat")
