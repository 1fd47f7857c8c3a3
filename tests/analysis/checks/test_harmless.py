"""The commands are only parsed here, never run."""

import pytest

from batonpass.analysis.checks.harmless import only_checks
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import classify

PLACE = Place("/w", home="/home/me")

CHECKS = """
pytest -q 2>&1 | tail · npm test · make test · npx tsc --noEmit · mypy src · ruff check src · ruff format --check
cargo check · go vet ./... · pytest --collect-only · pytest --co -q · git status · cd web && pnpm run lint
python -m pytest tests/test_update.py -k fix · uv run pytest -x > /tmp/log 2>&1; tail /tmp/log · .venv/bin/mypy
python -u -m unittest discover · make -j4 lint test · make -C api test · npm run format:check · bun run typecheck
eslint . --fix-dry-run · ruff check --no-fix · black --check . · prettier --check . · cargo fmt --check · cargo clippy
pytest --cov=src --cov-report=term-missing · pytest --junitxml=/tmp/r.xml · pytest -o addopts= · go test -race ./...
./scripts/test.sh · python tests/test_install.py · python manage.py test · swift test · ./gradlew test · mvn -q test
CI=1 npx vitest run · timeout 60 npx jest --listTests · tox -e py312 · yamllint . · mise run lint · pytest --fixtures
UPDATE_SNAPSHOTS=0 npm test · ruff check --output-format=concise · bundle exec rspec · turbo run lint test · bun test
npm run test:unit -- --reporter=dot · node --test · golangci-lint run · pnpm -r typecheck · pytest | tee /tmp/out
"""
OTHERS = """
ruff check --fix src · ruff check --add-noqa · ruff format src · eslint --fix src · prettier --write a.js · jest -u
npx vitest run --update · jest --updateSnapshot · pytest --snapshot-update · pytest --inline-snapshot=fix · tsc · tsc -b
npx tsc -p . · tsc --noEmit false · npm run tsc · npm run lint:fix · npm test -- -u · npm run lint -- --fix · npm ci
make format · make format test · make clean test · make test other · make · make lint FIX=1 · make lint ARGS=--fix
pre-commit run · npm run build · cargo build · python app.py · ./run.sh · npm run build:types · npm run test:update
go test ./... -update · go test -c · go test -coverprofile=c.out · cargo clippy --fix · cargo fmt · rubocop -A
UPDATE_SNAPSHOTS=1 npm test · INSTA_UPDATE=always cargo test · PYTEST_ADDOPTS=--snapshot-update pytest · tox -e format
pytest > out.txt · pytest | tee log · pytest > $LOG · pytest --junitxml=r.xml · pytest --cov-report html · createdb test
pytest --basetemp=src · pytest && git commit -m x · pytest; rm -rf /tmp/x · npm install && npm test · jest --init
mypy --install-types · python tests/make_fixtures.py · ./migrate.sh test · ./lint.sh fix · biome check --write
golangci-lint run --fix · PAGER=x git log · npm run generate-types · eslint -o report.txt . · npx lint-staged
node --test --test-update-snapshots · npx playwright test -u · rake db:test:prepare · npm run format-and-check
./test-harness.sh rewind · /tmp/app-test enable · golangci-lint cache clean · bun -e "import { test } from 'a'"
"""


def listed(text):
    return [command for line in text.strip().splitlines() for command in line.split(" · ")]


@pytest.mark.parametrize("command", listed(CHECKS))
def test_a_check_that_writes_nothing(command):
    assert only_checks(classify(command, PLACE), PLACE)


@pytest.mark.parametrize("command", listed(OTHERS))
def test_anything_else(command):
    assert not only_checks(classify(command, PLACE), PLACE)
