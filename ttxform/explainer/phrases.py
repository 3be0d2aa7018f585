"""The sentences about a document that the terminal, the page and `compile` share."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from ttxform.explainer.findings import Kind, Severity
from ttxform.explainer.wording import size

Document = dict[str, Any]


def tally(document: Document) -> dict[str, Counter[str]]:
    """For each kind that occurs, its findings by severity."""
    counts = {str(kind): Counter[str]() for kind in Kind}
    for finding in document["findings"]:
        counts[finding["kind"]][finding["severity"]] += 1
    return {kind: found for kind, found in counts.items() if found}


def heading(document: Document) -> str:
    kernels = ", ".join(document["kernels"]) or document["input"]
    return f"{kernels} on {document['target'] or 'an unnamed target'}, {document['num_warps']} warps"


def resource_lines(figures: Document) -> Iterator[tuple[str, str]]:
    """One kernel's needs, each with a label."""
    about = "" if figures["measured_by"] else "about "
    shared = f"{size(figures['shared_bytes'])} of {size(figures['shared_limit'])} of shared memory"
    columns, spilled = figures["tensor_memory_columns"], figures["spilled_bytes"]
    yield "memory", shared + f", {columns} columns of tensor memory" * bool(columns)
    spills = f"{about}{spilled:,} bytes of spills" if spilled else "no spills"
    source = f"from {figures['measured_by']}" if not about else f"estimated: {figures['why_estimated']}"
    yield (
        "thread",
        f"{about}{figures['registers']} of {figures['register_limit']} registers, {spills} ({source})",
    )
    if count := figures["programs_per_multiprocessor"]:
        bounds = " and ".join(figures["occupancy_bound"])
        yield "SM", f"{about}{count} program{'s' * (count > 1)} at once, bounded by {bounds}"
    else:
        yield "SM", f"no program fits: {figures['excess']}"
    if figures["matrix_instructions"]:
        yield "dots", " and ".join(figures["matrix_instructions"])


def overview(document: Document) -> Iterator[tuple[str, str]]:
    """The whole kernel, and each loop."""
    for figures in document["resources"]:
        yield from [("kernel", figures["kernel"])] * (len(document["resources"]) > 1)
        yield from resource_lines(figures)
    loops = [finding for finding in document["findings"] if finding["kind"] == Kind.LOOP]
    for loop in sorted(loops, key=lambda loop: loop["ir_lines"]):
        facts, place = loop["facts"], loop["place"]
        state = f"pipelined in {facts['stages']} stages" if facts["pipelined"] else "not pipelined"
        ahead = f", {facts['loads_ahead']} of {facts['loads']} loads ahead" * facts["pipelined"]
        trips = f"{'taken to make ' * facts['trips_assumed']}{facts['trips']} trips"
        yield "loop", (f"line {place['line']}: " if place else "") + f"{state}{ahead}; {trips}"
    time = document["time"]
    duration = "" if time["microseconds"] is None else f"about {time['microseconds']:.3g} microseconds, "
    yield "time", f"{duration}bounded by {time['bound']} (estimated)"


def context(finding: Document) -> str:
    """What a finding costs, and what multiplies that."""
    depth, count, share = finding["loop_depth"], finding["count"], finding["share"]
    parts = ["in a loop" if depth == 1 else f"in {depth} nested loops"] * (depth > 0)
    parts += [f"{count} copies"] * (count > 1) + [f"about {share:.0%} of the time"] * (share >= 0.01)
    return ", ".join(parts)


def advice(finding: Document) -> Iterator[tuple[str, str]]:
    """A cure has been tried, or mends what is unsafe. All else is an idea."""
    trial = finding["trial"]
    cures = {x["cure"]: x["tried"] for x in finding["causes"] if x["cure"]}
    mends = finding["severity"] == Severity.UNSAFE and finding["kind"] not in (Kind.RESOURCES, Kind.BUFFER)
    yield from (("idea", cure) for cure, tried in cures.items() if not (tried or mends))
    yield from (("cure", cure) for cure, tried in cures.items() if tried or mends)
    if trial and trial["works"]:
        gain = f", and about {trial['gain']:.0%} less time" * (trial["gain"] >= 0.01)
        yield "tried", f"compiled with that: {trial['outcome']}{gain}"
    elif trial:
        yield "tried", f"the usual cure is of no use here: {trial['outcome']}"
    if finding["with_optimize"]:
        yield "cure", finding["with_optimize"]


def conclusions(document: Document) -> Iterator[str]:
    """What was not found, and what was not looked for."""
    severities = {finding["severity"] for finding in document["findings"]}
    if Severity.SLOW not in severities:
        yield "Nothing was found that is slow and has a cure."
    if Severity.UNSAFE not in severities:
        made = [check["text"] for check in document["checks"] if not check["skipped"]]
        yield from [f"Examined, with no unsafe finding: {'; '.join(made)}."] * bool(made)
    skipped = [f"{check['text']} ({check['skipped']})" for check in document["checks"] if check["skipped"]]
    never = "buffers' real sizes, and races that depend on data or strides (`ttxform run` sees both)"
    yield f"Not examined: {'; '.join([*skipped, never])}."


def choices(document: Document) -> list[tuple[Document, str]]:
    """The candidates of `-O` by line, those that are taken first. Alike ones are counted."""
    counts, firsts = Counter[object](), dict[object, Document]()
    for choice in document["choices"] or ():
        place = choice["place"] or {}
        key = (
            place.get("file"),
            place.get("line"),
            *(choice[name] for name in ("rewrite", "verdict", "reason")),
        )
        counts[key] += 1
        firsts.setdefault(key, choice)
    rows: list[tuple[Document, str]] = []
    for key, choice in firsts.items():
        settings = "".join(f" {name}={value}" for name, value in choice["parameters"].items())
        text = f"`{choice['rewrite']}{settings}` is {choice['verdict']}" + f" {counts[key]} times" * (
            counts[key] > 1
        )
        text += f": {choice['reason']}" * bool(choice["reason"]) + f"; runs if {choice['guard']}" * bool(
            choice["guard"]
        )
        rows.append((choice, text))
    return sorted(
        rows, key=lambda row: (row[0]["verdict"] != "taken", (row[0]["place"] or {}).get("line", 0))
    )


def needs_attention(finding: Document) -> bool:
    return finding["severity"] != Severity.OK
