import json

import pytest

from studio.learning.benchmark_results import read_results


def faults(**fields):
    record = {"query": "How deep?", "response": "Six feet.", "expected_tools": ["read", "zoom"], **fields}
    (result,), problems = read_results([("results.json", json.dumps([record]).encode())])
    assert not problems
    return result.faults


@pytest.mark.parametrize(
    "called",
    [
        "read",
        ["Read"],
        [{"tool": "read"}],
        [{"toolName": "read"}],
        [{"type": "function", "function": {"name": "read"}}],
    ],
)
def test_tool_calls_are_read_in_each_shape(called):
    assert faults(tools_called=called) == ["Never called zoom"]


@pytest.mark.parametrize("called", [None, [{"name": "read"}, {"name": ""}], ["read", {}]])
def test_a_result_is_not_blamed_for_calls_that_it_does_not_name(called):
    assert faults(tools_called=called) == []


def test_keys_may_be_in_camel_case():
    found = faults(groundingScore=0.5, missedFacts=["Bedding"], toolsCalled=["zoom"])
    assert found == ["Scored 0.5", "Missed: Bedding", "Never called read"]
