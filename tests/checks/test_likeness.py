import random

import pytest

from studio.checks.similar_lessons import gist
from studio.text.similarity import candidate_pairs, compare, passages, restates


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("- Hold a refund until its charge is in the ledger.", "Always hold refunds until the charge is in the ledger"),
        (
            "## A\n**Added**: 2026-01-01\n\nAmounts are whole cents.",
            "## B\n**Added**: 2026-02-02\n\nAmounts are whole cents.",
        ),
        ("退款事件可能早于扣款事件到达，请按时间戳排序。", "退款事件可能早于扣款事件到达，务必按时间戳排序。"),
        (
            "Проверяйте подпись вебхука перед обработкой платежа.",
            "Всегда проверяйте подписи вебхуков перед обработкой платежей.",
        ),
        ("Never retry a declined card payment.", "Do not retry a declined card payment."),
    ],
)
def test_rewordings_are_alike_without_a_clash(first, second):
    assert compare(gist(first), gist(second)).clash is None
    assert list(candidate_pairs([gist(first), gist("Something else entirely"), gist(second)])) == [(0, 2)]


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("Always retry declined cards.", "Never retry declined cards.", "a negation"),
        ("Cache the token.", "Don't cache the token.", "a negation"),
        ("Time out after 30s.", "Time out after 60s.", "a number"),
        ("Retry a failed job three times.", "Retry a failed job 5 times.", "a number"),
        ("失败后要重试支付请求。", "失败后不要重试支付请求。", "a negation"),
        ("超时时间是30秒。", "超时时间是60秒。", "a number"),
        ("Повторяйте отклонённый платёж.", "Никогда не повторяйте отклонённый платёж.", "a negation"),
    ],
)
def test_twins_that_disagree_clash(first, second, cause):
    assert compare(gist(first), gist(second)).clash.cause == cause


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Run the unit tests.", "Run the smoke tests."),
        ("None", "None"),
        (
            "Service health probe config is in `infra/api/deploy.yaml`",
            "Service health probe config is in `infra/web/deploy.yaml`",
        ),
        ("按时间戳排序。", "金额以分为单位。"),
    ],
)
def test_different_lessons_are_not_alike(first, second):
    assert compare(gist(first), gist(second)) is None


def test_a_lesson_can_restate_one_sentence_of_a_definition():
    definition = passages("# Payments\n\nYou own billing. Every amount is stored in minor units, as an integer.\n")
    assert any(restates(gist("Store every amount as an integer in minor units."), part) for part in definition)
    assert not any(restates(gist("Refunds need their own idempotency key."), part) for part in definition)


def test_few_pairs_are_compared_among_many_lessons_or_many_copies():
    chance = random.Random(1)
    vocabulary = [f"w{number}" for number in range(5000)]
    texts = [" ".join(chance.sample(vocabulary, 30)) for _ in range(2000)]
    pairs = set(candidate_pairs([gist(text) for text in [*texts, "also " + texts[7].split(" ", 1)[1]]]))
    assert (7, 2000) in pairs
    assert len(pairs) < 2000
    assert len(list(candidate_pairs([gist(texts[0])] * 1000))) < 7000
