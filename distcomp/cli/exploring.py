"""The command that serves the explorer."""

import contextlib
import signal
import sys
import time
from typing import Annotated

import typer

import distcomp
from distcomp.cli.options import Column, Header, RunOrBundle
from distcomp.cli.output import print_note


def explore(
    path: RunOrBundle,
    items: Annotated[
        str | None, typer.Option("--list", metavar="FILE", help="A list of your own to search.")
    ] = None,
    column: Column = None,
    header: Header = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8750, or any free one.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="Any other address shows the run to all who can reach it.")
    ] = "127.0.0.1",
    browse: Annotated[bool, typer.Option("--open", help="Open it in your browser.")] = False,
) -> None:
    """Serve a local page to explore a run: neighbours, a map, idioms, dimensions and search."""
    from distcomp.files.lists import read_list

    for name in ("SIGTERM", "SIGHUP"):  # so that an unpacked bundle is removed
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    listed = read_list(items, column, header) if items else None
    print_note(*listed.notes if listed else ())
    server = distcomp.explore(path, items=listed.items if listed else (), host=host, port=port)
    with server, contextlib.suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        if not server.is_private:
            print_note(
                "warning: there is no password. All who reach that address can read the run."
            )
        print_note("Press Ctrl-C to stop.")
        if browse:
            import webbrowser

            webbrowser.open(server.url)
        while True:
            time.sleep(60)
