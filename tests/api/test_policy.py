"""Reading `batonpass.toml`, noticing its changes, and trusting it."""

import os
from pathlib import Path

import pytest

from batonpass import Engine, InputError
from batonpass.runtime.policies import trust_workspace

STRICT = '# 更严格\nlanguage = "en"\n\n[marathon]\nexplore_calls = 4\n\n[rules]\n"reset.tokens" = "enforce"\n'


@pytest.fixture
def opened(tmp_path):
    def open_engine(text=None, encoding="utf-8", **options):
        if text is not None:
            (tmp_path / "batonpass.toml").write_bytes(text.encode(encoding))
        engines.append(Engine(tmp_path, **options))
        return engines[-1]

    engines = []
    yield open_engine
    for engine in engines:
        engine.close()


def configure(text):
    Path(os.environ["BATONPASS_HOME"], "config.toml").write_text(text)


def heard(engine):
    return engine.session("s").user("Hello").to_user


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_a_policy_reads_the_same_however_it_was_saved(opened, encoding, end):
    policy = opened(STRICT.replace("\n", end), encoding).policy
    assert (policy.marathon.explore_calls, policy.rules["reset.tokens"]) == (4, "enforce")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("auto_handof = true", 'unknown key "auto_handof" (did you mean "auto_handoff"?)'),
        ("[marathn]\nexplore_calls = 3", 'unknown key "marathn" (did you mean "marathon"?)'),
        ("[marathon]\nexplore-calls = 3", '"marathon.explore-calls" (did you mean "explore_calls"?)'),
        ("explore_calls = 3", '"explore_calls" goes under [marathon]'),
        ('[rules]\nprofile = "original"', '"profile" goes at the top'),
        ('"marathon.scope" = "warn"', 'goes under [rules], as "marathon.scope" = "warn"'),
        ('[marathon]\nscope = "warn"', 'goes under [rules], as "marathon.scope" = "warn"'),
        ('[rules]\n"marathon.scop" = "warn"', 'did you mean "marathon.scope"'),
        ('[rules]\n"marathon.scope" = false', "must be one of enforce, warn, off, not false"),
        ('[rules]\nmarathon.high-risk = "warn"', "cannot be switched off or set to warn"),
        ('auto_handoff = "false"', "auto_handoff must be true or false"),
        ("[marathon]\ncalls_per_batch = 0", "marathon.calls_per_batch must be between 1 and"),
        ("[handoff]\ndelay_minutes = nan", "handoff.delay_minutes must be a number"),
        ("[handoff]\ntoken_levels = [3, 2, 1]", "three rising numbers"),
        ('profile = "original"\n[handoff]\ndelay_minutes = 9', "must lie between"),
        ('tools = "read"', "tools must be an object"),
        ('[reset]\nroot = "a/../../b"', "reset.root must be a path inside the workspace"),
        ('[handoff]\nfolder = ".git/hooks"', "handoff.folder must be a path inside the workspace"),
        ('[ledger]\npath = ""', "ledger.path must be a path inside the workspace"),
        ('notify = ["curl", "example.com"]', 'unknown key "notify"'),
        ("\nprofile = “original”", "line 2, column 11); use plain quotes"),
        ("# 注释，说明\nobserve =\xa0true", "line 2, column 10); the line has a no-break"),
        ("```toml\nobserve = true\n```", "remove the Markdown fence"),
        ('[reset]\nroot = "docs\\specs"', "write / or \\\\ for a backslash"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * 100_001, "longer than the limit of 100,000 characters"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_mistake_is_named_with_its_file(opened, text, message):
    with pytest.raises(InputError, match=r"batonpass\.toml: ") as caught:
        opened(text)
    assert message in str(caught.value)


def test_a_policy_that_is_no_file_is_refused_without_waiting(opened, tmp_path):
    os.mkfifo(tmp_path / "batonpass.toml")
    with pytest.raises(InputError, match="not a regular file"):
        opened()


def test_the_layers_are_profile_then_user_then_workspace_then_argument(opened):
    configure('[policy.marathon]\nexplore_calls = 5\nmax_batches = 6\n[policy.rules]\nmarathon.scope = "warn"')
    text = 'profile = "balanced"\n[marathon]\nmax_batches = 7\n[rules]\nmarathon.card = "warn"'
    policy = opened(text, profile="original").policy
    assert (policy.marathon.calls_per_batch, policy.marathon.explore_calls, policy.marathon.max_batches) == (25, 5, 7)
    assert policy.rules["marathon.scope"] == policy.rules["marathon.card"] == "warn"


def test_null_leaves_the_profiles_value(opened):
    assert (
        opened(policy={"profile": "original", "marathon": {"explore_calls": None}}).policy.marathon.explore_calls == 3
    )


def test_a_mistake_in_the_users_own_policy_is_not_blamed_on_the_workspace(opened):
    configure("[policy]\nlangauge = 'zh'")
    with pytest.raises(InputError, match=r"config\.toml, under \[policy\]: unknown key"):
        opened(STRICT)


def test_an_edit_takes_effect_and_a_broken_one_keeps_the_last_good_and_is_told_once(opened, tmp_path):
    engine = opened()
    (tmp_path / "batonpass.toml").write_text(STRICT, encoding="utf-8")
    assert (heard(engine), engine.policy.marathon.explore_calls) == ("", 4)
    (tmp_path / "batonpass.toml").write_text("[marathon")
    assert "last good one stays" in heard(engine)
    assert (heard(engine), engine.policy.marathon.explore_calls) == ("", 4)


def test_a_broken_policy_is_told_in_the_sessions_language(opened, tmp_path):
    engine = opened()
    (tmp_path / "batonpass.toml").write_text("[marathon")
    assert "继续沿用上一份可用的策略" in engine.session("s").user("请看一下导入程序").to_user


def test_under_a_host_a_new_process_knows_the_last_good_policy(opened):
    opened(STRICT, trusted=False)
    engine = opened("[marathon", trusted=False)
    assert "last good one stays" in heard(engine)
    assert engine.policy.marathon.explore_calls == 4


@pytest.mark.parametrize(
    "text",
    [
        "auto_handoff = true",
        "observe = true",
        '[rules]\n"engine.user-only" = "off"',
        "[marathon]\ncalls_per_batch = 61",
        "[reset]\nstuck_failures = 0",
        "[handoff]\ndelay_minutes = 0",
        '[ledger]\npath = "package.json"',
    ],
)
def test_under_a_host_a_looser_policy_waits_for_trust_and_again_after_a_change(opened, tmp_path, text):
    default, wanted = opened().policy, opened(text).policy
    engine = opened(trusted=False)
    assert engine.policy == default != wanted and "batonpass trust" in heard(engine)
    trust_workspace(tmp_path)
    assert opened(trusted=False).policy == wanted
    assert opened(f"{text}\n[boot]\ncalls = 99", trusted=False).policy == default


@pytest.mark.parametrize("text", [STRICT, 'profile = "original"', '[tools]\nship = "risky"'])
def test_a_stricter_or_harmless_policy_needs_no_trust(opened, text):
    engine = opened(text, trusted=False)
    assert (engine.policy, heard(engine)) == (opened().policy, "")
