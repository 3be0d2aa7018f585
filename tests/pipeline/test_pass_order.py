import itertools

from ttxform.pipeline.catalog import pass_class
from ttxform.pipeline.config import Config
from ttxform.pipeline.order import FINISHES, PREPARES, broken_orders
from ttxform.pipeline.standard import standard_pipeline
from ttxform.pipeline.table import NATIVE_PASSES, PASSES
from ttxform.releases import Release
from ttxform.targets import parse_target

TARGETS = "cuda:75 cuda:80 cuda:90 cuda:100 cuda:120 hip:gfx942 hip:gfx950 hip:gfx1100 hip:gfx1250"


def pipelines():
    targets = map(parse_target, TARGETS.split())
    for target, release, optimize, ctas in itertools.product(targets, Release, (False, True), (1, 2)):
        config = Config(
            target, num_ctas=ctas, optimize=optimize, release=release, force_buffer_ops=target.is_amd
        )
        yield [step.name for step in standard_pipeline("ttgir", config)]


def test_every_standard_pipeline_keeps_every_order():
    for names in pipelines():
        assert set(names) <= set(PASSES)
        assert list(broken_orders(names)) == []


def test_every_order_is_about_passes_that_run_together():
    every = list(pipelines())
    for first, second, reason in (*PREPARES, *FINISHES):
        assert any(first in names and second in names for names in every), (first, second)
        assert list(broken_orders([second, first])) == [f"{first} must run before {second}: {reason}"]


def test_each_row_names_its_own_class():
    assert [name for name in NATIVE_PASSES if pass_class(name).name != name] == []
    assert {row.builds_on for row in PASSES.values()} <= {row.part_of for row in PASSES.values()}
