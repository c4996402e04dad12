"""The errors that gieok raises on purpose. Each message is one line that names the cause."""


class GieokError(Exception):
    """Base of every error below."""


class InputError(GieokError, ValueError):
    """A message, persona, setting or data file cannot be used."""


class NotFoundError(InputError):
    """There is no memory with that id."""


class ModelError(GieokError):
    """A model cannot be fetched or loaded."""


class EndpointError(ModelError):
    """The server that writes the replies cannot be reached, or has failed."""


class StoreError(GieokError):
    """A memory store cannot be opened, read or written."""


def first_line(error: BaseException) -> str:
    """Shorten a library's error to the part that fits in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
