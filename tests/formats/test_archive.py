import json
from fnmatch import fnmatch

import pytest
from attrs import evolve

from batonpass.engine.errors import InputError
from batonpass.formats.archive import ARCHIVE_PATTERN, SCHEMA_KEYS, archive_name, parse_archive, render_archive
from batonpass.formats.contract import Acceptance, Batch, Constraint


@pytest.fixture
def edited(archive):
    def edit(*without, **changes):
        members = json.loads(render_archive(archive, "zh")) | changes
        text = json.dumps({key: value for key, value in members.items() if key not in without}, indent=1)
        return parse_archive(text, "a.json")

    return edit


def test_the_schemas_keys_have_the_schemas_types(archive):
    members = json.loads(render_archive(archive, "zh"))
    assert list(members) == [*SCHEMA_KEYS, "batonpass"]
    assert (members["constraints"], members["acceptance"]) == (["不改接口", "不动账单"], ["测试通过", "文档清楚"])
    assert (members["priority"], members["completed_batches"]) == ("稳健", ["B1"])
    assert members["current_batch"] == {"id": "B2", "status": "in_progress", "summary": "搬数据"}
    assert members["remaining_batches"] == [{"id": "B3", "summary": "切换", "deliverable": "src/orders"}]
    assert json.loads(render_archive(evolve(archive, finished=3), "en"))["current_batch"] is None


def test_one_written_by_hand(edited):
    archive = edited("batonpass", priority="速度", checkpoint_time="2026/3/14 9:30", scope="db", constraints=None)
    assert archive.contract.batches == (Batch("", ""), Batch("搬数据", ""), Batch("切换", "src/orders"))
    assert (archive.finished, archive.time, archive.contract.priority) == (1, "2026-03-14 09:30", "speed")
    assert (archive.contract.scope, archive.contract.constraints) == (("db",), ())


@pytest.mark.parametrize("nothing", [None, "", {}, {"id": "", "status": "", "summary": ""}])
def test_without_a_current_batch_the_first_remaining_one_is_next(edited, nothing):
    archive = edited("batonpass", completed_batches=["b1", 2], current_batch=nothing)
    assert archive.contract.batches[archive.finished :] == (Batch("切换", "src/orders"),)


def test_an_edit_wins_over_our_own_key(edited):
    contract = edited(constraints=["不动账单", "不删表"], acceptance=["测试大致通过"]).contract
    assert contract.constraints == (Constraint("不动账单", ("db/billing.sql",)), Constraint("不删表"))
    assert contract.acceptance == (Acceptance("测试大致通过"),)


def test_a_batch_marked_completed_is_not_done_again(edited, contract):
    archive = edited(completed_batches=["B1", "B2"])
    assert (archive.finished, archive.contract.batches) == (2, contract.batches)


def test_a_check_follows_its_batch(edited):
    moved = edited(current_batch={"id": "B2", "summary": "备份"}, remaining_batches=[{"id": "B3", "summary": "搬数据"}])
    assert moved.contract.batches[1:] == (Batch("备份", ""), Batch("搬数据", "db/copy.sql", "make copy"))
    reworded = edited(current_batch={"id": "B2", "summary": "搬全部数据"})
    assert reworded.contract.batches[1] == Batch("搬全部数据", "db/copy.sql", "make copy")


def test_unknown_keys_survive_rewrites(edited):
    archive = edited(owner={"team": "db"}, completed_batches=[{"id": "B1", "log": "3 tables"}])
    members = json.loads(render_archive(parse_archive(render_archive(archive, "en"), "a"), "en"))
    assert (members["owner"], members["batonpass"]["B1"]) == ({"team": "db"}, {"log": "3 tables"})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"task_goal": " "}, "line 2: task_goal is missing"),
        ({"scope": ["db", 7]}, r"line 6: scope\[1\] must be a string"),
        ({"priority": "whenever"}, "priority must be"),
        ({"completed_batches": []}, "lacks B1"),
        ({"completed_batches": "B1, B2"}, "one id"),
        ({"completed_batches": ["B1", "B1"]}, "repeats B1"),
        ({"current_batch": {"summary": "搬数据"}}, "current_batch needs one id"),
        ({"completed_batches": [], "current_batch": None, "remaining_batches": []}, "no batch"),
        ({"batonpass": {"high_risk": "git push"}}, "batonpass.high_risk"),
        ({"batonpass": {"batches": [3]}}, "batonpass.batches"),
    ],
)
def test_a_malformed_archive_names_the_field(edited, change, cause):
    with pytest.raises(InputError, match=f"^a.json: .*{cause}"):
        edited(**change)


@pytest.mark.parametrize(
    ("goal", "suffix", "name"),
    [
        ("把订单表迁移到新库", 0, ".marathon-把订单表迁移.json"),
        ("Fix the importer", 2, ".marathon-Fix_th-2.json"),
        ("../a\\*\n", 0, ".marathon-.._a__.json"),
        (" ", 0, ".marathon-task.json"),
    ],
)
def test_names(goal, suffix, name):
    assert archive_name(goal, suffix) == name and fnmatch(name, ARCHIVE_PATTERN)
