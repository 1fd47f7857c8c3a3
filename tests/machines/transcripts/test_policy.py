"""What is said of a policy: each mistake in full, and each setting that a good one changes."""

from pathlib import Path

import pytest

from batonpass import InputError
from batonpass.formats.policy import each_setting, parse_policy
from batonpass.machines.registry import Registry
from support.transcripts import assert_matches, brief

POLICIES = {
    "syntax": [
        "[marathon",
        "# 注释\nprofile = “original”\n",
        "observe = yes # a # 是，\n",
        "observe\u3000= true\n",
        "```toml\nobserve = true\n```",
        '[reset]\nroot = "docs\\specs"\n',
        "a = " + "[" * 2000,
    ],
    "places": [
        "explore_calls = 3",
        '"marathon.explore_calls" = 3',
        "[reset]\nexplore_calls = 3",
        "[marathon]\nobserve = true",
        '[rules]\n"reset.failures" = "warn"\nprofile = "original"',
        '"marathon.scope" = "warn"',
        '[marathon]\nscope = "warn"',
        '[reset]\nfailures = 4\n"marathon.scope" = "warn"',
        "[marathn]\nexplore_calls = 3",
        "marathon = 3",
        "[marathon.explore_call]\nobserve = true",
    ],
    "rules": [
        'rules = "warn"',
        '[rules]\n"marathon.scop" = "warn"',
        '[rules]\nmarathon.scope = "warn"\nmarathon.card = "off"\n"boot.verify" = "warn"',
        '[rules]\n"marathon.high-risk" = "enforce"',
        '[rules]\n"marathon.high-risk" = "off"',
        '[rules]\n"reset.tokens" = "enforce"',
    ],
    "numbers": [
        "[marathon]\ncalls_per_batch = 1\nhandoff_batches = 0\nexplore_calls = 1_000_000_000",
        "[marathon]\ncalls_per_batch = 0",
        "[marathon]\nhandoff_batches = -1",
        "[marathon]\nexplore_calls = 1_000_000_001",
        "[reset]\nrepetition = 1",
        "[reset]\nrepetition = 1.5",
        "[reset]\nrepetition = 0.0",
        "[handoff]\ntoken_levels = [0, 2, 3]",
    ],
    "handoff": [
        "[handoff]\ntoken_levels = [1, 2]",
        "[handoff]\ntoken_levels = [1, 3, 2]",
        "[handoff]\ntoken_levels = [1, 2, 3]\nwindow_shares = [0.5, 0.9, 1]",
        "[handoff]\nwindow_shares = []",
        "[handoff]\nwindow_shares = [0.5, 0.6]",
        "[handoff]\nwindow_shares = [0.5, 0.7, 0.6]",
        "[handoff]\nwindow_shares = [0.5, 0.6, 1.5]",
        "[handoff]\nmin_delay_minutes = 5\nmax_delay_minutes = 5",
        "[handoff]\nmin_delay_minutes = 6",
        "[handoff]\nmax_delay_minutes = 4",
    ],
    "profiles": ["", 'profile = "original"'],
}


def settings(text):
    policy = Registry().policy(parse_policy(text, "batonpass.toml"), "batonpass.toml")
    return {name: value for name, _, value in each_setting(policy)} | {
        f"rule {name}": mode for name, mode in policy.rules.items()
    }


def outcome(text, usual):
    try:
        changed = settings(text)
    except InputError as error:
        return [str(error)]
    changes = [f"{name} = {brief(value)}" for name, value in changed.items() if usual.get(name) != value]
    return changes + [f"{name} is enforced" for name in usual if name not in changed] or ["nothing changes"]


@pytest.mark.parametrize("topic", POLICIES)
def test_policies(topic):
    usual = settings("")
    told = ["\n  -> ".join([text[:100].strip() or "(empty)", *outcome(text, usual)]) for text in POLICIES[topic]]
    assert_matches("\n\n".join(told) + "\n", Path(__file__).with_name("policy") / f"{topic}.txt")


def test_a_policy_may_be_as_long_as_the_limit():
    assert parse_policy("#" * 100_000, "batonpass.toml") == {}
    with pytest.raises(InputError, match=r"^batonpass\.toml: longer than the limit of 100,000 characters"):
        parse_policy("#" * 100_001, "batonpass.toml")
