import pytest

from batonpass.analysis.checks.model import Kind
from batonpass.analysis.checks.results import checks_in
from batonpass.analysis.checks.spelling import cannot_fail, checks_of
from batonpass.analysis.commands import parse
from batonpass.analysis.paths import Place

PLACE = Place("/project")


def checks(command):
    return [check for part in parse(command, PLACE).parts for check in checks_of(part, PLACE)]


def covers(ran, named):
    wanted = checks_in(parse(named, PLACE), PLACE)
    assert wanted
    return all(any(check.covers(each) for check in checks(ran)) for each in wanted)


def lines(text):
    return [line.strip() for line in text.strip().split("\n")]


def pairs(table):
    return [(named, ran) for named, text in table.items() for ran in lines(text)]


SAME = {
    "pytest": """
        python -m pytest
        python3.12 -B -m pytest -q
        python -W ignore -m pytest
        py.test -vv
        .venv/bin/pytest -xvs
        /project/.venv/bin/python -m pytest /project
        uv run pytest -q --tb=short
        uv run --frozen --with pytest-cov python -m pytest
        poetry run pytest --tb short --no-header
        source .venv/bin/activate && pytest .
        cd /project && PYTHONPATH=src timeout 300 pytest -q -p no:cacheprovider
        pytest -n auto --maxfail=1 -ra --durations=10
        pytest -q --disable-warnings -W ignore::DeprecationWarning
        pytest --cov=src --cov-report=term-missing
        pytest -q -p no:warnings
        coverage run -m pytest
        bash -c 'pytest -q'
        time pytest --color=no
        ruff format . && pytest -q && git commit -am done
        docker compose exec app pytest -q
    """,
    "pytest tests/test_a.py": "pytest ./tests/test_a.py -v\npytest /project/tests/test_a.py",
    "python -m unittest": "python3 -m unittest discover -v\npython -m unittest -b",
    "python -m unittest discover -s tests": "py -m unittest discover -s tests -v\npython -m unittest discover tests",
    "npm test": """
        npm run test
        npm t
        npm run -s test
        npm test --silent
        CI=true npm test -- --run
        npm test -- --reporter=verbose
        npm test -- --watchAll=false
        npm test -- --watch=false
        pnpm test
        yarn test
        bun run test
    """,
    "cd web && npm test": "npm --prefix web test\nnpm test --prefix web\npnpm -C web test\n(cd web; yarn test)",
    "npx jest": "jest --ci --runInBand\n./node_modules/.bin/jest\nyarn jest --silent\npnpm exec jest --no-coverage",
    "npx vitest run": "vitest --run\nbunx vitest run --reporter dot\npnpm vitest run\nnpx --yes vitest@latest run",
    "npx mocha": "npx mocha --exit -R dot --timeout 5000",
    "node --test": "node --test --test-reporter=spec",
    "bun test": "bun test --bail --timeout 20000",
    "npx playwright test": "npx playwright test --reporter=line --workers=1\nnpx playwright test --retries=0",
    "npx tsc --noEmit": "npx tsc --noEmit --pretty false\nnpx tsc --noEmit -p .\ntsc -p tsconfig.json --noEmit",
    "go test ./...": "go test -v -count=1 ./...\ngo test ./... -timeout 60s -cover\ngo test -count 1 -p 1 ./...",
    "go test": "go test .",
    "cd api && go test ./...": "go -C api test ./...",
    "cargo test": "cargo t -q\ncargo +stable test --locked\ncargo test --no-fail-fast -- --nocapture --test-threads=1",
    "mvn test": "./mvnw -q test\nmvn -B clean test\nmvn -T 1C test",
    "gradle test": "./gradlew test --no-daemon --console=plain\n./gradlew clean test -i",
    "dotnet test": "dotnet test --nologo -v q\ndotnet test --no-restore --verbosity minimal",
    "rspec": "bundle exec rspec --format progress\nbin/rspec -fd",
    "phpunit": "vendor/bin/phpunit --testdox\nphp vendor/bin/phpunit",
    "ctest --test-dir build": "ctest --test-dir build --output-on-failure -j 4\ncd build && ctest -V",
    "make test": "make -s test\nmake -j4 test\nmake -j 4 test\nmake -C . test",
    "mise run test": "mise test\nmise r test",
    "ruff check .": "ruff check\nuvx ruff check --output-format=concise\npython -m ruff check .",
    "mypy src": "python -m mypy src/ --no-error-summary",
    "./run_tests.sh": "bash run_tests.sh\nsh ./run_tests.sh -v\n/project/run_tests.sh",
}
NARROWED = {
    "pytest": """
        pytest tests/test_a.py
        pytest -k add
        pytest -m 'not slow'
        pytest --lf
        pytest --deselect tests/test_a.py::test_b
        pytest --ignore=tests/slow
        pytest -p no:django
        PYTEST_ADDOPTS='-k add' pytest
        cd other && pytest
    """,
    "pytest tests/test_a.py": "pytest tests/test_a.py::test_b\npytest tests/test_ab.py",
    "pytest -k add": "pytest -k sub",
    "npm test": "npm test -- a.test.js\nnpm test -- -t add\nnpm test -w web\nnpm run test:unit\npnpm --filter web test",
    "npx jest": "npx jest --onlyChanged\nnpx jest -u\nnpx jest --shard=1/2",
    "npx tsc --noEmit": "npx tsc --noEmit -p tsconfig.build.json\nnpx tsc --noEmit a.ts",
    "npx playwright test": "npx playwright test --project=chromium",
    "go test ./...": "go test\ngo test ./a/...\ngo test -run Add ./...\ngo test -short ./...",
    "go test -race ./...": "go test ./...",
    "go test ./a/b": "go test ./a",
    "cargo test": "cargo test add\ncargo test --lib\ncargo test -p core\ncargo test --no-run",
    "mvn test": "mvn test -Dtest=A\nmvn test -pl core\nmvn test -DskipTests",
    "gradle test": "gradle test --tests A\ngradle :core:test",
    "dotnet test": "dotnet test --filter A\ndotnet test --no-build",
    "make test": "make test TESTS=a\nmake -C other test",
    "make lint test": "make test",
    "mypy --strict src": "mypy src",
}
WIDER = {
    "pytest tests/test_a.py::test_b": "pytest\npytest tests\npytest tests/test_a.py tests/test_b.py",
    "pytest -k add": "pytest",
    "go test ./a/b": "go test ./...\ngo test -race ./a/...",
    "cargo test": "cargo test --workspace --all-features",
    "cargo clippy": "cargo clippy --all-targets -- -D warnings",
    "make test": "make lint test",
}


@pytest.mark.parametrize(("named", "ran"), pairs(SAME))
def test_spellings_of_one_check_stand_for_each_other(named, ran):
    assert covers(ran, named)
    assert "&& git" in ran or covers(named, ran)


@pytest.mark.parametrize(("named", "ran"), pairs(NARROWED))
def test_a_narrowed_run_does_not_stand_for_the_whole(named, ran):
    assert not covers(ran, named)


@pytest.mark.parametrize(("named", "ran"), pairs(WIDER))
def test_a_wider_run_stands_for_a_narrow_one(named, ran):
    assert covers(ran, named)
    assert not covers(named, ran)


KINDS = {
    Kind.TEST: """
        just test
        task test:unit
        bundle exec rake
        python manage.py test
        python tests/check_a.py
        tox -e py312
        deno task test
        yarn workspaces foreach -A run test
        yarn workspace web test
        npx turbo run test
        swift test
        mix test
        Rscript tests/run.R
    """,
    Kind.LINT: "npm run typecheck\nmake check\nblack --check .\ncargo fmt --check\nbash -n a.sh\nnpx biome format .",
    Kind.BUILD: "make\nnpm run build\ngo build ./...\ncargo test --no-run\ngcc a.c\nnpx next build",
    Kind.PROGRAM: "python app.py\nnode cli.js --dry\n./bin/app\ngo run .\ncargo run\npython -c 'import app; app.f()'",
}


@pytest.mark.parametrize(("kind", "command"), pairs(KINDS))
def test_kinds(kind, command):
    assert [check.kind for check in checks(command)] == [kind]


@pytest.mark.parametrize(
    "command",
    lines("""
        ls tests
        echo pytest
        cat pytest.log
        grep -r pytest .
        which pytest
        test -f a.py
        git commit -m 'npm test'
        git diff --check
        pip install pytest
        python -m pip check
        pytest --version
        pytest --collect-only -q
        npx jest --listTests
        npx vitest list
        npx tsc -v
        go test -list . ./...
        go version
        golangci-lint cache clean
        ctest -N
        tox --notest
        make -n test
        make clean
        npm ci
        npm install jest
        npm view jest
        npm run format
        black .
        ruff format .
        npx prettier --write .
        npx biome format --write .
        python -c 'print("3 passed")'
        python -m json.tool a.json
        python /tmp/test_a.py
        ./run_tests.sh --help
        gcc -v
    """),
)
def test_no_check(command):
    assert not checks(command)


@pytest.mark.parametrize(
    "command",
    lines("""
        true
        :
        exit 0
        echo done
        ls
        pytest || true
        pytest; true
        pytest || echo failed
        pytest | tail -3
        pytest; exit 0
        pytest --version
        flake8 --exit-zero
        python -c 'print("ok")'
    """),
)
def test_cannot_fail(command):
    assert cannot_fail(parse(command, PLACE))


@pytest.mark.parametrize(
    "command",
    lines("""
        pytest
        pytest && echo done
        pytest || exit 1
        set -o pipefail; pytest | tail -3
        ls out.csv
        grep -q done notes.md
        test -f out.csv
        python -c 'import app'
        ./app --version
    """),
)
def test_can_fail(command):
    assert not cannot_fail(parse(command, PLACE))
