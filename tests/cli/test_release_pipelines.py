import pytest

from ttxform.pipeline.config import Config
from ttxform.pipeline.standard import standard_pipeline
from ttxform.releases import Release
from ttxform.targets import parse_target


def flags(target, release, **options):
    config = Config(parse_target(target), release=Release.parse(release), **options)
    return " ".join(map(str, standard_pipeline("ttgir", config)))


@pytest.mark.parametrize(
    ("release", "hint", "inserted"),
    [
        ("3.6", "attention", True),
        ("3.7", "memory-bound-attention,attention", True),
        ("3.7", "memory-bound-attention", False),
        ("3.8", "attention", False),
    ],
)
def test_the_attention_hint_is_honoured_where_triton_has_it(release, hint, inserted):
    assert ("sched-hints=variant=attention" in flags("hip:gfx942", release, schedule_hint=hint)) == inserted


def test_descriptors_become_pointers_on_gfx1250_only_for_3_6():
    assert "descriptor-to-pointer" in flags("hip:gfx1250", "3.6")
    assert "descriptor-to-pointer" not in flags("hip:gfx1250", "3.7")


def test_the_strict_gfx1250_runs_the_same_passes():
    assert flags("hip:gfx1250-strict", "3.9") == flags("hip:gfx1250", "3.9").replace("1250", "1250-strict")
