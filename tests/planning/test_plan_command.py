"""`reach plan`, as a person and a script use it."""

from tests.planning.test_plan_day import PLANNED, THREE
from tests.support.app import WEDNESDAY
from tests.support.home import REACH
from tests.support.terminal import Terminal


def test_a_script_plans_and_undoes_and_a_person_drops_and_pins(desk):
    home = desk.home
    desk.todos(*THREE)
    home.travel(WEDNESDAY)
    home.start()
    proposal = home.json("plan", "--yes")["proposal"]
    assert (proposal["status"], desk.blocks()) == ("applied", PLANNED)
    assert "There is nothing to change." in home.run("plan").stdout
    assert (home.client.undo(proposal["id"]).status, desk.blocks()) == ("undone", [])
    with Terminal([REACH, "plan"], home.env) as terminal:
        terminal.wait_for("+ 09:00-11:00  Report  (Due today, priority A)")
        steps = [("Approve?", "drop"), ("Which", "3"), ("Approve?", "pin"), ("Which", "2"), ("At [", "15:00")]
        for prompt, answer in [*steps, ("Approve?", "yes")]:
            terminal.wait_for(prompt)
            terminal.send(f"{answer}\n")
        terminal.wait_for("reach undo")
    assert desk.blocks() == ["10 09:00-11:00 Report", "10 15:00-16:00 Slides"]
