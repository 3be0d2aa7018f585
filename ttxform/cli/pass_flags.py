"""Commands that take passes as flags, spelled as triton-opt spells them and run in the order given."""

from typing import Any

import click

from ttxform.errors import TtxformError, suggest
from ttxform.pipeline.steps import Step, parse_flag, parse_pipeline

_PIPELINE_TEXT = ("-p", "--pass-pipeline")


class PassFlagsCommand(click.Command):
    """Takes the pass flags out of the arguments and hands them to the command as `passes`.

    `passes` holds steps and, where `--pipeline` stood, the name of that standard pipeline.
    Any long option may also be written with one dash.
    """

    arguments_end_flags = False
    """The first argument ends the flags as `--` does, because those after it are another program's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {
            spelling: parameter
            for parameter in self.get_params(ctx)
            if isinstance(parameter, click.Option)
            for spelling in (*parameter.opts, *parameter.secondary_opts)
        }
        rest: list[str] = []
        passes: list[Step | str] = []
        words = iter(args)
        for word in words:
            name, equals, value = word.partition("=")
            name = f"-{name}" if f"-{name}" in options else name
            if word == "--":
                rest += [word, *words]
            elif name in options:
                takes_value = not options[name].is_flag
                if takes_value and not equals and (value := next(words, None)) is None:
                    raise click.BadOptionUsage(name, f"{name} needs a value", ctx)
                rest += [name, value] if takes_value else [name + equals + value]
                if name in _PIPELINE_TEXT:
                    passes += parse_pipeline(value)
                elif name == "--pipeline":
                    passes.append(value)
            elif word[:2] in options and word[2:].isdigit():
                rest.append(word)
            elif word.startswith("-") and word != "-":
                passes.append(parse_flag(word))
            else:
                rest += ["--", word, *words] if self.arguments_end_flags else [word]
        remaining = super().parse_args(ctx, rest)
        ctx.params["passes"] = passes
        return remaining

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        from ttxform.pipeline.catalog import pass_names

        flags = [f"--{name}" for name in pass_names()] if incomplete.startswith("-") else []
        passes = [CompletionItem(flag) for flag in flags if flag.startswith(incomplete)]
        return super().shell_complete(ctx, incomplete) + passes


def reject_unknown_flags(passes: list[Step | str]) -> None:
    """Fails on a flag that is no pass, and suggests options too: it may be a mistyped one."""
    from ttxform.pipeline.catalog import pass_names

    context, known = click.get_current_context(), pass_names()
    options = [spelling.lstrip("-") for parameter in context.command.params for spelling in parameter.opts]
    for step in passes:
        if isinstance(step, Step) and step.name not in known:
            raise TtxformError(f"unknown pass or option '{step.name}'{suggest(step.name, known + options)}")
