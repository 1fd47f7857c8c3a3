import pytest

from batonpass.analysis.intent.check_ins import only_asks_to_go_on
from batonpass.analysis.paths import Place
from batonpass.analysis.servers import never_ends
from batonpass.analysis.shell import classify
from batonpass.analysis.terms import commands_in, paths_barred_by


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("pytest -q", ["pytest -q"]),
        ("uv run mypy src must pass.", ["uv run mypy src"]),
        ("npm run lint 通过", ["npm run lint"]),
        ("both `go test ./...` and `make lint` are green", ["go test ./...", "make lint"]),
        ("pytest covers the new code", []),
        ("make sure that it works", []),
        ("", []),
    ],
)
def test_the_command_in_an_acceptance_item(text, commands):
    assert commands_in(text) == commands


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Don't touch src/parser.py.", ("src/parser.py",)),
        ("no changes to `db/` and setup.py", ("db/", "setup.py")),
        ("leave docs/*.md alone", ("docs/*.md",)),
        ("不要改 src/a.py、src/b.py", ("src/a.py", "src/b.py")),
        ("don't change the API of src/parser.py", ()),
        ("don't change src/parser.py's signatures", ()),
        ("don't change behaviour", ()),
        ("不改公开接口", ()),
    ],
)
def test_the_paths_that_a_constraint_bars(text, paths):
    assert paths_barred_by(text) == paths


@pytest.mark.parametrize(
    ("question", "only"),
    [
        ("Shall I continue?", True),
        ("B1 is done and green. Want me to move on to B2?", True),
        ("Should I proceed with the next batch?", True),
        ("第一批已完成，是否继续下一批？", True),
        ("要继续吗", True),
        ("Three old tests fail. Shall I continue?", False),
        ("Shall I continue with Decimal or with floats?", False),
        ("Should I go ahead and drop the table?", False),
        ("Which key should I use? Or shall I continue?", False),
        ("测试失败了，是否继续？", False),
    ],
)
def test_a_question_that_only_asks_to_go_on(question, only):
    assert only_asks_to_go_on(question) == only


@pytest.mark.parametrize(
    ("command", "serves"),
    [
        *((command, True) for command in ("npm run dev", "uv run uvicorn app:app", "python -m http.server 80", "vite")),
        *(
            (command, True)
            for command in ("python manage.py runserver", "tsc --watch", "tail -f log", "node server.js")
        ),
        *((command, True) for command in ("cd web && pnpm start > log 2>&1", "docker compose up", "flask run")),
        *((command, False) for command in ("npm test", "pytest tests/server", "vite build", "git checkout dev")),
        *((command, False) for command in ("docker compose up -d", "cat server.js", "sleep 60")),
    ],
)
def test_a_command_that_never_ends(command, serves):
    assert never_ends(classify(command, Place("/w"))) == serves
