from benchmarks import faults


def test_kills_during_approvals_lose_and_double_nothing(tmp_path):
    tally, wrong = faults.run(tmp_path, kills=10, seed=3)
    assert wrong == []
    assert sum(count for what, count in tally.items() if what.startswith("killed")) == 10
