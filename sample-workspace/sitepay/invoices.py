"""Monthly invoices from subcontractors."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    item: str
    completed_to_date: int
    paid_to_date: int


def amount_due(line):
    return line.completed_to_date - line.paid_to_date


def check_against_contract(line, contract):
    if line.completed_to_date > contract[line.item]:
        return "held"
    return "accepted"


def release_held(lines, contract, change_order):
    raised = {**contract, change_order.item: contract[change_order.item] + change_order.cents}
    return [line for line in lines if check_against_contract(line, raised) == "accepted"]
