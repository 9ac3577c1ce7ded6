from reach_daemon.sdk import Preview, tool


@tool(level="manual")
def hand_over(customer: str, question: str, found: str) -> None:
    """Hand a question that the desk cannot settle over to a person.

    Args:
        customer: Who asks.
        question: Their question, in their own words.
        found: What the notes and the orders say about it.
    """


@hand_over.preview
def ticket(customer: str) -> Preview:
    return Preview(f"Answer {customer}", after="The desk could not settle this.")
