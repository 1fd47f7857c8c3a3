import pytest

from batonpass.machines.words import mask_secrets

FAKE = "Ab1" * 12  # Put together here, so that no scanner takes this file for a leak.
PEM = "-----{} RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("push with {} now", f"ghp_{FAKE}"),
        ("密钥是{}。", f"sk-proj-{FAKE}"),
        ("id={}", "AKIA" + "A1" * 8),
        ("jwt {}", f"eyJ{FAKE}.eyJ{FAKE}.{FAKE}"),
        ("curl -H 'Authorization: Bearer {}' x", "abcdefgh"),
        ("postgres://app:{}@db/main", "p@ss"),
        ("export API_KEY={} && make", "hunter2"),
        ('DB_PASSWORD="{}" make', "two words"),
        ("login --password={}", "hunter2"),
        ("GET /a?access_token={}&b=1", "abcdef"),
        ('{{"api_key": "{}"}}', FAKE),
        ("token: {}", FAKE),
        ("a\n{}\nb", f"{PEM.format('BEGIN')}\n{FAKE}\n{PEM.format('END')}"),
        ("clipped: {}", f"{PEM.format('BEGIN')}\n{FAKE}"),
    ],
)
def test_a_secret_is_masked_once(template, secret):
    masked = template.format("[secret]")
    assert mask_secrets(template.format(secret)) == masked
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        'API_KEY=$KEY TOKEN="${TOKEN}" SECRET=$(cat f) PASSWORD=%PW%',
        "Authorization: Bearer $TOKEN",
        "postgres://app:${PW}@db and http://localhost:8000/a@b",
        "md5 9e107d9d372bb6826bd81d3542a419d6",
        "token = next(tokens); connect(password=password); sorted(a, key=len)",
        'API_KEY=os.environ["API_KEY"]; SECRET_KEY=get_key()',
        "MAX_TOKEN=4096 SORT_KEY=name SSH_KEY=~/.ssh/id",
        "The bearer of the token: a password is required.",
        "pip install sk-learn-compatible-estimators",
        "if TOKEN==other: pass",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_secrets(text) == text
