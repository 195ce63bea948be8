"""`derive simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from derive import limits
from derive.cli import options
from derive.cli.sweep_options import Vary, sweep_options

if TYPE_CHECKING:
    from derive.checking.workers import Pool
    from derive.syntax.context import Context
    from theorems.gibbs.experiments.simulation import Simulation


@click.command()
@click.argument("model")
@click.option("--trials", type=click.IntRange(1, limits.TRIALS), default=2000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.context_options
@sweep_options
@options.pool_options
@options.json_option
def simulate(
    model: str,
    trials: int,
    seed: int,
    context: Context,
    vary: Vary | None,
    pool: Pool,
    as_json: bool,
) -> None:
    """The failure probability by experiment, beside the bound.

    MODEL is as for `derive bound`, or `counterexample`: the problem that refutes Theorem 2.1.

    \b
    Example:
      derive simulate spiked-rademacher --set d=6 --set t=1 --set lambda=0.1 \\
          --set beta=8 --vary n=10..1000:5:log --plot rate.pdf
    """
    from derive.derivation.sweep import Sweep
    from derive.syntax.plain import plain
    from theorems.gibbs.experiments import simulation, sweeps

    if not vary:
        done = simulation.experiment(model, context, trials, seed, pool)
        options.answer(as_json, done.fields, str(done))
        _warn(done, "")
        return
    points, rows = vary.points(sweeps.INTEGERS, [Path(model)]), []
    try:
        for point in points:
            done = simulation.experiment(model, context.let(point), trials, seed, pool)
            rows.append({point.name: plain(point.body), **done.row})
            _warn(done, f"at {point.name} = {plain(point.body)}, ")
    except KeyboardInterrupt:
        if rows:  # shown, but a complete file is not replaced by a part
            Vary(vary.text, None, None).deliver(Sweep(points[0].name, rows, ()), as_json)
        raise
    vary.deliver(Sweep(points[0].name, rows, sweeps.FAILURE_RATE), as_json)


def _warn(done: Simulation, where: str) -> None:
    if done.warning:
        click.secho(f"warning: {where}{done.warning}", err=True, fg="red", bold=True)
    if done.interrupted:
        raise KeyboardInterrupt
