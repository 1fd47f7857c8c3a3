import pytest

from batonpass.formats.archive import Archive
from batonpass.formats.contract import Acceptance, Batch, Constraint, Contract, Limits
from batonpass.formats.package import Check, Package
from batonpass.formats.progress import Excluded, Progress


@pytest.fixture(params=["zh", "en"])
def language(request):
    return request.param


@pytest.fixture
def contract():
    return Contract(
        goal="迁移订单表",
        scope=("db", "src/orders"),
        constraints=(Constraint("不改接口"), Constraint("不动账单", paths=("db/billing.sql",))),
        acceptance=(Acceptance("测试通过", "pytest -q"), Acceptance("文档清楚")),
        priority="robust",
        stop_condition="旧表无人使用",
        batches=(Batch("建表", "db/new.sql"), Batch("搬数据", "db/copy.sql", "make copy"), Batch("切换", "src/orders")),
        high_risk=("git push",),
        limits=Limits(calls_per_batch=40),
        scope_given=True,
    )


@pytest.fixture
def archive(contract):
    return Archive(contract, 1, ("db/new.sql",), "orders", "一口气迁移订单表", ("4 passed",), time="2026-03-14 09:30")


@pytest.fixture
def progress():
    return Progress(
        task="2.1",
        change="orders",
        timestamp="2026-03-14T09:30:00+08:00",
        trigger="repeated-failure",
        failure_count=2,
        goal="让迁移跑完",
        excluded=(
            Excluded("加大超时", "TimeoutError: lock", "09:10"),
            Excluded("分批提交", "deadlock detected", "09:20"),
        ),
        hypothesis="报表任务一直占着锁",
        next_action="运行 psql -f locks.sql，应看到 report",
    )


@pytest.fixture
def package():
    return Package(
        line="orders",
        time="2026-03-14 09:30",
        session="s1",
        reason="用户要求",
        goal="迁移订单表",
        head="1a2b3c4",
        remote="main=1a2b3c4",
        locks="",
        artifacts=("db/new.sql", "db/订单 副本.sql"),
        check=Check("cat db/*.sql | grep -c TABLE", "2"),
        unfinished=("搬数据", "切换"),
        next=("python copy.py --all", "pytest -q"),
        decisions=("保留旧表，因为报表还在用",),
        rollback="git tag before-move",
        do_not_redo=(),
    )
