"""Text that is damaged, oversized, or saved in another way."""

import pytest
from syntax.snippets import in_function

import ttxform
from ttxform.errors import TtxformError
from ttxform.ir.walk import nested_ops
from ttxform.limits import MAX_ATTRIBUTE_DEPTH, MAX_REGION_DEPTH
from ttxform.syntax import parse
from ttxform.syntax.parse import load_source, parse_module
from ttxform.syntax.writer import write_module

SMALL = """\
module {
  tt.func @f(%arg0: !tt.ptr<f32>) {
    %cst = arith.constant dense<1.000000e+00> : tensor<4xf32>
    tt.print "caf\\C3\\A9" {hex = false, isSigned = array<i32: 0>} : %cst : tensor<4xf32>
    tt.return
  }
}
"""


def error_of(text):
    with pytest.raises(TtxformError) as failure:
        parse_module(text)
    assert failure.value.position
    return failure.value


@pytest.mark.parametrize(
    ("old", "new", "place", "message"),
    [
        ("arith.constant", "arith.constnat", (3, 12), "did you mean 'arith.constant'"),
        ("arith.constant", "triton_gpu.convert_layout", (3, 12), "is how Triton spelled 'ttg.'"),
        ("arith.constant", "\x1b[1marith.constant", (3, 12), "colour code"),
        (": %cst", ": %other", (4, 68), "'%other' is not defined"),
        ("%cst =", "%arg0 =", (3, 5), "defined twice"),
        ("%cst =", "%cst:2 =", (3, 5), "has 1 results, but 2 are named"),
        ("%cst : tensor<4xf32>", "%cst : tensor<8xf32>", (4, 75), "its type is tensor<4xf32>"),
        ("1.000000e+00", "1", (3, 33), "needs a decimal point"),
        ("1.000000e+00", "[1.0, 2.0]", (3, 33), "have the shape [2]"),
        ("> : tensor<4xf32>", "> : tensor<?xf32>", (3, 56), "no dynamic extents"),
        ("> : tensor<4xf32>", "> : tensor<4xf32, #blocked>", (3, 63), "the alias '#blocked' is not defined"),
        ('A9"', "A9", (4, 14), "no closing quote"),
        ("i32: 0", "i32: 4294967296", (4, 62), "does not fit in i32"),
        ("hex = false", "hex = false, hex = true", (4, 40), "given twice"),
        ("    tt.return\n", "", (4, 5), "must end in a terminator"),
        ("tt.return", "cf.br ^gone", (5, 11), "'^gone' is not defined"),
    ],
)
def test_a_mistake_is_named_where_it_stands(old, new, place, message):
    error = error_of(SMALL.replace(old, new))
    assert message in error.message
    assert (error.position.line, error.position.column) == place


def test_an_operand_that_the_ops_own_region_defines_is_refused():
    reduce = '"tt.reduce"(%x) <{axis = 0 : i32}> ({ ^bb0(%x: f32, %y: f32): tt.reduce.return %x : f32 })'
    assert "'%x' is used as" in error_of(in_function(f"{reduce} : ($mat) -> tensor<32xf32>")).message


def test_a_symbol_defined_twice_is_reported_at_the_second():
    assert error_of("tt.func private @f()\n" * 2).position.line == 2


def test_text_cut_off_anywhere_is_refused():
    for length in range(1, len(SMALL.rstrip())):
        error_of(SMALL[:length])


@pytest.mark.parametrize(
    "saved",
    [
        SMALL.replace("\n", "\r\n"),
        "\ufeff" + SMALL,
        SMALL.replace("  ", "\t"),
        SMALL.rstrip(),
        SMALL + "// the end",
        SMALL.replace("\\C3\\A9", "é"),
        "// déjà vu\n" + SMALL.replace("\n", "  // note\n\n"),
    ],
    ids=["crlf", "bom", "tabs", "no final newline", "final comment", "raw accent", "comments"],
)
def test_the_way_a_file_was_saved_makes_no_difference(saved, tmp_path):
    path = tmp_path / "mes noyaux é.ttir"
    path.write_bytes(saved.encode())
    assert write_module(parse_module(load_source(path))) == SMALL
    assert write_module(ttxform.parse(saved)) == SMALL


def test_other_encodings_and_oversized_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "k.ttir"
    path.write_text(SMALL, encoding="utf-16")
    with pytest.raises(TtxformError, match="not UTF-8"):
        load_source(path)
    path.write_text(SMALL)
    monkeypatch.setattr(parse, "MAX_FILE_BYTES", len(SMALL) - 1)
    with pytest.raises(TtxformError, match="are not read"):
        load_source(path)


def nested_ifs(depth):
    return in_function("scf.if %c {" * depth + "}" * depth)


def test_regions_nest_up_to_the_limit():
    deepest = MAX_REGION_DEPTH - 2
    for generic in (False, True):
        assert write_module(parse_module(nested_ifs(deepest)), generic=generic).count("scf.if") == deepest
    assert "regions nest at most" in error_of(nested_ifs(deepest + 1)).message


@pytest.mark.parametrize(
    ("opening", "core", "closing"),
    [("[", "", "]"), ("{a = ", "1", "}"), ("(", "i1", ") -> i1"), ("!tt.ptr<", "i1", ">")],
)
def test_attributes_nested_past_the_limit_are_refused(opening, core, closing):
    text = f"module attributes {{a.b = {opening * 5000}{core}{closing * 5000}}} {{}}"
    assert f"nest at most {MAX_ATTRIBUTE_DEPTH} deep" in error_of(text).message


def test_the_deepest_attribute_fits_in_the_deepest_region():
    attribute = "[" * (MAX_ATTRIBUTE_DEPTH - 1) + "]" * (MAX_ATTRIBUTE_DEPTH - 1)
    depth = MAX_REGION_DEPTH - 2
    text = in_function("scf.if %c {" * depth + f"gpu.barrier {{a = {attribute}}}" + "}" * depth)
    assert attribute in write_module(parse_module(text))


@pytest.mark.parametrize(
    ("first", "doubled", "use"),
    [
        ("[1]", "[{0}, {0}]", "module attributes {a.b = #a40} {}"),
        ('loc("f":1:1)', "loc(callsite({0} at {0}))", "module {} loc(#a40)"),
    ],
    ids=["attributes", "locations"],
)
def test_aliases_that_double_on_each_line_are_refused(first, doubled, use):
    lines = [f"#a0 = {first}", *(f"#a{n + 1} = {doubled.format(f'#a{n}')}" for n in range(40))]
    message = error_of("\n".join([use, *lines] if "loc" in use else [*lines, use])).message
    assert "with aliases spelled out" in message


def test_a_location_that_holds_itself_is_refused():
    assert "nest at most" in error_of('module {} loc(#a)\n#a = loc("x"(#a))').message


def test_a_huge_splat_is_stored_once():
    text = "%0 = arith.constant dense<1> : tensor<1048576x1048576xi64>"
    (constant,) = nested_ops(parse_module(text))
    assert constant.value.raw == (1,)


def test_a_long_chain_needs_no_recursion():
    chain = "\n".join(f"%{n + 1} = arith.addi %{n}, %{n} : i32" for n in range(5000))
    assert "%4999 = arith.addi" in write_module(parse_module("%0 = ub.poison : i32\n" + chain))


def test_an_endless_word_is_cut_short_in_the_message():
    with pytest.raises(TtxformError) as caught:
        parse_module("tt." + "x" * 100_000)
    assert "tt.xxx" in str(caught.value) and len(str(caught.value)) < 1000
