from tests.support.tui import SMALL, seated


async def test_the_line_opens_while_typing_elsewhere_and_shows_its_reading(demo):
    async with seated(demo, SMALL) as seat:
        await seat.press("f3", "ctrl+s")
        await seat.type("(A) call [/x] accountant")
        await seat.see('Todo "call [/x] accountant", with no date, priority A')
        await seat.type(" tomorrow 3pm")
        await seat.see("due Thursday 13 March 2025, 15:00")
        await seat.press("enter")
        await seat.see("Approve this change?")
        await seat.press("a")
        await seat.see("Applied")
    [todo] = [each for each in demo.client.todos().todos if "accountant" in each.title and "[/x]" in each.title]
    assert (todo.priority, str(todo.due)[:10]) == ("A", "2025-03-13")


async def test_a_question_keeps_the_line_and_the_arrows_answer_it(demo):
    async with seated(demo, SMALL) as seat:
        await seat.type("+walk tomorrow at 7")
        await seat.press("enter")
        await seat.see("✗ Do you mean 07:00 or 19:00?", "↓ Event")
        await seat.press("down", "down")
        await seat.see("walk tomorrow at 19:00")
        await seat.press("enter")
        await seat.see("Approve this change?", "19:00")
