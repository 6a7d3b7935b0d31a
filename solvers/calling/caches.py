"""Notice a cache between us and a model, so that the rest of the run can get past it."""

from dataclasses import dataclass, field


@dataclass
class CacheWatch:
    """Sees the responses to one model's requests that had no seed.

    A response that comes again with the same id and the same words is from a cache. From then on
    each request gets a seed of its own, so that no two are alike. That isn't done from the start,
    since a seed can crash some servers. A cache that ignores the seed too is found afterwards, by
    `scorers.repeats`.

    Attributes:
        found: A cache has been seen.
    """

    found: bool = False
    _content_by_id: dict[str, str] = field(default_factory=dict)
    _ids_are_reused: bool = False

    def rejects(self, response_id: str, content: str) -> bool:
        """Take note of a response, given by its digests, and say whether to ask for it again.

        Once a cache is found, every unseeded response is rejected. To reject only those that repeat
        would favour the rarer answers.
        """
        if response_id and not (self.found or self._ids_are_reused):
            earlier = self._content_by_id.get(response_id)
            self._content_by_id[response_id] = content
            self.found = earlier == content
            self._ids_are_reused = earlier not in (None, content)
        return self.found
