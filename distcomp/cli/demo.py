"""The whole pipeline on a small generated corpus."""

import shlex
from collections.abc import Iterable
from typing import Annotated

import typer

import distcomp
from distcomp.cli.output import print_table
from distcomp.cluster.warm import warm_up

_SHOWN = 5


def demo(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="RUN", help="The run's folder.")
    ] = "demo-run",
    own_corpus: Annotated[
        str | None,
        typer.Option("--corpus", metavar="PATH", help="Run `best` on this parsed corpus instead."),
    ] = None,
) -> None:
    """Run the whole pipeline on a small generated corpus, offline."""
    warm_up("distcomp.pipeline.preload")
    from distcomp.cli.results_table import print_results
    from distcomp.core.arrays import cosines
    from distcomp.corpus.generated import demo_examples, write_demo_corpus
    from distcomp.files.shipped import shipped
    from distcomp.pipeline.own_run import check_own_run
    from distcomp.store.run_folder import RunFolder

    folder = RunFolder(output)
    if own_corpus:
        check_own_run(folder, "best", own_corpus)
        print_results(distcomp.run("best", corpus=own_corpus, output=output).result_rows())
        print(f"\nAsk it more:\n  distcomp explore {shlex.quote(output)}")
        return
    corpus, settings = folder.root / "generated.conllu.gz", shipped("demo/settings.yaml")
    check_own_run(folder, settings, corpus.url, made_first=[corpus.name])
    print("This corpus is generated from a small lexicon, with planted topics and idioms.")
    print("Its scores show that the pipeline works, and say nothing about English.\n", flush=True)
    if not corpus.exists():
        with folder.locked():
            partial = folder.root.path / ".generated.partial"
            write_demo_corpus(partial)
            partial.replace(corpus.path)
    run = distcomp.run(settings, corpus=corpus.url, output=output)
    print_results(run.result_rows())
    examples = demo_examples()

    def keys(neighbours: Iterable[tuple[str, float]]) -> str:
        return ", ".join(key for key, _ in neighbours)

    print("\nWords, and phrases that the corpus never has")
    texts = (*examples.words, *examples.unseen)
    print_table(("query", "nearest"), [(t, keys(run.neighbours(t, _SHOWN))) for t in texts], 2)

    print("\nWhat could stand for the first word")
    phrases = [(t, keys(run.substitutes(t, t.split()[0], _SHOWN))) for t in examples.unseen]
    print_table(("phrase", "substitutes"), phrases, 2)

    print("\nIdioms: how they are used is far from the sum of their words")
    rows = []
    for relation, text in examples.idioms:
        observed, added = (run.compose(text, model=m, relation=relation) for m in ("obs", "add"))
        near = [keys(run.space().neighbours(v, 3, without=text.split())) for v in (observed, added)]
        rows.append((text, *near, f"{cosines(observed[None], added[None])[0]:.2f}"))
    print_table(("idiom", "as used", "as added", "cosine"), rows, 3)

    print(f'\nAsk it more:\n  distcomp neighbours {shlex.quote(output)} "old guitars"')
    print(f"  distcomp explore {shlex.quote(output)}")
    print("Run it on real text, or your own corpus:\n  distcomp quickstart")
    print("  distcomp run best --corpus my.conllu.gz -o run")
