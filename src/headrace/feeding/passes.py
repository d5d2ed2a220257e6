"""One consumer's pass over its share, and the state that resumes it."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any, Self

from headrace import errors
from headrace.data import Iterator
from headrace.data.splitting import Share
from headrace.data.stats import Stats
from headrace.feeding.ahead import Ahead
from headrace.feeding.elements import Row
from headrace.feeding.ledger import Worker
from headrace.feeding.source import Consumer, Dealing, Source
from headrace.feeding.terms import Terms, terms_of

_DEALING_VERSION = 2


class Pass:
    """Gives `prepare(row)` for each element. With `ahead`, a thread does that early."""

    def __init__(
        self,
        source: Source,
        consumer: Consumer,
        prepare: Callable[[Row], Any],
        *,
        worker: Worker | None = None,
        ahead: bool = False,
    ) -> None:
        self._source, self._worker = source, worker
        self._prepare, self._runs_ahead = prepare, ahead
        self._ahead: Ahead | None = None
        with source.ledger.page(worker) as page:
            epoch = page.start_pass(worker)
        dealing = Dealing(1 if page.deals_as_version_1 else _DEALING_VERSION)
        self._pipeline = source.pipeline_of(consumer, dealing)
        seeds = source.seeds_of(self._pipeline)
        if len(restored := page.restored_seeds.get(str(consumer.share), [])) == len(seeds):
            seeds = restored
        self._rows = Iterator(self._pipeline.rows, numpy=True, epoch=epoch, seed_values=seeds)
        self._watched = page.pinned_epoch is None and self._pipeline.needs_one_epoch
        if self._watched:
            self._check_count(epoch)
        self._note_terms()

    def _terms(self) -> Terms:
        rows, consumer, dealer = self._pipeline
        return terms_of(rows, consumer.share, dealer, self._rows.place().epoch)

    def _note_terms(self) -> None:
        """The loader's process can compare them with those of other ranks, which no worker can."""
        share = self._pipeline.consumer.share
        if share.ranks > 1 and share.worker == 0 and self._source.splits:
            terms = list(self._terms())
            with self._source.ledger.page(self._worker) as page:
                page.terms = terms

    def _check_count(self, epoch: int) -> None:
        """A pass that was cut short is often a look at one batch, which only one rank took."""
        with self._source.ledger.page(self._worker) as page:
            before, page.unfinished = page.unfinished, epoch
        if before not in (None, epoch):
            warnings.warn(
                "the last pass over this dataset was cut short, and counts as an epoch. If not "
                "all ranks made that pass, they now deal out different orders, and lose records. "
                "Call set_epoch before each epoch",
                errors.DataLossWarning,
                stacklevel=1,
            )

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            if not self._runs_ahead:
                return self._prepare(next(self._rows))
            self._ahead = self._ahead or Ahead(self._rows, self._prepare)
            return next(self._ahead)
        except StopIteration:
            self._note_end()
            raise

    def _note_end(self) -> None:
        if self._watched:
            self._watched = False
            with self._source.ledger.page(self._worker) as page:
                page.unfinished = None

    def state_dict(self) -> dict[str, Any]:
        """The place after the last element given, as plain data."""
        place = self._ahead.place if self._ahead else self._rows.place()
        return {
            "share": list(self._pipeline.consumer.share),
            "dealing": list(self._pipeline.dealing),
            "iterator": self._rows.state_at(place),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a place that the same worker of the same rank saved."""
        share, dealing, saved = _parts_of(state)
        pipeline = self._source.pipeline_of(self._consumer_for(share, dealing), dealing)
        rows = Iterator(pipeline.rows, numpy=True, epoch=0)
        rows.load_state_dict(saved)
        self.close()
        self._pipeline, self._rows, self._ahead = pipeline, rows, None
        with self._source.ledger.page(self._worker) as page:
            page.next_epoch, page.unfinished = rows.place().epoch + 1, None
            page.restored_seeds[str(share)] = rows.place().seeds
            page.deals_as_version_1 = dealing.version == 1
        self._note_terms()

    def _consumer_for(self, share: Share, dealing: Dealing) -> Consumer:
        """The consumer that a state is for, if that is this one."""
        consumer = self._pipeline.consumer
        if share != consumer.share:
            raise errors.InvalidArgumentError(
                f"the state is for {share}, but this is {consumer.share}"
            )
        return consumer

    def stats(self) -> Stats:
        """Where the pipeline's time and memory have gone so far."""
        return self._rows.stats()

    def close(self) -> None:
        """Stop the threads and close the files."""
        if self._ahead:
            self._ahead.close()
        self._rows.close()


def _parts_of(state: Any) -> tuple[Share, Dealing, dict[str, Any]]:
    match state:
        case {"share": [_, _, _, _] as share, "dealing": [int(version), [*indexed]], "iterator": _}:
            if version > _DEALING_VERSION:
                raise errors.InvalidArgumentError("the state needs a newer headrace")
            return Share(*share), Dealing(version, indexed), state["iterator"]
        case {"share": [_, _, _, _] as share, "iterator": {"version": 1} as saved}:
            return Share(*share), Dealing(1, []), saved
    raise errors.InvalidArgumentError("this is not the state of a TorchDataset or a JaxDataset")
