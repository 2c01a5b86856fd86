"""Throughput and time left, from what a running command records of its current step."""

from collections.abc import Mapping
from typing import Any

from distcomp.core.errors import size_text, time_text


def pace(state: Mapping[str, Any], now: float) -> dict[str, float | None]:
    """`rate` is in the step's `unit` a second. Both are None until a task has ended."""
    if not (state.get("total") and state.get("amount")):
        return {"rate": None, "seconds_left": None}
    rate = state["amount"] / max(state["advanced"] - state["started"], 1e-3)
    left = (state["total_amount"] - state["amount"]) / rate - (now - state["advanced"])
    return {"rate": rate, "seconds_left": max(0.0, left)}


def describe_pace(state: Mapping[str, Any], now: float) -> str:
    text: str = "{step}: {done:,} of {total:,} tasks".format(**state)
    rate, left = pace(state, now).values()
    if rate is None or left is None:
        return f"{text}, for {time_text(now - state['started'])}"
    tasks = 60 * state["done"] / max(state["advanced"] - state["started"], 1e-3)
    speed: str = {"bytes": f"{size_text(rate)}/s", "tokens": f"{rate:,.0f} tokens/s"}.get(
        state["unit"], f"{tasks:,.1f} a minute"
    )
    end = f"about {time_text(left)} left" if left >= 1 else "nearly done"
    return f"{text}, {speed}" + f", {end}" * bool(state["done"] < state["total"])
