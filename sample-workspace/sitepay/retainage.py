"""The share of each payment that is held until the work is accepted."""


def rate_for(percent_complete):
    return 10 if percent_complete < 50 else 5


def held_back(cents, percent_complete):
    return cents * rate_for(percent_complete) // 100
