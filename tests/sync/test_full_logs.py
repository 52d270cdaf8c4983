import json

from tests.support.team import LOG, lesson


def test_two_people_who_each_continue_a_full_log_keep_both_records(team):
    full = json.dumps([{"trigger": "a" * 9 * 2**20}])
    team.a.commit({LOG: full})
    team.meet()
    team.a.approve(lesson("Alpha."))
    team.b.approve(lesson("Beta."))
    team.meet()
    records = json.loads(team.a.read(LOG.replace(".json", "_2.json")))
    assert [record["updates"][0]["added"] for record in records] == ["Alpha.", "Beta."]
    assert team.a.read(LOG) == team.b.read(LOG) == full
