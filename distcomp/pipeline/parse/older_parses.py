"""Add their documents' fields to the files that release 0.1.0 parsed, and keep all else."""

import gzip
import os
import re
from collections import defaultdict, deque

from distcomp.corpus.raw.spacy_conllu import Passage
from distcomp.files.streams import as_file, decode, open_text
from distcomp.pipeline.parse.batches import read_batch
from distcomp.pipeline.parse_folder import ParseFolder

_DOCUMENT = re.compile(rb"# (?:newdoc id|doc_id) = (.*)")


def add_fields(folder: ParseFolder, names: tuple[str, str]) -> None:
    """Copy a file in use to its new name among the replaced ones, from where it is brought back.

    The copy has no checksum, because the user may have corrected the file.
    """
    name, older_name = names
    documents: dict[str, deque[Passage]] = defaultdict(deque)  # several may have one id
    for passage in read_batch(folder, name):
        if passage.document:
            documents[passage.document].append(passage)
    lines = []
    with open_text((folder.root / older_name).url) as stream:
        for line in as_file(stream):
            lines.append(line)
            match = _DOCUMENT.match(line)
            if match and (alike := documents.get(decode(match[1]).strip())):
                comments = alike.popleft().field_comments()
                lines += [f"# {comment}\n".encode() for comment in comments]
    written = folder.work / f"{name}.{os.urandom(8).hex()}"
    written.write_bytes(gzip.compress(b"".join(lines), compresslevel=6, mtime=0))
    folder.replaced.path.mkdir(exist_ok=True)
    os.replace(written.path, (folder.replaced / name).path)
