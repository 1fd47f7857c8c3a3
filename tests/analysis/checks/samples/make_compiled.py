"""Make the samples of compiled languages, Ruby and PHP by running the real tools. Run by hand, never by CI.

    python make_compiled.py [TOOL ...]

Needs on PATH: go, gotestsum, golangci-lint (v2), staticcheck; cargo with clippy, rustfmt and nextest; mvn, gradle,
javac; ruby, rake, rspec, rubocop; php, phpunit; cmake, ctest, make, gcc, clang; dotnet (SDK 10). Maven and Gradle
run offline, on Debian's junit4, libsurefire-java and libmaven-{compiler,resources,jar}-plugin-java.
TOOL_FOLDERS, written like PATH, names the install folders that become /tools in the output.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = {}
VERSION_COMMANDS = {}


def tool(name, version_command, rows):
    """A row is (name, files, command, expected), then perhaps a command to run before it, unrecorded."""
    RUNS[name] = rows
    VERSION_COMMANDS[name] = version_command


def ran(passed, failed=0, skipped=0):
    outcome = "failed" if failed else "passed" if passed else "nothing"
    return {"outcome": outcome, "passed": passed, "failed": failed, "skipped": skipped}


def errors(count):
    return {"outcome": "failed", "failed": count}


def each(template, bodies):
    """The template once for each body, with NUM and BODY filled in."""
    return "".join(template.replace("NUM", str(n)).replace("BODY", body) for n, body in enumerate(bodies, 1))


PASSED, FAILED, NOTHING = {"outcome": "passed"}, {"outcome": "failed"}, {"outcome": "nothing"}
SCARY = r'"Error: connection refused\nFAIL: retrying\nTraceback (most recent call last):\n  at main\n"'

# Go


def go(*bodies, folder=".", more=""):
    tests = each("\nfunc TestCaseNUM(t *testing.T) {\n\tBODY\n}\n", bodies)
    files = {"go.mod": "module example.com/calc\n\ngo 1.22\n"}
    files[f"{folder}/calc.go"] = "package calc\n\nfunc Add(a, b int) int { return a + b }\n"
    if bodies or more:
        files[f"{folder}/calc_test.go"] = f'package calc\n\nimport "testing"\n{more}{tests}'
    return files


def go_main(body):
    return go() | {"cmd/main.go": f'package main\n\nimport "fmt"\n\nfunc main() {{\n\t{body}\n}}\n'}


OK, BAD, SKIP = 'if Add(1, 2) != 3 { t.Fatal("wrong") }', 't.Errorf("got %d, want 4", Add(1, 2))', 't.Skip("later")'
GOOD, MIXED, RED, SKIPPED = go(OK, OK, OK), go(OK, OK, SKIP), go(OK, BAD, OK), go(SKIP, SKIP)
BROKEN = go(OK, "missing()")
MANY = go(OK, OK, folder="a") | go(folder="b") | go(OK, folder="c")
MANY_RED, MANY_BROKEN = MANY | go(OK, BAD, folder="a"), MANY | go("missing()", folder="a")
PANIC, LOUD = go(OK, "var m map[int]int; m[1] = 1"), go(OK, f"print({SCARY})")
EXITS = go(OK, more='import "os"\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(1) }\n')
SUBTESTS = go(f't.Run("a", func(t *testing.T) {{ {OK} }}); t.Run("b", func(t *testing.T) {{ {BAD} }})')
HANGS = go(OK, "time.Sleep(time.Minute)", more='import "time"\n')
BENCH = go(more="func BenchmarkAdd(b *testing.B) { for range b.N { Add(1, 2) } }\n")
tool("go-test", "go version", [
    ("all pass", GOOD, "go test", PASSED),
    ("all pass, every package", GOOD, "go test ./...", PASSED),
    ("all pass, verbose", GOOD, "go test -v ./...", ran(3)),
    ("cached", GOOD, "go test ./...", PASSED, "go test ./..."),
    ("cached, verbose", GOOD, "go test -v ./...", ran(3), "go test -v ./..."),
    ("some skipped", MIXED, "go test ./...", PASSED),
    ("some skipped, verbose", MIXED, "go test -v ./...", ran(2, 0, 1)),
    ("one fails", RED, "go test", FAILED),
    ("one fails, every package", RED, "go test ./...", FAILED),
    ("one fails, verbose", RED, "go test -v ./...", ran(2, 1)),
    ("a subtest fails, verbose", SUBTESTS, "go test -v ./...", FAILED),
    ("compile error", BROKEN, "go test ./...", FAILED),
    ("missing import", go(OK, more='import _ "example.com/calc/gone"\n'), "go test ./...", FAILED),
    ("vet fails", go('t.Logf("%d", "x")'), "go test ./...", FAILED),
    ("all skipped, which the output does not show", SKIPPED, "go test ./...", NOTHING),
    ("all skipped, verbose", SKIPPED, "go test -v ./...", ran(0, 0, 2)),
    ("no test files", go(), "go test ./...", NOTHING),
    ("no test files, coverage", go(), "go test -cover ./...", NOTHING),
    ("no packages", {"go.mod": GOOD["go.mod"]}, "go test ./...", NOTHING),
    ("missing folder", GOOD, "go test ./gone/...", NOTHING),
    ("filter selects nothing", GOOD, "go test -run Nope ./...", NOTHING),
    ("filter selects nothing, this folder", GOOD, "go test -run Nope", NOTHING),
    ("filter selects nothing, verbose", GOOD, "go test -v -run Nope ./...", NOTHING),
    ("filter selects nothing, coverage", GOOD, "go test -cover -run Nope ./...", NOTHING),
    ("filter selects tests in one package", MANY, "go test -run Case2 ./...", PASSED),
    ("only lists", GOOD, "go test -list . ./...", NOTHING),
    ("only benchmarks", BENCH, "go test -bench . -benchtime 10x ./...", NOTHING),
    ("packages pass", MANY, "go test ./...", PASSED),
    ("packages pass, verbose", MANY, "go test -v ./...", ran(3)),
    ("packages pass, coverage", MANY, "go test -cover ./...", PASSED),
    ("first package fails", MANY_RED, "go test ./...", FAILED),
    ("first package fails, verbose", MANY_RED, "go test -v ./...", ran(2, 1)),
    ("first package fails, coverage", MANY_RED, "go test -cover ./...", FAILED),
    ("first package does not compile", MANY_BROKEN, "go test ./...", FAILED),
    ("panic", PANIC, "go test ./...", FAILED),
    ("timeout", HANGS, "go test -timeout 1s ./...", FAILED),
    ("tests pass, TestMain exits 1", EXITS, "go test -v ./...", ran(1) | FAILED),
    ("scary words", LOUD, "go test -v ./...", ran(2)),
    ("json, passes", go(OK), "go test -json ./...", ran(1)),
    ("json, fails", go(BAD), "go test -json ./...", ran(0, 1)),
])  # fmt: skip
tool("gotestsum", "dpkg-query -W gotestsum", [
    ("all pass", GOOD, "gotestsum", ran(3)),
    ("some skipped", MIXED, "gotestsum", ran(2, 0, 1)),
    ("one fails", RED, "gotestsum", ran(2, 1)),
    ("compile error", BROKEN, "gotestsum", FAILED),
    ("all skipped", SKIPPED, "gotestsum", ran(0, 0, 2)),
    ("filter selects nothing", GOOD, "gotestsum -- -run Nope ./...", ran(0)),
    ("test names, passes", GOOD, "gotestsum --format testname", ran(3)),
    ("test names, fails", RED, "gotestsum --format testname", ran(2, 1)),
    ("dots", GOOD, "gotestsum --format dots", ran(3)),
    ("colour, passes", GOOD, "gotestsum --no-color=false", ran(3)),
    ("colour, fails", RED, "gotestsum --no-color=false", ran(2, 1)),
    ("packages pass", MANY, "gotestsum", ran(3)),
    ("first package fails", MANY_RED, "gotestsum", ran(2, 1)),
    ("tests pass, TestMain exits 1", EXITS, "gotestsum", FAILED),
    ("scary words", LOUD, "gotestsum --format standard-verbose", ran(2)),
])  # fmt: skip

CLEAN, BROKEN = go_main('fmt.Println("hi")'), go_main("x := 1\n\tfmt.Println(missing)")
SUSPECT = go_main('fmt.Printf("%d\\n", "x")')
FIXABLE, PARTLY = go_main('fmt.Println(  "hi")'), go_main('fmt.Println(  1)\n\tfmt.Printf("%d", "x")')
FORMATS = {".golangci.yml": 'version: "2"\nformatters:\n  enable: [gofmt]\n'}
tool("go-build", "go version", [
    ("clean", CLEAN, "go build ./...", PASSED),
    ("errors", BROKEN, "go build ./...", FAILED),
    ("syntax error", go_main("fmt.Println("), "go build ./...", FAILED),
    ("missing module", go() | {"x.go": 'package calc\nimport _ "example.com/gone"\n'}, "go build ./...", FAILED),
    ("no go.mod", {"x.go": "package x\n"}, "go build ./...", FAILED),
])  # fmt: skip
tool("go-vet", "go version", [
    ("clean", CLEAN, "go vet ./...", PASSED),
    ("errors", SUSPECT, "go vet ./...", FAILED),
    ("compile error", BROKEN, "go vet ./...", FAILED),
])  # fmt: skip
tool("staticcheck", "staticcheck -version", [
    ("clean", CLEAN, "staticcheck ./...", PASSED),
    ("errors", SUSPECT, "staticcheck ./...", FAILED),
    ("errors, stylish", SUSPECT, "staticcheck -f stylish ./...", errors(1)),
    ("compile error", BROKEN, "staticcheck ./...", FAILED),
    ("warnings only", SUSPECT, "staticcheck -fail none ./...", PASSED),
])  # fmt: skip
# The build from conda-forge does not know its own version.
tool("golangci-lint", "ls $(dirname $(command -v golangci-lint))/../conda-meta | grep golangci", [
    ("clean", CLEAN, "golangci-lint run", errors(0) | PASSED),
    ("errors", SUSPECT, "golangci-lint run ./...", errors(1)),
    ("compile error", BROKEN, "golangci-lint run", errors(1)),
    ("colour, clean", CLEAN, "golangci-lint run --color always", errors(0) | PASSED),
    ("colour, errors", SUSPECT, "golangci-lint run --color always", errors(1)),
    ("errors, told to exit 0", SUSPECT, "golangci-lint run --issues-exit-code 0", errors(1)),
    ("all fixed", FIXABLE | FORMATS, "golangci-lint run --fix", errors(0) | PASSED),
    ("some left", PARTLY | FORMATS, "golangci-lint run --fix", errors(1)),
    ("old configuration", CLEAN | {".golangci.yml": "linters:\n  enable: [govet]\n"}, "golangci-lint run", FAILED),
])  # fmt: skip

# Rust


def crate(source, name="calc", folder="."):
    manifest = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
    return {f"{folder}/Cargo.toml": manifest, f"{folder}/src/lib.rs": source}


def rust(*bodies, doc="", **where):
    doc = doc and f"/// ```\n/// {doc}\n/// ```\n"
    add = "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n"
    return crate(doc + add + each("#[test]\nBODY\n", bodies).replace("fn f", "fn case_").format(*range(1, 9)), **where)


OK, BAD = "fn f{}() {{ assert_eq!(add(1, 2), 3); }}", "fn f{}() {{ assert_eq!(add(1, 2), 4); }}"
SKIP = "#[ignore]\n" + OK
GOOD, MIXED, RED, SKIPPED = rust(OK, OK, OK), rust(OK, OK, SKIP), rust(OK, BAD, OK), rust(SKIP, SKIP)
BROKEN, ABORTS = rust("fn f{}() {{ missing(); }}"), rust(OK, "fn f{}() {{ std::process::abort(); }}")
LOUD = rust(OK, "fn f{}() {{ println!(" + SCARY + "); }}", "#[should_panic]\n" + BAD)
API = {"tests/api.rs": "#[test]\nfn adds() { assert_eq!(calc::add(2, 2), 4); }\n"}
DOC = "assert_eq!(calc::add(1, 1), 2);"
KINDS, KINDS_RED = rust(OK, OK, doc=DOC) | API, rust(OK, BAD, doc=DOC) | API
MANY = {"Cargo.toml": '[workspace]\nmembers = ["a", "b"]\nresolver = "2"\n'}
MANY |= rust(OK, OK, name="a", folder="a") | rust(OK, name="b", folder="b")
MANY_RED = MANY | rust(OK, BAD, name="a", folder="a")
tool("cargo-test", "cargo -V", [
    ("all pass", GOOD, "cargo test", ran(3)),
    ("some skipped", MIXED, "cargo test", ran(2, 0, 1)),
    ("one fails", RED, "cargo test", ran(2, 1)),
    ("compile error", BROKEN, "cargo test", FAILED),
    ("all skipped", SKIPPED, "cargo test", ran(0, 0, 2)),
    ("no tests", rust(), "cargo test", ran(0)),
    ("filter selects nothing", KINDS, "cargo test nope", ran(0)),
    ("filter selects one", KINDS, "cargo test case_1", ran(1)),
    ("only builds", GOOD, "cargo test --no-run", NOTHING),
    ("only lists", GOOD, "cargo test -- --list", NOTHING),
    ("quiet, passes", KINDS, "cargo test -q", ran(4)),
    ("quiet, fails", RED, "cargo test -q", ran(2, 1)),
    ("colour, passes", GOOD, "cargo test --color always -- --color always", ran(3)),
    ("colour, fails", RED, "cargo test --color always -- --color always", ran(2, 1)),
    ("unit, integration and doc tests pass", KINDS, "cargo test", ran(4)),
    ("first binary fails", KINDS_RED, "cargo test", ran(1, 1)),
    ("first binary fails, the rest run", KINDS_RED, "cargo test --no-fail-fast", ran(3, 1)),
    ("first binary fails, the rest run, quiet", KINDS_RED, "cargo test -q --no-fail-fast", ran(3, 1)),
    ("doc test fails", rust(OK, doc="assert_eq!(calc::add(1, 1), 3);"), "cargo test", ran(1, 1)),
    ("workspace passes", MANY, "cargo test --workspace", ran(3)),
    ("first crate fails, the rest run", MANY_RED, "cargo test --workspace --no-fail-fast", ran(2, 1)),
    ("passes with a warning", rust("fn f{}() {{ let x = 1; }}"), "cargo test", ran(1)),
    ("crash", ABORTS, "cargo test", FAILED),
    ("first binary crashes, the rest pass", ABORTS | API, "cargo test --no-fail-fast", FAILED),
    ("scary words", LOUD, "cargo test -- --nocapture", ran(3)),
])  # fmt: skip
tool("cargo-nextest", "cargo nextest --version", [
    ("all pass", GOOD, "cargo nextest run", ran(3)),
    ("some skipped", MIXED, "cargo nextest run", ran(2, 0, 1)),
    ("one fails", RED, "cargo nextest run --no-fail-fast", ran(2, 1)),
    ("one fails, the rest do not run", RED, "cargo nextest run -j 1", ran(1, 1)),
    ("compile error", BROKEN, "cargo nextest run", FAILED),
    ("all skipped", SKIPPED, "cargo nextest run", ran(0, 0, 2)),
    ("filter selects nothing", GOOD, "cargo nextest run nope", ran(0, 0, 3)),
    ("no tests, allowed", rust(), "cargo nextest run --no-tests pass", ran(0)),
    ("quiet", GOOD, "cargo nextest run --status-level fail --cargo-quiet", ran(3)),
    ("colour, passes", GOOD, "cargo nextest run --color always", ran(3)),
    ("colour, fails", RED, "cargo nextest run --color always --no-fail-fast", ran(2, 1)),
    ("first crate fails", MANY_RED, "cargo nextest run --workspace --no-fail-fast", ran(2, 1)),
    ("crash", ABORTS, "cargo nextest run --no-fail-fast", ran(1, 1)),
    ("scary words", LOUD, "cargo nextest run --no-capture", ran(3)),
])  # fmt: skip

CLEAN, BROKEN = rust(), crate('pub fn f() -> i32 {\n    missing();\n    "x"\n}\n')
WARNS, LINTED = crate("pub fn f() {\n    let x = 1;\n}\n"), crate("pub fn f() -> i32 {\n    return 1;\n}\n")
PARTLY = crate("#![deny(dead_code)]\nfn f() -> i32 {\n    return 1;\n}\n")
for verb in ("build", "check"):
    tool(f"cargo-{verb}", "cargo -V", [
        ("clean", CLEAN, f"cargo {verb}", PASSED),
        ("up to date", CLEAN, f"cargo {verb}", PASSED, f"cargo {verb}"),
        ("release", CLEAN, f"cargo {verb} --release", PASSED),
        ("quiet", CLEAN, f"cargo {verb} -q", PASSED),
        ("errors", BROKEN, f"cargo {verb}", errors(2)),
        ("errors, short", BROKEN, f"cargo {verb} --message-format short", errors(2)),
        ("warnings only", WARNS, f"cargo {verb}", PASSED),
        ("colour, clean", CLEAN, f"cargo {verb} --color always", PASSED),
        ("colour, errors", BROKEN, f"cargo {verb} --color always", errors(2)),
        ("no manifest", {}, f"cargo {verb}", FAILED),
    ])  # fmt: skip
tool("cargo-clippy", "cargo clippy -V", [
    ("clean", CLEAN, "cargo clippy --all-targets -- -D warnings", PASSED),
    ("warnings only", LINTED, "cargo clippy", PASSED),
    ("errors", LINTED, "cargo clippy -- -D warnings", errors(1)),
    ("colour, errors", LINTED, "cargo clippy --color always -- -D warnings", errors(1)),
    ("all fixed", LINTED, "cargo clippy --fix --allow-no-vcs", PASSED),
    ("a warning left", PARTLY, "cargo clippy --lib --fix --allow-no-vcs", PASSED),
    ("errors left", BROKEN, "cargo clippy --lib --fix --allow-no-vcs", errors(2)),
])  # fmt: skip
tool("cargo-fmt", "cargo fmt --version", [
    ("clean", CLEAN, "cargo fmt --check", PASSED),
    ("errors", crate("pub fn f( ){}\n"), "cargo fmt --check", FAILED),
    ("colour, errors", crate("pub fn f( ){}\n"), "cargo fmt --all -- --check --color always", FAILED),
    ("syntax error", crate("pub fn f( {\n"), "cargo fmt --check", FAILED),
    ("all fixed", crate("pub fn f( ){}\n"), "cargo fmt", PASSED),
])  # fmt: skip

# Ruby


def rspec(*bodies, before="", name="calc"):
    cases = each('  it "adds NUM" do\n    BODY\n  end\n', bodies)
    return {f"spec/{name}_spec.rb": f'{before}\nRSpec.describe "{name}" do\n{cases}end\n'}


OK, BAD, SKIP = "expect(1 + 2).to eq(3)", "expect(1 + 2).to eq(4)", 'skip "later"'
GOOD, RED = rspec(OK, OK, OK), rspec(OK, BAD, OK)
tool("rspec", "rspec --version", [
    ("all pass", GOOD, "rspec", ran(3)),
    ("one example", rspec(OK), "rspec", ran(1)),
    ("some skipped", rspec(OK, OK, SKIP), "rspec", ran(2, 0, 1)),
    ("a pending example fails as expected", rspec(OK, f'pending "later"; {BAD}'), "rspec", ran(1, 0, 1)),
    ("one fails", RED, "rspec", ran(2, 1)),
    ("load error", rspec(OK, before='require "gone"'), "rspec", ran(0, 1)),
    ("all skipped", rspec(SKIP, SKIP), "rspec", ran(0, 0, 2)),
    ("filter selects nothing", GOOD, "rspec -e nope", ran(0)),
    ("no tests", {}, "rspec", ran(0)),
    ("dry run", GOOD, "rspec --dry-run", NOTHING),
    ("documentation, passes", GOOD, "rspec --format documentation", ran(3)),
    ("documentation, fails", RED, "rspec -fd", ran(2, 1)),
    ("colour, passes", GOOD, "rspec --force-color", ran(3)),
    ("colour, fails", RED, "rspec --force-color", ran(2, 1)),
    ("first file fails", rspec(BAD, name="a") | GOOD, "rspec", ran(3, 1)),
    ("tests pass, a hook raises", rspec(OK, before='RSpec.configure { |c| c.after(:suite) { raise "boom" } }'),
        "rspec", ran(1, 1)),
    ("tests pass, exit hook fails", rspec(OK, before='at_exit { abort "too little coverage" }'), "rspec",
        ran(1) | FAILED),
    ("scary words", rspec(OK, f"puts {SCARY}"), "rspec", ran(2)),
])  # fmt: skip


def minitest(*bodies, before=""):
    cases = each("  def test_NUM\n    BODY\n  end\n", bodies)
    source = f'require "minitest/autorun"\n{before}\nclass CalcTest < Minitest::Test\n{cases}end\n'
    rakefile = 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n'
    return {"test/calc_test.rb": source, "Rakefile": rakefile}


OK, BAD, RUBY = "assert_equal 3, 1 + 2", "assert_equal 4, 1 + 2", "ruby -Itest test/calc_test.rb"
GOOD, RED = minitest(OK, OK, OK), minitest(OK, BAD, OK)
tool("minitest", "ruby -rminitest -e 'puts Minitest::VERSION'", [
    ("all pass", GOOD, RUBY, ran(3)),
    ("some skipped", minitest(OK, OK, SKIP), RUBY, ran(2, 0, 1)),
    ("one fails", RED, RUBY, ran(2, 1)),
    ("one raises", minitest(OK, 'raise "boom"'), RUBY, ran(1, 1)),
    ("load error", minitest(OK, before='require "gone"'), RUBY, FAILED),
    ("all skipped", minitest(SKIP, SKIP), RUBY, ran(0, 0, 2)),
    ("filter selects nothing", GOOD, f"{RUBY} -n /nope/", ran(0)),
    ("verbose, passes", GOOD, f"{RUBY} -v", ran(3)),
    ("verbose, fails", RED, f"{RUBY} -v", ran(2, 1)),
    ("rake, passes", GOOD, "rake test", ran(3)),
    ("rake, fails", RED, "rake test", ran(2, 1)),
    ("rake, no tests", {"Rakefile": GOOD["Rakefile"]}, "rake test", NOTHING),
    ("tests pass, a hook raises", minitest(OK, before='Minitest.after_run { raise "boom" }'), RUBY, ran(1) | FAILED),
    ("scary words", minitest(OK, f"puts {SCARY}"), RUBY, ran(2)),
])  # fmt: skip


def ruby(source):
    settings = "AllCops:\n  NewCops: disable\n  SuggestExtensions: false\n"
    return {".rubocop.yml": settings, "calc.rb": f"# frozen_string_literal: true\n\n{source}\n"}


CLEAN, FIXABLE, PARTLY = ruby("puts 'hi'"), ruby('puts "hi"'), ruby('$x = 1\nputs "hi"')
tool("rubocop", "rubocop --version", [
    ("clean", CLEAN, "rubocop", errors(0) | PASSED),
    ("errors", PARTLY, "rubocop", errors(2)),
    ("syntax error", ruby("def f("), "rubocop", errors(1)),
    ("warnings only", FIXABLE, "rubocop --fail-level error", PASSED),
    ("quiet, clean", CLEAN, "rubocop --format quiet", PASSED),
    ("simple, errors", PARTLY, "rubocop --format simple", errors(2)),
    ("colour, clean", CLEAN, "rubocop --color", errors(0) | PASSED),
    ("colour, errors", PARTLY, "rubocop --color", errors(2)),
    ("all fixed", FIXABLE, "rubocop -a", errors(0) | PASSED),
    ("some left", PARTLY, "rubocop -A", errors(1)),
    ("no files", {".rubocop.yml": CLEAN[".rubocop.yml"]}, "rubocop", NOTHING),
])  # fmt: skip

# PHP


def php(*bodies, name="Calc"):
    cases = each("  public function testCaseNUM(): void { BODY; }\n", bodies)
    return {f"tests/{name}Test.php": f"<?php\nclass {name}Test extends PHPUnit\\Framework\\TestCase {{\n{cases}}}\n"}


OK, BAD, SKIP = "$this->assertSame(3, 1 + 2)", "$this->assertSame(4, 1 + 2)", '$this->markTestSkipped("later")'
GOOD, RED = php(OK, OK, OK), php(OK, BAD, OK)
tool("phpunit", "phpunit --version", [
    ("all pass", GOOD, "phpunit tests", ran(3)),
    ("one test", php(OK), "phpunit tests", ran(1)),
    ("some skipped", php(OK, OK, SKIP), "phpunit tests", ran(2, 0, 1)),
    ("one incomplete", php(OK, "$this->markTestIncomplete()"), "phpunit tests", ran(1, 0, 1)),
    ("one fails", RED, "phpunit tests", ran(2, 1)),
    ("one raises", php(OK, "missing()"), "phpunit tests", ran(1, 1)),
    ("syntax error", php("missing("), "phpunit tests", FAILED),
    ("all skipped", php(SKIP, SKIP), "phpunit tests", ran(0, 0, 2)),
    ("filter selects nothing", GOOD, "phpunit --filter nope tests", NOTHING),
    ("missing folder", GOOD, "phpunit gone", NOTHING),
    ("testdox, passes", GOOD, "phpunit --testdox tests", ran(3)),
    ("testdox, fails", RED, "phpunit --testdox tests", ran(2, 1)),
    ("colour, passes", GOOD, "phpunit --colors=always tests", ran(3)),
    ("colour, fails", RED, "phpunit --colors=always tests", ran(2, 1)),
    ("first file fails", php(BAD, name="Api") | GOOD, "phpunit tests", ran(3, 1)),
    ("a warning", php(OK, f'$this->addWarning("old"); {OK}'), "phpunit tests", ran(2)),
    ("risky", php(OK, "$x = 1"), "phpunit tests", ran(2)),
    ("tests pass, risky ones fail the run", php(OK, "$x = 1"), "phpunit --fail-on-risky tests", ran(2) | FAILED),
    ("crash", php(OK, 'ini_set("memory_limit", "16M"); str_repeat("x", 1 << 26)'), "phpunit tests", FAILED),
    ("scary words", php(OK, f"echo {SCARY}; {OK}"), "phpunit tests", ran(2)),
])  # fmt: skip
tool("php-lint", "php --version", [
    ("clean", {"a.php": "<?php\necho 1;\n"}, "php -l a.php", PASSED),
    ("errors", {"a.php": "<?php\necho (;\n"}, "php -l a.php", FAILED),
    ("warnings only", {"a.php": "<?php\nuse Foo;\n"}, "php -l a.php", PASSED),
    ("missing file", {}, "php -l a.php", FAILED),
])  # fmt: skip

# C


def cmake(*tests, source="int main(void) { return 0; }\n"):
    """A test is a shell command, or a pair of one and its CTest properties."""
    text = "cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\n"
    text += "add_compile_options(-Wall)\nadd_executable(calc main.c)\n"
    for n, test in enumerate(tests, 1):
        command, properties = test if isinstance(test, tuple) else (test, "")
        text += f"add_test(NAME case{n} COMMAND {command})\n"
        text += f"set_tests_properties(case{n} PROPERTIES SKIP_RETURN_CODE 77 {properties})\n"
    return {"CMakeLists.txt": text, "main.c": source}


OK, BAD, SKIP, OFF = "true", 'sh -c "echo got 3, want 4; exit 1"', 'sh -c "exit 77"', ("true", "DISABLED ON")
GOOD, RED = cmake(OK, OK, OK), cmake(BAD, OK, OK)
CTEST, CONFIGURE, BUILD = "ctest --test-dir build", "cmake -B build", "cmake --build build"
BUILT = f"{CONFIGURE} && {BUILD}"
tool("ctest", "ctest --version", [(*row, CONFIGURE) for row in [
    ("all pass", GOOD, CTEST, ran(3)),
    ("some skipped", cmake(OK, OK, SKIP), CTEST, ran(2, 0, 1)),
    ("some disabled", cmake(OK, OK, OFF), CTEST, ran(2, 0, 1)),
    ("first fails", RED, CTEST, ran(2, 1)),
    ("first fails, with output", RED, f"{CTEST} --output-on-failure", ran(2, 1)),
    ("not built", cmake("calc"), CTEST, ran(0, 1)),
    ("all skipped", cmake(SKIP, SKIP), CTEST, ran(0, 0, 2)),
    ("all disabled", cmake(OFF, OFF), CTEST, NOTHING),
    ("filter selects nothing", GOOD, f"{CTEST} -R nope", NOTHING),
    ("wrong folder", GOOD, "ctest", NOTHING),
    ("only lists", GOOD, f"{CTEST} -N", NOTHING),
    ("quiet, passes", GOOD, f"{CTEST} -Q", PASSED),
    ("quiet, fails", RED, f"{CTEST} -Q", FAILED),
    ("verbose", GOOD, f"{CTEST} -V", ran(3)),
    ("labels", cmake(OK, (OK, "LABELS unit")), f"{CTEST} -j 2", ran(2)),
    ("colour, passes", GOOD, f"CLICOLOR_FORCE=1 {CTEST}", ran(3)),
    ("colour, fails", RED, f"CLICOLOR_FORCE=1 {CTEST}", ran(2, 1)),
    ("timeout", cmake("sleep 9", OK), f"{CTEST} --timeout 1", ran(1, 1)),
    ("make, passes", GOOD, "make -C build test", ran(3)),
    ("make, fails", RED, "make -C build test", ran(2, 1)),
    ("scary words", cmake(f"printf {SCARY}"), f"{CTEST} -V", ran(1)),
]] + [
    ("crash", cmake("calc", OK, source="#include <stdlib.h>\nint main(void) { abort(); }\n"), CTEST, ran(1, 1), BUILT),
])  # fmt: skip

CLEAN, WARNS = cmake(), cmake(source="int main(void) {\n  int x;\n  return 0;\n}\n")
BROKEN = cmake(source="int main(void) {\n  a = 1;\n  return b;\n}\n")
UNLINKED = cmake(source="int gone(void);\nint main(void) { return gone(); }\n")
tool("cmake-build", "cmake --version", [
    ("clean", CLEAN, BUILD, PASSED, CONFIGURE),
    ("up to date", CLEAN, BUILD, PASSED, BUILT),
    ("errors", BROKEN, BUILD, FAILED, CONFIGURE),
    ("link error", UNLINKED, BUILD, FAILED, CONFIGURE),
    ("warnings only", WARNS, BUILD, PASSED, CONFIGURE),
    ("colour, clean", CLEAN, f"CLICOLOR_FORCE=1 {BUILD}", PASSED, CONFIGURE),
    ("colour, errors", BROKEN, f"CLICOLOR_FORCE=1 {BUILD}", FAILED, f"{CONFIGURE} -DCMAKE_COLOR_DIAGNOSTICS=ON"),
    ("not configured", CLEAN, BUILD, FAILED),
])  # fmt: skip
for cc, one, two in (("gcc", FAILED, FAILED), ("clang", errors(1), errors(2))):
    tool(cc, f"{cc} --version", [
        ("clean", CLEAN, f"{cc} -Wall main.c -o calc", PASSED),
        ("errors", BROKEN, f"{cc} -Wall main.c -o calc", two),
        ("link error", UNLINKED, f"{cc} main.c -o calc", FAILED),
        ("missing header", {"main.c": '#include "gone.h"\n'}, f"{cc} -c main.c", one),
        ("missing file", {}, f"{cc} main.c", FAILED),
        ("warnings only", WARNS, f"{cc} -Wall -c main.c", PASSED),
        ("warnings as errors", WARNS, f"{cc} -Wall -Werror -c main.c", one),
        ("colour, errors", BROKEN, f"{cc} -fdiagnostics-color=always -fsyntax-only main.c", two),
    ])  # fmt: skip

# Java


def java(*bodies, folder=".", name="Calc"):
    """A body that is None makes a skipped test."""
    cases = "".join(
        f"  {'@Ignore' if body is None else ''} @Test public void case{n}() {{ {body or ''} }}\n"
        for n, body in enumerate(bodies, 1)
    )
    files = {f"{folder}/src/main/java/Calc.java": "class Calc { static int add(int a, int b) { return a + b; } }\n"}
    if bodies:
        source = f"import org.junit.*;\npublic class {name}Test {{\n{cases}}}\n"
        files[f"{folder}/src/test/java/{name}Test.java"] = source
    return files


def pom(name="calc", folder=".", more=""):
    plugins = "".join(
        f"<plugin><artifactId>maven-{plugin}-plugin</artifactId><version>{version}</version></plugin>"
        for plugin, version in {
            "compiler": "3.10.1",
            "resources": "3.3.0",
            "surefire": "2.22.3",
            "jar": "3.3.0",
        }.items()
    )
    return {
        ".mvn/maven.config": "--offline\n",
        f"{folder}/pom.xml": f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>{name}</artifactId><version>1.0</version>{more}
<properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
<maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
<scope>test</scope></dependency></dependencies><build><plugins>{plugins}</plugins></build></project>
""",
    }


OK, BAD, SKIP = "Assert.assertEquals(3, Calc.add(1, 2));", "Assert.assertEquals(4, Calc.add(1, 2));", None
GOOD, MIXED, RED, SKIPPED = java(OK, OK, OK), java(OK, OK, SKIP), java(OK, BAD, OK), java(SKIP, SKIP)
BROKEN, EXITS, LOUD = java("missing();"), java("System.exit(1);"), java(OK, f"System.out.println({SCARY});")
MANY = java(OK, OK, folder="a") | java(OK, folder="b")
MANY_RED = MANY | java(OK, BAD, folder="a")
UNSOUND = {"src/main/java/Calc.java": 'class Calc {\n  int a = "x";\n  int b = missing;\n}\n'}
WARNS = {"src/main/java/Calc.java": "class Calc {\n  Integer a = new Integer(1);\n}\n"}
MODULES = pom(more="<packaging>pom</packaging><modules><module>a</module><module>b</module></modules>")
MODULES |= pom("a", "a") | pom("b", "b")
tool("maven", "mvn -v", [(name, pom() | files, *rest) for name, files, *rest in [
    ("all pass", GOOD, "mvn test", ran(3)),
    ("all pass, batch mode", GOOD, "mvn -B test", ran(3)),
    ("all pass, verify", GOOD, "mvn -B verify", ran(3)),
    ("some skipped", MIXED, "mvn -B test", ran(2, 0, 1)),
    ("one fails", RED, "mvn -B test", ran(2, 1)),
    ("one raises", java(OK, "throw new IllegalStateException();"), "mvn -B test", ran(1, 1)),
    ("compile error", BROKEN, "mvn -B test", FAILED),
    ("all skipped", SKIPPED, "mvn -B test", ran(0, 0, 2)),
    ("no tests", java(), "mvn -B test", NOTHING),
    ("filter selects nothing", GOOD, "mvn -B test -Dtest=Nope", NOTHING),
    ("filter selects nothing, allowed", GOOD, "mvn -B test -Dtest=Nope -DfailIfNoTests=false", NOTHING),
    ("told to skip tests", GOOD, "mvn -B test -DskipTests", NOTHING),
    ("told to skip tests, verify", GOOD, "mvn -B verify -Dmaven.test.skip=true", NOTHING),
    ("told to skip tests, quiet", GOOD, "mvn -B -q test -DskipTests", NOTHING),
    ("quiet, passes", GOOD, "mvn -q test", PASSED),
    ("quiet, fails", RED, "mvn -q test", ran(2, 1)),
    ("colour, passes", GOOD, "mvn -Dstyle.color=always test", ran(3)),
    ("colour, fails", RED, "mvn -Dstyle.color=always test", ran(2, 1)),
    ("two classes pass", GOOD | java(OK, name="Api"), "mvn -B test", ran(4)),
    ("first class fails", GOOD | java(BAD, name="Api"), "mvn -B test -Dsurefire.runOrder=alphabetical", ran(3, 1)),
    ("modules pass", MODULES | MANY, "mvn -B test", ran(3)),
    ("one module has no tests", MODULES | java(OK, folder="a") | java(folder="b"), "mvn -B test", ran(1)),
    ("first module fails", MODULES | MANY_RED, "mvn -B test", ran(1, 1)),
    ("first module fails, the rest run", MODULES | MANY_RED, "mvn -B test --fail-at-end", ran(2, 1)),
    ("one fails, told to exit 0", RED, "mvn -B test -Dmaven.test.failure.ignore", ran(2, 1)),
    ("crash", EXITS, "mvn -B test", FAILED),
    ("scary words", LOUD, "mvn -B test", ran(2)),
    ("compile, clean", java(), "mvn -B compile", PASSED),
    ("compile, errors", UNSOUND, "mvn -B compile", errors(2)),
    ("compile, warnings only", WARNS, "mvn -B compile -Dmaven.compiler.showWarnings", PASSED),
]])  # fmt: skip


def gradle(folder=".", more=""):
    jars = "files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')"
    build = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation {jars} }}\n{more}\n"
    settings = "rootProject.name = 'calc'\ngradle.startParameter.offline = true\n"
    return {"settings.gradle": settings, f"{folder}/build.gradle": build}


EVENTS = gradle(more="test { testLogging { events 'passed', 'skipped', 'failed'; showStandardStreams = true } }")
MODULES = gradle("a") | gradle("b") | {"build.gradle": ""}
MODULES["settings.gradle"] += "include 'a', 'b'\n"
tool("gradle", "gradle --version", [(name, gradle() | files, *rest) for name, files, *rest in [
    ("all pass", GOOD, "gradle test", PASSED),
    ("all pass, build", GOOD, "gradle build", PASSED),
    ("all pass, no daemon", GOOD, "gradle --no-daemon test", PASSED),
    ("up to date", GOOD, "gradle test", PASSED, "gradle test"),
    ("from the cache", GOOD, "gradle --build-cache clean test", PASSED, "gradle --build-cache test"),
    ("some skipped", MIXED, "gradle test", PASSED),
    ("some skipped, each test shown", MIXED | EVENTS, "gradle test", ran(2, 0, 1)),
    ("one fails", RED, "gradle test", ran(2, 1)),
    ("one fails, one skipped, each test shown", java(OK, BAD, SKIP) | EVENTS, "gradle test", ran(1, 1, 1)),
    ("compile error", BROKEN, "gradle test", FAILED),
    ("all skipped, which the output does not show", SKIPPED, "gradle test", NOTHING),
    ("all skipped, each test shown", SKIPPED | EVENTS, "gradle test", ran(0, 0, 2)),
    ("no tests", java(), "gradle test", NOTHING),
    ("filter selects nothing", GOOD, "gradle test --tests Nope", NOTHING),
    ("told to skip tests", GOOD, "gradle build -x test", NOTHING),
    ("task disabled", GOOD | gradle(more="test.enabled = false"), "gradle test", NOTHING),
    ("dry run", GOOD, "gradle test --dry-run", NOTHING),
    ("quiet, passes", GOOD, "gradle -q test", PASSED),
    ("quiet, fails", RED, "gradle -q test", ran(2, 1)),
    ("colour, passes", GOOD, "gradle test --console colored", PASSED),
    ("colour, fails", RED, "gradle test --console colored", ran(2, 1)),
    ("rich console, passes", GOOD, "gradle test --console rich", PASSED),
    ("modules pass", MODULES | MANY, "gradle test", PASSED),
    ("one module has no tests", MODULES | java(OK, folder="a") | java(folder="b"), "gradle test", PASSED),
    ("first module fails, the rest run", MODULES | MANY_RED, "gradle test --continue", FAILED),
    ("one fails, told to exit 0", RED | gradle(more="test.ignoreFailures = true"), "gradle test", ran(2, 1)),
    ("crash", EXITS, "gradle test", FAILED),
    ("scary words", LOUD | EVENTS, "gradle test", ran(2)),
    ("compile, clean", java(), "gradle compileJava", PASSED),
    ("compile, errors", UNSOUND, "gradle compileJava", errors(2)),
    ("compile, warnings only", WARNS, "gradle compileJava", PASSED),
]])  # fmt: skip
tool("javac", "javac -version", [
    ("clean", java(), "javac -d out src/main/java/Calc.java", PASSED),
    ("errors", UNSOUND, "javac -d out src/main/java/Calc.java", errors(2)),
    ("warnings only", WARNS, "javac -Xlint:all -d out src/main/java/Calc.java", PASSED),
    ("warnings as errors", WARNS, "javac -Werror -d out src/main/java/Calc.java", errors(1)),
    ("missing file", {}, "javac Calc.java", FAILED),
])  # fmt: skip

# .NET. xUnit and the like need NuGet, so a small adapter hands the tests to the SDK's own runner, VSTest.

ADAPTER = """using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://tiny";
  static Type Tests(string source) => Assembly.LoadFrom(source).GetType("CalcTests");
  static IEnumerable<TestCase> Find(IEnumerable<string> sources) =>
    from s in sources from m in Tests(s).GetMethods() where m.IsStatic
    select new TestCase("CalcTests." + m.Name, new Uri(Id), s);
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink to) {
    foreach (var test in Find(s)) to.SendTestCase(test);
  }
  public void RunTests(IEnumerable<string> s, IRunContext c, IFrameworkHandle to) => RunTests(Find(s), c, to);
  public void RunTests(IEnumerable<TestCase> tests, IRunContext c, IFrameworkHandle to) {
    var filter = c.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
    foreach (var test in tests.Where(t => filter?.MatchTestCase(t, _ => t.FullyQualifiedName) ?? true)) {
      var result = new TestResult(test) { Outcome = TestOutcome.Passed };
      var clock = System.Diagnostics.Stopwatch.StartNew();
      try { Tests(test.Source).GetMethod(test.FullyQualifiedName.Split('.')[1]).Invoke(null, null); }
      catch (TargetInvocationException e) {
        result.Outcome = e.InnerException is NotSupportedException ? TestOutcome.Skipped : TestOutcome.Failed;
        if (result.Outcome == TestOutcome.Failed)
          (result.ErrorMessage, result.ErrorStackTrace) = (e.InnerException.Message, e.InnerException.StackTrace);
      }
      result.Duration = clock.Elapsed;
      to.RecordResult(result);
    }
  }
  public void Cancel() {}
}
"""


def csharp(source, name="Calc", folder=".", properties="", items=""):
    return {
        "nuget.config": "<configuration><packageSources><clear/></packageSources></configuration>\n",
        f"{folder}/Code.cs": source,
        f"{folder}/{name}.csproj": f"""<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<TargetFramework>net10.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings>{properties}
</PropertyGroup><ItemGroup>{items}</ItemGroup></Project>
""",
    }


def vstest(*bodies, name="Calc"):
    """A test project in its own folder, the adapter, and a solution of the projects named Api and Calc."""
    parts = ("testhost", "Microsoft.TestPlatform.*", "Microsoft.VisualStudio.TestPlatform.*", "Newtonsoft.Json")
    runner = "".join(f'<Reference Include="$(MSBuildToolsPath)/{part}.dll"/>' for part in parts)
    source = "public class CalcTests {\n" + each("  public static void CaseNUM() { BODY }\n", bodies) + "}\n"
    properties = "<IsTestProject>true</IsTestProject><EnableDynamicLoading>true</EnableDynamicLoading>"
    items = runner + '<ProjectReference Include="../Adapter/Tiny.TestAdapter.csproj"/>'
    listed = "".join(f'<Project Path="{p}/{p}.Tests.csproj"/>' for p in sorted({name, "Calc"}))
    files = csharp(ADAPTER, "Tiny.TestAdapter", "Adapter", items=runner)
    files["All.slnx"] = f"<Solution>{listed}</Solution>\n"
    return files | csharp(source, f"{name}.Tests", name, properties, items)


OK, BAD, SKIP = "", 'throw new Exception("got 3, want 4");', "throw new NotSupportedException();"
GOOD, MIXED, RED = vstest(OK, OK, OK), vstest(OK, OK, SKIP), vstest(OK, BAD, OK)
CLEAN, BROKEN = csharp("class Calc {}\n"), csharp('class Calc {\n  int A() => "x";\n  int B() => missing;\n}\n')
WARNS, DETAILED = csharp("class Calc {\n  void A() { int x; }\n}\n"), 'dotnet test --logger "console;verbosity=normal"'
COLOUR = "DOTNET_SYSTEM_CONSOLE_ALLOW_ANSI_COLOR_REDIRECTION=1"
tool("dotnet-test", "dotnet --version", [
    ("all pass", GOOD, "dotnet test", ran(3)),
    ("some skipped", MIXED, "dotnet test", ran(2, 0, 1)),
    ("one fails", RED, "dotnet test", ran(2, 1)),
    ("compile error", vstest("Missing();"), "dotnet test", FAILED),
    ("all skipped", vstest(SKIP, SKIP), "dotnet test", ran(0, 0, 2)),
    ("no tests", vstest(), "dotnet test", NOTHING),
    ("not a test project", CLEAN, "dotnet test", NOTHING),
    ("filter selects nothing", GOOD, "dotnet test --filter Nope", NOTHING),
    ("only lists", GOOD, "dotnet test --list-tests", NOTHING),
    ("quiet", GOOD, "dotnet test -v q", ran(3)),
    ("verbose, passes", MIXED, DETAILED, ran(2, 0, 1)),
    ("verbose, fails", RED, DETAILED, ran(2, 1)),
    ("colour, passes", GOOD, f"{COLOUR} dotnet test", ran(3)),
    ("colour, fails", RED, f"{COLOUR} dotnet test", ran(2, 1)),
    ("terminal logger, passes", GOOD, "dotnet test --tl:on", ran(3)),
    ("terminal logger, fails", RED, "dotnet test --tl:on", ran(2, 1)),
    ("projects pass", GOOD | vstest(OK, name="Api"), "dotnet test -m:1", ran(4)),
    ("first project fails", GOOD | vstest(BAD, name="Api"), "dotnet test -m:1", ran(3, 1)),
    ("first project does not compile", GOOD | vstest("Missing();", name="Api"), "dotnet test -m:1", FAILED),
    ("crash", vstest(OK, "Thread.Sleep(3000);", "Thread.Sleep(1000); Environment.Exit(1);"), "dotnet test", FAILED),
    ("scary words", vstest(OK, f"Console.WriteLine({SCARY});"), DETAILED, ran(2)),
])  # fmt: skip
tool("dotnet-build", "dotnet --version", [
    ("clean", CLEAN, "dotnet build", errors(0) | PASSED),
    ("quiet", CLEAN, "dotnet build -v q", errors(0) | PASSED),
    ("errors", BROKEN, "dotnet build", errors(2)),
    ("warnings only", WARNS, "dotnet build", errors(0) | PASSED),
    ("warnings as errors", WARNS, "dotnet build -warnaserror", errors(1)),
    ("colour, errors", BROKEN, "dotnet build -clp:ForceConsoleColor", errors(2)),
    ("terminal logger, clean", CLEAN, "dotnet build --tl:on -tlp:DisableNodeDisplay", PASSED),
    ("terminal logger, warnings only", WARNS, "dotnet build --tl:on -tlp:DisableNodeDisplay", PASSED),
    ("terminal logger, errors", BROKEN, "dotnet build --tl:on -tlp:DisableNodeDisplay", errors(2)),
    ("no project", {}, "dotnet build", FAILED),
])  # fmt: skip

ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "TERM": "xterm",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "CGO_ENABLED": "0",
    "CARGO_NET_OFFLINE": "true",
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "MSBUILDDISABLENODEREUSE": "1",
    "PATH": os.environ["PATH"],
}
BEFORE = {
    "mvn": "mkdir ~/.m2 && cp -rL /usr/share/maven-repo ~/.m2/repository",
}
AFTER = {"gradle": "gradle --stop", "dotnet": "dotnet build-server shutdown"}


def shell(command, folder, home):
    env = ENVIRONMENT | {"HOME": str(home), "GRADLE_USER_HOME": f"{home}/.gradle", "MAVEN_OPTS": f"-Duser.home={home}"}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, shell=True, cwd=folder, env=env, timeout=300, **pipes)
    return done.returncode, done.stdout.decode()


def record(project, home, name, files, command, expected, before=None):
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir()
    for path, text in files.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    if before:
        shell(before, project, home)
    code, output = shell(command, project, home)
    output = output.replace(str(project), "/project").replace(str(home), "/home/user")
    for folder in filter(None, os.environ.get("TOOL_FOLDERS", "").split(os.pathsep)):
        output = output.replace(folder, "/tools")
    output = re.sub(rf"\b{re.escape(socket.gethostname())}\b", "host", output)
    return {"name": name, "command": command, "exit": code, **expected, "output": output}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project, home = Path(scratch, "project"), Path(scratch, "home")
        home.mkdir()
        shell("go telemetry off", home, home)
        for name in sys.argv[1:] or RUNS:
            program = VERSION_COMMANDS[name].split()[0]
            shell(BEFORE.get(program, ":"), home, home)
            version = re.search(r"\d+(\.\d+)+", shell(VERSION_COMMANDS[name], home, home)[1])[0]
            try:
                runs = [record(project, home, *row) for row in RUNS[name]]
            finally:
                shell(AFTER.get(program, ":"), home, home)
            text = json.dumps({"tool": name, "version": version, "runs": runs}, indent=1, ensure_ascii=False)
            Path(__file__).with_name(f"{name}.json").write_text(text + "\n")
            print(name, version, len(runs))


if __name__ == "__main__":
    main()
