from tests.support.team import CIVIL, lesson


def test_sync_brings_in_what_a_sparse_checkout_leaves_out(team):
    team.b.git("sparse-checkout", "set", "src")
    team.a.approve(lesson("Measure twice."))
    team.a.sync()
    team.b.sync()
    assert b"Measure twice." in team.b.committed(CIVIL)
    assert team.b.git("status", "--porcelain") == ""
