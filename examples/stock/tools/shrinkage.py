from reach_daemon.sdk import tool


@tool(level="read")
def stock_gap(recorded: int, expected: int) -> dict:
    """How far a recorded count is from the expected one.

    Args:
        recorded: The count on record.
        expected: What deliveries and sales add up to.
    """
    gap = recorded - expected
    summary = f"The record is {abs(gap)} too {'high' if gap > 0 else 'low'}." if gap else "The record is right."
    return {"summary": summary, "gap": gap}
