"""Who may approve a payment."""

from datetime import timedelta

BANK_CHANGE_HOLD = timedelta(days=3)


def may_approve(user, invoice):
    return "approver" in user.roles and user.person_id != invoice.submitted_by


def may_pay(account, now):
    return account.confirmed_by_phone and now - account.changed_at > BANK_CHANGE_HOLD
