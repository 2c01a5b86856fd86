"""What is asked of a release, and later of today's code, through the public interface alone.

Questions are asked in the unpacked archive, and write only to its `out/`. A release's answers name
their questions, so add to the functions here, and never change what an old one asks.
"""

import csv
import io
import json
import re
import shlex
import subprocess
import sys
import warnings
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas

import distcomp

COMMANDS = """
inspect tiny.conllu.gz --set relations=AN,VO --json
status run --json
results run --json
results bundle.zip --csv
verify run --json
gc run --dry-run --forget-missing --json
run -o run --dry-run --until evaluate --json
evaluate run simlex999 --json
evaluate run reddy2011 --json
evaluate bundle.zip bird --json
evaluate bundle.zip ml2010 --csv
evaluate bundle.zip word-similarity.csv --kind word-similarity --json
evaluate bundle.zip phrase-similarity.csv --kind phrase-similarity --json
evaluate bundle.zip multiple-choice.csv --kind multiple-choice --json
evaluate bundle.zip compositionality.csv --kind compositionality --json
evaluate bundle.zip classification.csv --kind classification --json
neighbours run car --json
neighbours run 'Purple cars' -k 4 --json
neighbours run 'steal violin' --space ppmi --model add --relation VO --among words -k 3 --json
neighbours bundle.zip 'old car' --among phrases -k 3 --json
neighbours run qqqq --json
similarity run 'old car' 'old trucks' --json
similarity bundle.zip 'old car' soup --space nnse --model add --relation AN --json
explain run 'old car' --json
explain bundle.zip 'old car' --model add --relation AN -k 3 --json
idioms run -k 3 --json
idioms run -k 2 --relation AN --word old --min-count 3 --space ppmi --model add --csv
idioms bundle.zip -k 2 --json
idioms run --evaluate reddy2011 --json
search run items.csv truck --column name --header --json
search bundle.zip phrases.txt 'old car' --no-header --space svd --model add -k 3 --json
run -o run --set svd.dimension=3 --cluster inline
verify plain --json
verify best --json
status best --json
read best 'the old driver drove a red truck' --json
neighbours best 'Purple cars' -k 3 --model cexpect --json
neighbours best.zip car --among words --measure dot -k 3 --json
similarity plain 'old car' 'old trucks' --model cadapt --measure euclidean --json
substitutes best 'drive a car' --word drive -k 3 --json
plausibility best.zip 'drive car' 'eat car' --relation VO --json
concordance plain 'drive *' --order best -k 2 --json
concordance best 'old car' --seed 1 -k 2 --csv
sketch best car -k 2 --json
sketch plain car truck --relation AN -k 2 --csv
senses best car --number 2 -k 1 --json
idioms best 'old car' 'hot soup' --json
compare plain best --model add --json
"""
ROUTES = """
run {}
neighbours {"text": "old car", "models": ["add", "cadapt"], "space": "svd", "k": 3}
neighbours {"text": "carr"}
similarity {"text": "old car", "other": "truck", "model": "add", "relation": "AN"}
idioms {"k": 2}
dimensions {"k": 2}
dimensions {"text": "old car"}
search {"text": "truck"}
search {"text": "soup", "items": "hot stew\\nold car", "k": 1}
"""
STORED_CONFIGS = {"run.yaml": "run", "stored-plain.yaml": "plain", "stored-best.yaml": "best"}
PROGRAMS = {}


def program(function):
    PROGRAMS[function.__name__] = function
    return function


def questions():
    """All that a new release is asked."""
    configs = sorted(path.name for path in Path().glob("*.yaml"))
    return [
        *(f"command {line}" for line in COMMANDS.strip().splitlines()),
        *(f"route {line}" for line in ROUTES.strip().splitlines()),
        *(f"settings {name}" for name in configs if name not in STORED_CONFIGS),
        *(f"program {name}" for name in PROGRAMS),
    ]


def answer(question, cli):
    kind, _, rest = question.partition(" ")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        if kind == "program":
            return plain(PROGRAMS[rest](cli))
        if kind == "command":
            return plain(_command(shlex.split(rest), cli))
        return plain({"route": _route, "settings": _settings}[kind](rest))


def plain(value):
    """As JSON, with `~` for the folder in which the question was asked."""
    if isinstance(value, pandas.DataFrame):
        return plain(value.to_dict("records"))
    if hasattr(value, "_asdict"):  # a program may take its fields by name or by place
        return {f"{n}:{key}": plain(each) for n, (key, each) in enumerate(value._asdict().items())}
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, str | Path):
        return str(value).replace(str(Path.cwd()), "~")
    return None if value != value else value


def _command(arguments, cli):
    done = cli(*arguments)
    if done.returncode:
        return {"status": done.returncode}
    if "--csv" in arguments:
        rows = csv.DictReader(io.StringIO(done.stdout))
        return {"status": 0, "csv": [{k: _cell(v) for k, v in row.items()} for row in rows]}
    return {"status": 0, "json": json.loads(done.stdout)}


def _cell(text):
    return float(text) if re.fullmatch(r"-?\d[\d.e-]*", text) else text


def _output(cli, line):
    done = cli(*shlex.split(line))
    assert done.returncode == 0, done.stderr
    return done.stdout


def _request(explorer, path, body=None):
    address = urlsplit(explorer.url)
    connection, path = HTTPConnection(address.netloc, timeout=60), address.path + path.lstrip("/")
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    with connection.getresponse() as reply:
        return reply.status, reply.headers.get_content_type(), reply.read()


def _route(line):
    route, _, body = line.partition(" ")
    with distcomp.explore("run", items=["old car", "hot soup"], port=0) as explorer:
        status, _, content = _request(explorer, f"/api/{route}", body)
    return {"status": status, "json": json.loads(content)}


def _settings(config):
    """A file of settings is still taken, and means the same."""
    output = Path("out", config).with_suffix("")
    run = distcomp.run(config, output=output, until="ingest", cluster="inline", quiet=True)
    return {key: value for key, value in run.settings.items() if key != "models"}


@program
def flags(cli):
    """Of every command: whether each flag takes a value, its default, and which must be given."""
    top = _output(cli, "--help")
    found = {}
    for command in ["", *re.findall(r"^  (\w+)  ", top.partition("Commands:")[2], re.M)]:
        head, _, options = _output(cli, f"{command} -h").partition("\nOptions:")
        entries = re.split(r"\n(?=  -)", options.partition("\nCommands:")[0])[1:]
        found[command] = own = {"required arguments": head.count("required]"), "required": []}
        for entry in entries:
            spelling, text = entry.strip().split("  ")[0].split("\n")[0], " ".join(entry.split())
            names = re.findall(r"(?<!\S)--?\w[\w-]*", spelling)
            default = re.search(r"\[default: ([^];]*)", text)
            valued = not spelling.split()[-1].startswith("-")
            own |= {name: {"value": valued, "default": default and default[1]} for name in names}
            own["required"] += names[-1:] * text.endswith("required]")
    return found


@program
def setting_choices(cli):
    """Each is still accepted: the run gets as far as looking for its corpus."""
    formats = "auto conllu conllx conll2008 conll2009 corenlp wacky vertical bnc text"
    choices = {
        "ingest.format": formats,
        "ingest.tagset": "universal penn treetagger c5 stts",
        "ingest.labels": "ud wacky tiger",
        "weighting.scheme": "ppmi plmi epmi plog none",
        "nnse.solver": "builtin spams",
        "training.sets": "unbalanced balanced disjoint listed",
        "encoder": "folder",
        "cache": "out/cache",
        "model_settings.rect.bld.base": "mean unit-sum product",
        "model_settings.rect.bld.loss": "mse cosine",
    }
    given = [{key: value} for key, values in choices.items() for value in values.split()]
    presets = ["demo", "dima", "thesis", "thesis-small", "ukwac-wackypedia-bnc"]
    found = {}
    for config, settings in [*((None, each) for each in given), *((name, {}) for name in presets)]:
        try:
            distcomp.run(config, corpus="absent", output="out/none", settings=settings)
        except distcomp.InputError as error:
            found[config or str(settings)] = "absent" in str(error)
    return found


@program
def default_models(cli):
    run = distcomp.run(
        vectors="vectors.txt", output="out/defaults", until="ingest", cluster="inline", quiet=True
    )
    return run.settings["models"]


@program
def cluster_profiles(cli):
    """Every key, and the defaults that show in a job's header. A dry run contacts nothing."""
    job = {"cores": 2, "memory": "8GB", "walltime": "90m", "queue": "q", "directives": ["-x"]}
    pool = {**job, "min": 1, "max": 3}
    every_key = {
        "workers": pool,
        "gpu": pool,
        "driver": {**job, "renewals": 2},
        "idle": "30s",
        "account": "lab",
        "prologue": ["true"],
        "environment": {"A": "b"},
        "python": "python3",
        "interface": "lo",
        "host": "localhost",
        "dashboard": "127.0.0.1:8799",
        "logs": "logs",
        "tls": True,
        "keys": "keys",
        "address": "tls://127.0.0.1:8786",
        "certificates": "tls",
        "patience": "1h",
        "image": "image",
        "namespace": "space",
        "secret": "name",
        "volume": {"claim": "claim", "path": str(Path.cwd())},
    }
    found = {}
    for kind in ("slurm", "pbs", "sge", "lsf", "kubernetes"):
        Path(f"out/{kind}.yaml").write_text(json.dumps({"extends": kind, **every_key}))
        for profile in [f"out/{kind}.yaml", *[kind] * (kind != "kubernetes")]:
            line = f"submit --vectors vectors.txt -o out/job --cluster {profile} --dry-run --json"
            scripts = json.loads(_output(cli, line))["scripts"]
            found[profile] = {
                name: dict.fromkeys(re.findall(r"^#[A-Z$]+ (?!.*(?:log|ID)).*", text, re.M), True)
                for name, text in scripts.items()
                if "." not in name
            }
    return found


def model_table(cli):
    rows = json.loads(_output(cli, "models --dimensions 20 --words 7 --json"))
    return {row["name"]: row for row in rows}


@program
def models(cli):
    return {
        name: {
            "keys": dict.fromkeys(row, True),
            "parameters": row["parameters"],
            "settings": distcomp.make_model(name).get_params(),
        }
        for name, row in model_table(cli).items()
    }


def phrases_to_compose():
    """A space, and `u`, `v`, `p` and `words` for some of its observed phrases."""
    space = distcomp.open("run").space("svd")
    rows = [n for n, phrase in enumerate(space.observed.phrases) if phrase[0] == "AN"][:12]
    words = [tuple(space.observed.phrases[row][1:]) for row in rows]
    u, v = (np.array([space[word] for word in side]) for side in zip(*words, strict=True))
    return space, u, v, space.observed.vectors[rows], words


@program
def saved_models(cli):
    """Every model, as the release fitted and saved it."""
    space, u, v, _, words = phrases_to_compose()
    found = {}
    for folder in sorted(Path("models").iterdir()):
        model = distcomp.load_model(folder, space)
        found[folder.name] = {
            "covers": model.covers(words[:3]),
            "predicted": model.predict(u[:3], v[:3], words=words[:3], space=space)[:, :4],
            "parameters": {name: value.shape for name, value in model.parameters_.items()},
            "facts": dict.fromkeys(model.facts_, True),
        }
    return found


@program
def closed_form_fits(cli):
    space, u, v, p, words = phrases_to_compose()
    found = {}
    for name in ("wadd", "mixed", "dilation", "fadd", "cadd", "cadapt"):
        model = distcomp.make_model(name).fit(u, v, p, words=words, space=space, relation="AN")
        found[name] = model.predict(u[0], v[0], words=words[:1])
    model = distcomp.make_model("fadd", ridge=2).set_params(intercept=False)
    return {**found, "ridge": model.fit(u, v, p).predict(u[:1], v[:1])}


@program
def own_models(cli):
    script = Path(__file__).with_name("own_models.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _queries(run):
    items = ["old cars", "hot soup", "a thief"]
    texts = ["car", "Purple cars", "the old driver drove a red truck"]
    reading = run.read("the old cars", relation="AN", space="svd")
    return {
        "place": [run.path, run.url, isinstance(run.path, Path), isinstance(run, distcomp.Run)],
        "settings": run.settings,
        "warnings": run.warnings,
        "compose": [run.compose(text) for text in texts],
        "read": [reading.tree, reading.passed_over, run.read(texts[2]).tree, len(reading.notes)],
        "interpret": run.interpret("steal violin", "VO", "svd"),
        "neighbours": run.neighbours("old car", 3, model="add", relation="AN", among="all"),
        "similarity": run.similarity("old car", "truck", model="add", relation="AN", space="nnse"),
        "explain": run.explain("old car", 2, model="add", relation="AN"),
        "idioms": run.idioms(2, relation="AN", min_count=3, word="old", model="add", space="svd"),
        "evaluate_idioms": run.evaluate_idioms("reddy2011", model="add", space="svd"),
        "search": run.search("truck", items, 2, model="add", space="svd"),
        "embed": run.embed(items),
        "model": run.model("cadapt", "AN", "svd").parameters_["b"],
        "training_set": [len(run.training_set()), run.training_set("unbalanced")[:5]],
        "results": [len(run.results()), run.results()[:2], run.result_rows()[-2:]],
        "evaluate": run.evaluate("word-similarity.csv", "word-similarity", encoder=None)[:2],
    }


@program
def run_queries(cli):
    return _queries(distcomp.open("run"))


@program
def bundle_queries(cli):
    return _queries(distcomp.open(Path("bundle.zip")))


@program
def stored_fits(cli):
    run, found = distcomp.open("run"), {}
    phrases = {"AN": "old car", "NN": "car driver", "VO": "drive car", "SV": "thief steal"}
    for space in ("svd", "nnse"):
        for model in ("add", "cadapt", "addmask", "rect.bld"):
            found[f"{space} {model}"] = [
                run.compose(text, model=model, relation=relation, space=space)
                for relation, text in phrases.items()
            ]
        for model in ("obs", "lexfunc"):
            found[f"{space} {model}"] = run.compose("old car", model=model, space=space)
    return found


@program
def spaces(cli):
    run, found = distcomp.open("run"), {}
    counts = run.space("counts")["car"]
    for name in ("counts", "ppmi", "svd", "nnse"):
        space = run.space(name)
        found[name] = {
            "size": [len(space), space.dimensions, space.vectors.shape, str(space.vectors.dtype)],
            "sum": float(abs(space.vectors).sum()),
            "words": [list(space.words)[:5], "car" in space, "qqqq" in space],
            "vector": space["car"],
            "observed": [space.observed.phrases[:2], float(abs(space.observed.vectors).sum())],
            "similarity": space.similarity("car", "truck"),
            "neighbours": space.neighbours(space["car"] + space["soup"], 2, "all"),
            "project": None if name == "counts" else space.project(counts[None]),
        }
    own = distcomp.Space(["a", "b", "c"], np.array([[1.0, 0], [1, 1], [0, 2]]))
    return {**found, "own": [own.neighbours("a", k=2, among="words"), own["b"], len(own)]}


@program
def errors(cli):
    run, kinds = distcomp.open("run"), [distcomp.DistcompError, distcomp.InputError, ValueError]
    other = distcomp.Space(["a"], np.ones((1, 8)))
    mistakes = {
        "word": (lambda: run.compose("qqqq"), KeyError),
        "model": (lambda: distcomp.make_model("qqqq"),),
        "run": (lambda: distcomp.open("absent"),),
        "space": (lambda: distcomp.load_model("models/fadd", other),),
    }
    found = {}
    for name, (mistake, *also) in mistakes.items():
        try:
            mistake()
        except Exception as error:
            found[name] = [isinstance(error, kind) for kind in kinds + also]
    return found


@program
def written_files(cli):
    run = distcomp.open("run")
    found = {
        form: run.export("svd", form, f"out/svd-{form}", with_phrases=True)
        for form in ("word2vec", "word2vec-binary", "dissect", "parquet", "zarr")
    }
    lines = [
        "export run counts --format dissect -o out/counts",
        "export bundle.zip phrases --space nnse --format parquet --output out/phrases.parquet",
        "search run items.csv -o out/items --format parquet --column 2",
        "bundle run -o out/a.zip --space svd --model default --examples",
    ]
    found |= {line: _output(cli, line).split() for line in lines}
    run.bundle("out/b.zip", spaces=["nnse"], models=["rect.bld"], examples=False)
    _output(cli, "certificate out/certificate")
    tables = ["out/svd-parquet", "out/phrases.parquet", "out/items"]
    return {
        **found,
        "tables": [pandas.read_parquet(path)[:1] for path in tables],
        "word2vec text": list(map(_cell, Path("out/svd-word2vec").read_text().split()[:13])),
        "dissect text": list(map(_cell, Path("out/counts.sm").read_text().split()[:6])),
        "bundles": [distcomp.open(f"out/{name}.zip").compose("old car") for name in "ab"],
        "certificate": {path.name: True for path in Path("out/certificate").iterdir()},
        "latex": r"\toprule" in _output(cli, "results bundle.zip --latex"),
        "markdown": "| `add` |" in _output(cli, "models --markdown"),
    }


@program
def explorer_page(cli):
    explorer = distcomp.explore(distcomp.open("bundle.zip"), host="127.0.0.1", port=0)
    try:
        return [_request(explorer, path)[:2] for path in ("/", "/absent")]
    finally:
        explorer.close()


@program
def fresh_build(cli):
    """A key promises the same content. Only what repeats on any machine is compared."""
    settings = "--set spaces=svd,ppmi --set models=add,cadapt --set tasks=ml2010,men-dev"
    line = f"run run.yaml -o out/fresh --cluster inline --until evaluate --json {settings}"
    rows = json.loads(_output(cli, line))
    run = distcomp.open("out/fresh")
    return {
        "scores": [[row[key] for key in ("model", "subset", "value", "n")] for row in rows],
        "words": " ".join(run.space().words),
        "counts": [run.space("counts")["car"], float(run.space("counts").vectors.sum())],
        "training_set": run.training_set()[:10],
        "similarity": run.similarity("Purple cars", "old truck"),
    }


def _whole(path):
    """A figure or a sample from every part that a run or a bundle stores."""
    run = distcomp.open(path)
    rows = run.result_rows()
    found = {"scores": [[row["model"], row["task"], row["value"]] for row in rows[::5]]}
    for name in run.settings["spaces"] if Path(path).is_dir() else [None]:
        space = run.space(name)
        found[f"space {name}"] = {
            "words": [len(space), list(space.words)[:3], list(space.frequencies[:3])],
            "vectors": [space.vectors.shape, float(abs(space.vectors).sum())],
            "observed": [len(space.observed.phrases), float(abs(space.observed.vectors).sum())],
        }
    phrases = {"AN": "old car", "NN": "car driver", "VO": "drive car", "SV": "thief steal"}
    for model in sorted({row["model"] for row in rows} - {"default", "obs", "lexfunc"}):
        found[f"model {model}"] = [
            run.compose(text, model=model, relation=relation)[:4]
            for relation, text in phrases.items()
        ]
    found["training"] = [len(run.training_set()), run.training_set()[:2]]
    found["forms"] = run.read("Trucks").tree
    found["reader"] = run.read("a thief stole the old violin").tree
    if Path(path).is_dir():
        found["counts"] = float(run.space("counts").vectors.sum())
        found["index"] = [line.sentence for line in run.concordance("violin", k=2)]
    return found


@program
def the_plain_run_opens_whole(cli):
    return _whole("plain")


@program
def the_best_run_opens_whole(cli):
    return _whole("best")


@program
def the_best_bundle_opens_whole(cli):
    return _whole("best.zip")


@program
def the_page_on_python(cli):
    """Each name of docs/python.md that the programs above do not call."""
    run, plain = distcomp.open("best"), distcomp.open("plain")
    items, space = ["old cars", "hot soup", "a thief"], run.space()
    listing = run.listing(items, model="add")
    listing.keep()
    asked = run.ask(run.neighbours, "red cars", k=2, model="add")
    vectors = distcomp.Vectoriser(run, normalise=True).fit_transform(items)
    comparison = distcomp.compare(plain, run, model="add")
    return {
        "listing": run.search("truck", listing, k=1),
        "ask": [asked.value, isinstance(asked.notes, list), asked.trees],
        "analogy": run.analogy("car", "driver", "violin", k=2, model="add"),
        "contexts": plain.contexts("car").index[:3].tolist(),
        "grid": distcomp.open("run").grid()[:1],
        "vectoriser": np.linalg.norm(vectors, axis=1),
        "compare": [comparison.runs, comparison.scores[:1]],
        "given structure": [
            run.read(text).tree
            for text in ("[red car] driver", "NN(AN(red car) driver)", ("AN", "red", "car"))
        ],
        "vector": run.neighbours(space["car"], k=2),
        "rows": [space[["car", "truck"]].shape, len(space[:10]), space.frame().shape],
        "space": space.analogy("car", "driver", "violin", k=1),
        "substitutes": run.substitutes("drive a car", "drive", k=1),
        "plausibility": run.plausibility("drive car"),
        "concordance": run.concordance("old car", k=1),
        "sketch": run.sketch("violin", relation="AN", k=1),
    }
