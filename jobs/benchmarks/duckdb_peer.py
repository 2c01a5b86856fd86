"""An index's tokens as one table of DuckDB in memory, and searches as joins of it with itself."""

from collections.abc import Sequence

import duckdb
import numpy as np
import pyarrow as pa

from distcomp.index.segment import CorpusIndex

COLUMNS = ("lc", "lemma", "pos")
_RANKED_TOKENS = 1_000_000


class TokenTable:
    """A position is left free after each sentence, so that no join crosses one."""

    def __init__(self, index: CorpusIndex) -> None:
        self._database = duckdb.connect()
        self._database.execute("SET enable_progress_bar = false")
        self._database.execute("ATTACH ':memory:' AS corpus (COMPRESS)")
        self._database.execute("USE corpus")
        self._database.execute("CREATE TABLE tokens (place BIGINT, lc TEXT, lemma TEXT, pos TEXT)")
        first = 0
        for segment in index.segments:
            stream = segment.stream
            places = first + np.cumsum(1 + stream.is_first[:-1])
            codes = pa.array(stream.codes.whole())
            columns = {name: segment.entries.column(name).take(codes) for name in COLUMNS}
            self._database.from_arrow(pa.table({"place": places, **columns})).insert_into("tokens")
            first = int(places[-1])
        self._database.execute("CHECKPOINT corpus")  # this compresses the columns

    def search(self, tokens: Sequence[tuple[str, str]], exact: bool) -> tuple[int, list[int]]:
        """Count tokens in a row, each given by a column and its value, and find the first 20.

        An exact search is for whole written words, so its "was" is not that of "wasn't".
        """
        tables = ", ".join(f"tokens t{n}" for n in range(len(tokens)))
        conditions = [f"t{n}.{column} = ?" for n, (column, _) in enumerate(tokens)]
        conditions += [f"t{n}.place = t0.place + {n}" for n in range(1, len(tokens))]
        if exact:
            clitics = "SELECT place FROM tokens WHERE lc = 'n''t'"
            conditions.append(f"t0.place + {len(tokens)} NOT IN ({clitics})")
        query = f"SELECT count(*), min(t0.place, 20) FROM {tables} WHERE {' AND '.join(conditions)}"
        return self._database.execute(query, [value for _, value in tokens]).fetchone()

    def commonest(self, length: int) -> list[str]:
        """Rank the sequences of so many words at the start of the corpus."""
        query = f"""
            SELECT words FROM (
                SELECT string_agg(lc, ' ') OVER following AS words,
                       max(place) OVER following - place AS reach
                FROM tokens WHERE place < {_RANKED_TOKENS}
                WINDOW following AS (ORDER BY place ROWS BETWEEN CURRENT ROW AND ? FOLLOWING)
            )
            WHERE reach = ? AND regexp_full_match(words, '[\\pL ]+')
            GROUP BY words ORDER BY count(*) DESC, words
        """
        rows = self._database.execute(query, [length - 1, length - 1]).fetchall()
        return [words for (words,) in rows]
