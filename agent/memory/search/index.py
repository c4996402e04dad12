"""One user's index: a row for each distinct memory, and the ranking of the rows."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gieok.agent.memory.dates import Period, day_number
from gieok.agent.memory.records import KINDS, Indexed, Kind, Vectors
from gieok.agent.memory.search.keywords import KeywordIndex
from gieok.agent.memory.search.speakers import Speakers
from gieok.agent.memory.search.vectors import Rows, VectorIndex

SHORTLIST = 256  # from each of the two searches; only those and their neighbours are scored
_LEADS = 24  # the best of the shortlist, whose neighbours join it
_NEIGHBOURS = np.array([-3, -2, -1, 1, 2, 3])
_FADING = 0.8 ** (abs(_NEIGHBOURS) - 1)
_SITTING_SECONDS = 3600
_SAME_TURN_SHARE = 0.5  # for all but the best hit of a turn, which leaves room for other turns
_COLUMNS = {
    "key": "i8",
    "kinds": "u1",  # a bit for each kind of memory that has this key
    "tells": "?",
    "own": "?",
    "speaker": "i4",
    "meant_day": "i4",
    "place": "i4",  # this and the next two are those of its latest turn
    "day": "i4",
    "time": "f8",
}


class Weights:
    """What each kind of evidence adds to a score."""

    meaning: float = 0.6
    keywords: float = 0.4
    neighbour: float = 0.6  # times the best match among the turns around it
    speaker: float = 0.2
    date: float = 0.15
    length: float = 0.05  # times the logarithm of its number of terms


class Wanted(NamedTuple):
    vector: Vectors
    terms: list[str]
    speakers: Collection[int]
    own: bool  # it asks about the user
    periods: list[Period]
    kinds: Collection[Kind]
    questions: bool


class Ranked(NamedTuple):
    key: int
    score: float
    match: float


class UserIndex:
    def __init__(self, width: int) -> None:
        self.speakers = Speakers()
        self._vectors, self._keywords = VectorIndex(width), KeywordIndex()
        self._columns: dict[str, NDArray[Any]] = {n: np.zeros(0, t) for n, t in _COLUMNS.items()}
        self._rows: dict[int, int] = {}  # by key
        self._places: dict[int, int] = {}  # each turn's position among the user's turns
        self._times = np.zeros(0)  # by place

    def __len__(self) -> int:
        return len(self._rows)

    def extend(self, memories: Sequence[Indexed]) -> None:
        fresh, values, repeats, times = [], [], [], []
        for memory in memories:
            when = datetime.fromisoformat(memory.time)
            time = when.timestamp()
            if memory.turn not in self._places:
                self._places[memory.turn] = len(self._places)
                times.append(time)
            kind, latest = _bits([memory.kind]), (self._places[memory.turn], day_number(when), time)
            if memory.key in self._rows:
                repeats.append((self._rows[memory.key], kind, latest))
                continue
            self._rows[memory.key] = len(self._rows)
            fresh.append(memory)
            who = memory.own, self.speakers.number(memory.speaker)
            values.append((memory.key, kind, memory.tells, *who, memory.meant_day, *latest))
        self._vectors.extend([memory.vector for memory in fresh])
        self._keywords.extend([memory.terms.split() for memory in fresh])
        self._times = np.append(self._times, times)
        table, columns = np.array(values, list(_COLUMNS.items())), self._columns
        for name, column in columns.items():
            columns[name] = np.append(column, table[name])
        for row, kind, latest in repeats:
            columns["kinds"][row] |= kind
            if (latest[-1], latest[0]) > (columns["time"][row], columns["place"][row]):
                columns["place"][row], columns["day"][row], columns["time"][row] = latest

    def ranked(self, wanted: Wanted, count: int) -> list[Ranked]:
        """The best rows, and among equals the latest."""
        columns, places = self._columns, self._columns["place"]
        of_kind = (columns["kinds"] & _bits(wanted.kinds)) > 0
        allowed = of_kind if wanted.questions else of_kind & columns["tells"]
        keywords = Weights.keywords * self._keywords.scores(wanted.terms)
        named = self._named(wanted)

        def matches(rows: Rows) -> Vectors:
            cosines = (self._vectors.at(rows) @ wanted.vector).clip(0, 1)
            both: Vectors = Weights.meaning * cosines + keywords[rows]
            return both

        rows = self._shortlist(wanted.vector, keywords + named, allowed, max(SHORTLIST, 2 * count))
        match = matches(rows)
        around = np.zeros(len(self._times), bool)
        leads = places[rows[_top(match + named[rows], _LEADS)]]
        around.put(leads[:, None] + [0, *_NEIGHBOURS], True, mode="clip")
        joining = around[places]
        joining[rows] = False
        joined = np.flatnonzero(joining)
        rows, match = np.append(rows, joined), np.append(match, matches(joined))

        # A question lends its match to the answer, so it is left out only now.
        beside = self._beside(places[rows], match * of_kind[rows])
        score = match + named[rows] + Weights.neighbour * beside
        score += Weights.length * np.log1p(self._keywords.lengths[rows])
        rows, score, match = (column[allowed[rows]] for column in (rows, score, match))
        order = np.lexsort((rows, -score))
        is_first = np.zeros(len(rows), bool)
        is_first[order[np.unique(places[rows[order]], return_index=True)[1]]] = True
        score = np.tanh(np.where(is_first, score, _SAME_TURN_SHARE * score))
        best = np.lexsort((-rows, -columns["time"][rows], -score))[:count]
        found = columns["key"][rows[best]], score[best], match[best].clip(max=1)
        return list(map(Ranked, *(column.tolist() for column in found)))

    def rivals(self, key: int, terms: list[str], count: int, *, later: bool) -> list[int]:
        """The keys of the same person's earlier summaries, on the most alike subjects.

        With `later`, of their turns that were stored earlier and yet said later, as in an import.
        """
        columns, row = self._columns, self._rows[key]
        place, time = columns["place"][row], columns["time"][row]
        stored_before, said_after = columns["place"] < place, columns["time"] > time
        allowed = stored_before & said_after
        if not later:
            allowed = (stored_before & ~said_after) | (columns["time"] < time)
        by_same = columns["speaker"] == columns["speaker"][row]
        allowed &= (columns["own"] if columns["own"][row] else by_same) & columns["tells"]
        allowed &= (columns["kinds"] & _bits(["turn" if later else "summary"])) > 0
        if not allowed.any():
            return []
        vector = self._vectors.at(np.array([row]))[0]
        keywords = Weights.keywords * self._keywords.scores(terms)
        rows = self._shortlist(vector, keywords, allowed, SHORTLIST)
        rows = rows[allowed[rows]]
        match = Weights.meaning * (self._vectors.at(rows) @ vector) + keywords[rows]
        return list(columns["key"][rows[_top(match, count)]].tolist())

    def _shortlist(
        self, vector: Vectors, others: Vectors, allowed: NDArray[np.bool_], size: int
    ) -> Rows:
        """The rows that are nearest to the vector, and those that score best on all else."""
        others = np.where(allowed, others, -1)
        return np.union1d(self._vectors.nearest(vector, size), _top(others, size))

    def _named(self, wanted: Wanted) -> Vectors:
        """What each row gets for the speaker and the days that the query names."""
        columns = self._columns
        is_speaker = columns["own"] & wanted.own
        for speaker in wanted.speakers:
            is_speaker |= columns["speaker"] == speaker
        named: Vectors = is_speaker * np.float32(Weights.speaker)
        for first, last in wanted.periods:
            days = np.stack([columns["day"], columns["meant_day"]])
            days = days % 10_000 if last < 10_000 else days
            named += ((first <= days) & (days <= last)).any(0) * np.float32(Weights.date)
        return named

    def _beside(self, places: Rows, match: Vectors) -> Vectors:
        """For each, the best match among the turns just before and after it, in one sitting."""
        best = np.zeros(len(self._times), np.float32)
        np.maximum.at(best, places, match)
        others = places[:, None] + _NEIGHBOURS
        gaps = abs(self._times.take(others, mode="clip") - self._times[places, None])
        is_near = (others >= 0) & (others < len(best)) & (gaps <= _SITTING_SECONDS)
        beside: Vectors = (best.take(others, mode="clip") * _FADING * is_near).max(1)
        return beside


def _bits(kinds: Collection[Kind]) -> int:
    return (KINDS[0] in kinds) | (KINDS[1] in kinds) << 1


def _top(scores: Vectors, count: int) -> Rows:
    return (
        np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    )
