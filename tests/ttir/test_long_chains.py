import ttxform


def test_merging_pointer_steps_grows_linearly():
    steps = "".join(
        f"%p{n + 1} = tt.addptr %p{n}, %step : !tt.ptr<i64>, i64\ntt.store %p{n + 1}, %step : !tt.ptr<i64>\n"
        for n in range(100)
    )
    module = ttxform.parse(f"tt.func @chain(%p0: !tt.ptr<i64>, %step: i64) {{\n{steps}tt.return }}")
    ttxform.run_passes(module, ["--triton-combine"])
    assert 100 < ttxform.to_text(module).count("arith.addi") <= 32 * 100
