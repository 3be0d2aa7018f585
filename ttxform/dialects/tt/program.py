"""What a program knows about its launch, and what it tells the host."""

from __future__ import annotations

from xdsl.irdl import traits_def

from ttxform.dialects.tt.types import TRITON_TYPE
from ttxform.ir.constraints import BOOL_LIKE, I32
from ttxform.ir.effects import Effect, Effects
from ttxform.ir.fields import operand_def, result_def, var_operand_def
from ttxform.ir.op import Op
from ttxform.ir.properties import bool_prop, enum_prop, ints_prop, numbered, str_prop
from ttxform.ir.traits import Pure

PROGRAM_AXES = numbered("x y z")


class GridQueryOp(Op):
    axis = enum_prop(PROGRAM_AXES)
    result = result_def(I32)
    traits = traits_def(Pure())
    syntax = "$axis attr-dict `:` type($result)"


class GetProgramIdOp(GridQueryOp):
    name = "tt.get_program_id"


class GetNumProgramsOp(GridQueryOp):
    name = "tt.get_num_programs"


class GridDependencyWaitOp(Op):
    name = "tt.grid_dependency_wait"
    traits = traits_def(Effects(Effect.GLOBAL))
    syntax = "attr-dict"


class GridDependencyLaunchDependentsOp(Op):
    name = "tt.grid_dependency_launch_dependents"
    traits = traits_def(Effects(Effect.WRITE_GLOBAL))
    syntax = "attr-dict"


class PrintOp(Op):
    name = "tt.print"
    prefix = str_prop()
    hex = bool_prop()
    args = var_operand_def(TRITON_TYPE)
    isSigned = ints_prop()
    traits = traits_def(Effects(Effect.WRITE_GLOBAL))
    syntax = "$prefix attr-dict (`:` $args^ `:` type($args))?"


class AssertOp(Op):
    name = "tt.assert"
    condition = operand_def(BOOL_LIKE)
    message = str_prop()
    traits = traits_def(Effects(Effect.WRITE_GLOBAL))
    syntax = "$condition `,` $message attr-dict `:` type($condition)"
