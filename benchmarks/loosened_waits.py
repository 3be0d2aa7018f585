"""Whether `ttxform check` notices when the waits of a pipelined kernel no longer cover its copies.

    python benchmarks/loosened_waits.py CORPUS [--target cuda:90] [--made-up] [--programs 1] [--shard 0/4]

CORPUS has a folder for each kernel, with its front-end IR as RELEASE.source and a launch.json that
also gives the compile `options`. Triton's own passes compile each kernel. Where the result has an
`async_wait` it must be "same" as the source, and "different" with every such wait loosened to 99 groups.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from ttxform.bridge.delegate import TritonDelegate
from ttxform.bridge.wheel import require_triton
from ttxform.dialects import scf, ttg
from ttxform.interp import Baseline, Verdict, execute
from ttxform.interp.launch_file import parse_launch
from ttxform.ir.clone import clone
from ttxform.ir.walk import find_all
from ttxform.pipeline.config import Config
from ttxform.pipeline.reference import TritonBuild
from ttxform.syntax.parse import load_source, parse_module
from ttxform.targets import parse_target


def loosened(module):
    copy = clone(module)
    for wait in find_all(copy, ttg.AsyncWaitOp):
        wait.num = 99
    return copy


def main(args):
    release, counts = require_triton("this benchmark"), Counter()
    execute.SAMPLED_PROGRAMS = args.programs
    shard, shards = map(int, args.shard.split("/"))
    for path in sorted(args.corpus.glob(f"*/{release}.source"))[shard::shards]:
        launch, source = (
            json.loads(path.with_name("launch.json").read_text()),
            parse_module(load_source(path)),
        )
        options = {name: launch["options"][name] for name in ("num_warps", "num_stages", "num_ctas")}
        config = Config(parse_target(args.target), release=release, **options)
        reference = TritonBuild(TritonDelegate(save_reproducers=False), config)
        built = reference(source, source) if find_all(source, scf.ForOp) else None
        if built is None or not find_all(built, ttg.AsyncWaitOp):
            continue
        given = parse_launch(launch) if launch.get("runnable", True) and not args.made_up else None
        baseline = Baseline(source, given, vary=False)
        # With no reference, Triton's own result cannot excuse itself for a race on a buffer.
        for label, module, wanted in (
            ("own", built, Verdict.SAME),
            ("loosened", loosened(built), Verdict.DIFFERENT),
        ):
            finding = baseline.compare(module)
            counts[label, finding.verdict.name.lower()] += 1
            if finding.verdict is not wanted:
                print(f"{path.parent.name}, {label}: {finding}", flush=True)
    for (label, verdict), count in sorted(counts.items()):
        print(f"{label}: {count} {verdict}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--target", default="cuda:90")
    parser.add_argument("--made-up", action="store_true", help="ignore the launches")
    parser.add_argument("--programs", type=int, default=1, help="of each launch, that store something")
    parser.add_argument("--shard", default="0/1")
    main(parser.parse_args())
