from benchmarks import faults


def test_kills_and_other_faults_during_approvals_lose_and_double_nothing(tmp_path):
    tally, wrong = faults.run(tmp_path, kills=4, seed=3, approvals=12)
    assert wrong == []
    assert (tally["approvals"], sum(count for what, count in tally.items() if what.startswith("killed"))) == (12, 4)


def test_a_plan_of_twelve_blocks_that_is_killed_on_radicale_ends_whole(tmp_path):
    tally, wrong = faults.run(tmp_path, kills=2, seed=0, only="plan_day")
    assert (wrong, tally["plans of 12 blocks"]) == ([], 2)
