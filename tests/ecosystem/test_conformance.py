"""What replaces a part of xDSL behaves as that part does. The architecture page lists these parts."""

from dataclasses import dataclass

import pytest
from xdsl import irdl, traits
from xdsl.builder import ImplicitBuilder
from xdsl.dialects import arith as xdsl_arith
from xdsl.dialects import builtin
from xdsl.dialects import scf as xdsl_scf
from xdsl.dialects.builtin import f16, f32, i1, i32, i64
from xdsl.ir import Block, Region
from xdsl.pattern_rewriter import (
    PatternRewriterListener,
    PatternRewriteWalker,
    RewritePattern,
    TypeConversionPattern,
    op_type_rewrite_pattern,
)
from xdsl.transforms.common_subexpression_elimination import CommonSubexpressionElimination
from xdsl.transforms.dead_code_elimination import DeadCodeElimination
from xdsl.utils.exceptions import VerifyException
from xdsl.utils.hints import isa
from xdsl.utils.type import get_element_type_or_self

import ttxform
from ttxform import Pass, Rewriter, TensorType, apply_patterns, arith, encodings, rule, scf, tt
from ttxform.ir.constants import FloatBits, IntArray, dense
from ttxform.ir.foreign import own_attribute, xdsl_attribute
from ttxform.ir.locations import FileLoc, NameLoc
from ttxform.ir.types import FunctionType
from ttxform.ir.walk import find_all


def kernel(body):
    return ttxform.parse(f"tt.func public @f(%p: !tt.ptr<i32>, %n: i32, %c: i1) {{\n{body}\ntt.return\n}}")


def squares():
    return kernel("%x = arith.muli %n, %n : i32\ntt.store %p, %x : !tt.ptr<i32>")


def names(module):
    return [op.name for op in module.walk()][2:-1]


# Passes


def test_cse_merges_pure_ops_and_loads_but_not_across_a_store():
    module = kernel("""
      %a = arith.muli %n, %n : i32
      %b = arith.muli %n, %n : i32
      %x = tt.load %p : !tt.ptr<i32>
      %y = tt.load %p : !tt.ptr<i32>
      tt.store %p, %a : !tt.ptr<i32>
      %z = tt.load %p : !tt.ptr<i32>
      tt.print "" {hex = false, isSigned = array<i32: 1, 1, 1, 1>} : %b, %x, %y, %z : i32, i32, i32, i32""")
    ttxform.run_passes(module, type("Theirs", (CommonSubexpressionElimination,), {"name": "their-cse"}))
    assert names(module) == ["arith.muli", "tt.load", "tt.store", "tt.load", "tt.print"]


def test_cse_keeps_branches_that_differ_only_in_a_type():
    def branch(name, narrow):
        return f"""
          %{name} = scf.if %c -> i32 {{
            %t = arith.trunci %n : i32 to {narrow}
            %e = arith.extsi %t : {narrow} to i32
            scf.yield %e : i32
          }} else {{
            scf.yield %n : i32
          }}
          tt.store %p, %{name} : !tt.ptr<i32>"""

    module = kernel(branch("a", "i8") + branch("b", "i16") + branch("d", "i8"))
    CommonSubexpressionElimination().apply(ttxform.context(), module)
    assert names(module).count("scf.if") == 2


def test_dce_sees_our_effects():
    module = kernel("%x = tt.load %p : !tt.ptr<i32>\n%y = tt.load %p {isVolatile = true} : !tt.ptr<i32>")
    DeadCodeElimination().apply(ttxform.context(), module)
    assert [load.isVolatile for load in find_all(module, tt.LoadOp)] == [True]


def test_a_users_pass_gets_a_context_with_our_dialects():
    found = []

    @dataclass(frozen=True)
    class LookUp(Pass):
        name = "look-up"

        def apply(self, ctx, op):
            found.append(ctx.get_op("tt.load"))

        run = None

    ttxform.run_passes(squares(), LookUp)
    assert found == [tt.LoadOp]


# Builders and rewriters


def test_the_implicit_builder_takes_ops_however_they_are_made():
    block = Block(arg_types=[i32])
    with ImplicitBuilder(block) as (n,):
        made = [
            arith.AddIOp(n, n),
            arith.ConstantOp.number(i32, 1),
            arith.MulIOp.build(operands=[n, n], result_types=[i32]),
            arith.SubIOp.create(operands=[n, n], result_types=[i32]),
        ]
    assert list(block.ops) == made and arith.AddIOp(n, n).parent is None


def test_the_implicit_builder_can_drive_our_rewriter():
    (product,) = find_all(squares(), arith.MulIOp)
    with ImplicitBuilder(Rewriter(product)):
        total = arith.AddIOp(product.lhs, product.rhs)
    assert total.next_op is product and total.location is product.location


@rule
def add_instead(op: "arith.MulIOp", rewriter: "NotImported") -> None:  # noqa: F821
    rewriter.replace_with(op, rewriter.add(arith.AddIOp(op.lhs, op.rhs)))


def with_rewriter(module, listener):
    (product,) = find_all(module, arith.MulIOp)
    rewriter = Rewriter(product)
    rewriter.extend_from_listener(listener)
    rewriter.replace(product, arith.AddIOp(product.lhs, product.rhs))


def listening(events):
    kinds = ("insertion", "replacement", "modification", "removal")
    return PatternRewriterListener(
        **{f"operation_{k}_handler": [lambda op, *_, k=k: events.append(f"{k} {op.name}")] for k in kinds}
    )


@pytest.mark.parametrize(
    "drive",
    [
        with_rewriter,
        lambda module, listener: apply_patterns(module, [add_instead], listener=listener),
        lambda module, listener: PatternRewriteWalker(add_instead, listener=listener).rewrite_module(module),
    ],
    ids=["rewriter", "our driver", "xDSL's driver"],
)
def test_listeners_hear_the_same_under_every_driver(drive):
    drive(squares(), listening(events := []))
    wanted = ["insertion arith.addi", "replacement arith.muli", "modification tt.store", "removal arith.muli"]
    assert events == wanted


def test_listeners_hear_of_merged_constants():
    module = kernel(
        "".join(f"%{x} = arith.constant 1 : i32\ntt.store %p, %{x} : !tt.ptr<i32>\n" for x in "ab")
    )
    apply_patterns(module, listener=listening(events := []))
    assert events == ["replacement arith.constant", "removal arith.constant"]


# xDSL's arith and scf


class OnTheirMuli(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: xdsl_arith.MuliOp, rewriter):
        rewriter.erase(op)


@rule
def on_their_muli(op: xdsl_arith.MuliOp, rewriter):
    rewriter.erase(op)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda module: apply_patterns(module, [OnTheirMuli()]),
        lambda module: apply_patterns(module, [on_their_muli]),
        lambda module: PatternRewriteWalker(OnTheirMuli()).rewrite_module(module),
        lambda module: [op for op in module.walk() if isinstance(op, xdsl_arith.MuliOp)],
    ],
    ids=["pattern", "rule", "xDSL's driver", "isinstance"],
)
def test_matching_xdsls_class_names_ours(attempt):
    with pytest.raises(TypeError, match=r"arith\.MuliOp never matches .* use ttxform\.arith\.MulIOp"):
        attempt(squares())


def test_only_the_twin_is_refused():
    (loop,) = find_all(kernel("scf.for %i = %n to %n step %n : i32 {\n}"), scf.ForOp)
    assert not isinstance(loop, (xdsl_scf.IfOp, xdsl_arith.MuliOp))
    assert isinstance(xdsl_arith.MuliOp(loop.step, loop.step), xdsl_arith.MuliOp)
    with pytest.raises(TypeError, match=r"use ttxform\.scf\.ForOp"):
        isinstance(loop, xdsl_scf.ForOp)


def test_xdsls_ops_that_a_pass_inserts_become_ours():
    @dataclass(frozen=True)
    class Theirs(Pass):
        name = "build-theirs"

        def run(self, module):
            (op,) = find_all(module, arith.MulIOp)
            zero = xdsl_arith.ConstantOp.from_int_and_width(0, 32)
            Rewriter(op).replace(op, [zero, xdsl_arith.AddiOp(op.lhs, zero)])

    module = squares()
    ttxform.run_passes(module, Theirs)
    assert "arith.addi %arg1, %c0_i32 : i32" in ttxform.to_text(module)
    ttxform.run_passes(module, "canonicalize")
    assert names(module) == ["tt.store"]


# Ops


def test_irdl_definitions_have_the_real_constraints():
    load = tt.LoadOp.get_irdl_definition()
    pointer, mask = (dict(load.operands)[name].constr for name in ("ptr", "mask"))
    context = irdl.VerificationContext()
    pointer.verify([tt.PointerType(f32)], context)
    mask.verify([builtin.TensorType(i1, [4])], context)
    mask.verify([], context)
    for constraint in (pointer, mask):
        with pytest.raises(VerifyException, match="not f32"):
            constraint.verify([f32], context)
    volatile = load.properties["isVolatile"]
    assert volatile.constr.verifies(volatile.default_value) and not volatile.constr.verifies(f32)
    assert scf.IfOp.get_irdl_definition().operands == [
        ("condition", irdl.OperandDef(irdl.EqAttrConstraint(i1)))
    ]


def test_verify_checks_fields_and_traits():
    n, wide, real = Block(arg_types=[i32, i64, f32]).args
    arith.AddIOp(n, n).verify()
    with pytest.raises(VerifyException, match="needs integer"):
        arith.AddIOp.create(operands=[real, real], result_types=[f32]).verify()
    with pytest.raises(VerifyException, match="needs one type"):
        arith.AddIOp.create(operands=[n, wide], result_types=[i32]).verify()


def test_operands_hash_compare_and_keep_use_lists():
    a, b = Block(arg_types=[i32, i32]).args
    first, second = arith.AddIOp(a, a), arith.AddIOp(a, b)
    assert first.operands != second.operands
    first.operands[1] = b
    assert first.operands == second.operands and hash(first.operands) == hash(second.operands)
    assert {(use.operation, use.index) for use in b.uses} == {(first, 1), (second, 1)}
    assert scf.YieldOp([a, b]).values.types == (i32, i32) and first.results.types == (i32,)


def test_build_and_create_take_xdsls_parts():
    (pointer,) = Block(arg_types=[TensorType(tt.PointerType(f32), (4,))]).args
    load = tt.LoadOp.build(operands=[pointer, None, None], result_types=[builtin.TensorType(f32, [4])])
    assert load.is_structurally_equivalent(tt.LoadOp(pointer)) and load.result.type.dims == (4,)
    place = builtin.FileLineColLoc(builtin.StringAttr("k.py"), builtin.IntAttr(3), builtin.IntAttr(1))
    value = {"value": builtin.FloatAttr(1.5, f32)}
    constant = arith.ConstantOp.create(properties=value, result_types=[f32], location=place)
    assert arith.constant_float(constant.result) == 1.5 and constant.location is FileLoc("k.py", 3, 1)
    assert arith.constant_float(arith.ConstantOp(**value).result) == 1.5


def test_xdsls_clone_works_and_a_module_keeps_its_spelling():
    module = ttxform.parse('tt.func @f(%0: i32) {\ntt.return loc("k.py":1:2)\n}')
    assert ttxform.to_text(module.clone()) == ttxform.to_text(module)
    (function,) = squares().body.ops
    copy = function.clone()
    assert copy is not function and str(copy) == str(function)


def test_symbols_constants_and_effects_answer_xdsls_traits():
    module = kernel("%x = arith.constant 2.0 : f32\n%y = tt.load %p : !tt.ptr<i32>")
    _, function, constant, load, _ = module.walk()
    assert isinstance(module, builtin.ModuleOp) and traits.SymbolTable.lookup_symbol(load, "f") is function
    assert traits.ConstantLike.get_constant_value(constant.result) == builtin.FloatAttr(2.0, f32)
    assert traits.is_side_effect_free(constant) and traits.is_speculatable(constant)
    assert traits.only_has_effect(load, traits.MemoryEffectKind.READ) and not traits.is_speculatable(load)


# Types and attributes


@pytest.mark.parametrize("encoding", [None, encodings.BlockedEncoding([1], [32], [4], [0])], ids=bool)
@pytest.mark.parametrize("element", [f32, tt.PointerType(f16)], ids=str)
def test_a_tensor_type_is_and_equals_xdsls(element, encoding):
    ours, theirs = (
        TensorType(element, [8], encoding),
        builtin.TensorType(element, [8], *[encoding] * bool(encoding)),
    )
    assert isinstance(ours, builtin.TensorType) and isa(ours, builtin.TensorType[type(element)])
    assert ours == theirs and theirs == ours and hash(ours) == hash(theirs) and {theirs: 1}[ours]
    assert ours != builtin.TensorType(i32, [8]) != ours != ours.with_dims([4])
    assert (ours.shape, ours.get_shape(), str(ours)) == (theirs.shape, theirs.get_shape(), str(theirs))
    assert get_element_type_or_self(ours) == element and own_attribute(theirs) is ours
    for kind in (builtin.TensorType, TensorType):
        assert irdl.irdl_to_attr_constraint(kind | builtin.IntegerType).verifies(ours)


def test_a_type_conversion_reaches_into_tensors():
    class Widen(TypeConversionPattern):
        def convert_type(self, typ):
            return f32 if typ == f16 else None

    block = Block(arg_types=[TensorType(f16, (4,))])
    block.add_op(arith.NegFOp(block.args[0]))
    PatternRewriteWalker(Widen(recursive=True)).rewrite_region(Region(block))
    assert block.first_op.result.type is TensorType(f32, (4,))


@pytest.mark.parametrize(
    "ours",
    [
        FloatBits(0x8000, f16),
        dense(TensorType(f32, (2,)), [0xFF800000, 0x7FA00001]),
        dense(TensorType(i32, (2, 2)), [-3]),
        dense(TensorType(i1, (2,)), [-1, 0]),
        IntArray((1, -2)),
        FunctionType((i32,), (TensorType(f32, (2,)),)),
    ],
    ids=str,
)
def test_constants_go_to_xdsls_classes_and_back(ours):
    theirs = xdsl_attribute(ours)
    assert type(theirs).__module__ == builtin.__name__ and own_attribute(theirs) is ours


def test_locations_come_from_xdsls_classes():
    theirs = builtin.NameLoc(builtin.StringAttr("x"), builtin.NoneAttr())
    assert own_attribute(theirs) is NameLoc("x") and str(NameLoc("x")) == str(theirs)
