"""The command that serves the explorer."""

import contextlib
import html
import os
import signal
import sys
import time
from typing import Annotated

import typer

import distcomp
from distcomp.cli.options import Column, Header, RunOrBundle
from distcomp.cli.output import print_note
from distcomp.files.private import others_can_read, private_file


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
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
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
    with server, contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        _print_secret(server.url)
        if server.hub_url:
            _print_secret(f"On JupyterHub, open {server.hub_url}")
        if not server.is_private:
            print_note("warning: traffic to that address is not encrypted; an ssh tunnel would be")
        print_note("Press Ctrl-C to stop.")
        if browse:
            import webbrowser

            # Every user can see a browser's command line, so that names a page which leads on.
            redirect = f'<meta http-equiv="refresh" content="0; url={html.escape(server.url)}">'
            page = stack.enter_context(private_file(redirect, ".html"))
            webbrowser.open(page.as_uri())
        while True:
            time.sleep(60)


def _print_secret(line: str) -> None:
    """Nothing else can give the address, so a file that receives it is first closed to others."""
    if others_can_read(sys.stdout):
        os.fchmod(sys.stdout.fileno(), 0o600)
    print(line, flush=True)
