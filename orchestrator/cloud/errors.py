"""What can go wrong in a cloud call, sorted by what the caller should do about it."""

_GAP = " [...] "


class CloudError(Exception):
    """A failed cloud call. Unless it is a `TemporaryError`, retrying would fail the same way."""

    def __init__(self, message: str, *, status: int | None = None, may_have_acted: bool = False):
        super().__init__(message)
        self.status = status
        self.may_have_acted = may_have_acted
        self.retry_after = 0.0
        """The seconds for which the cloud asked not to be called again."""


class NotFound(CloudError):
    pass


class Conflict(CloudError):
    pass


class NotOffered(CloudError):
    """The cloud lacks the service or the extension."""


class CredentialsRefused(CloudError):
    """The credentials are wrong, expired or revoked. This says nothing about the object."""


class PluginLoops(CloudError):
    """A plug-in's method used up its processor time. Not even a read is worth repeating."""


class TemporaryError(CloudError):
    """Worth trying again: throttled, unreachable, timed out or broken for now."""


class WrongAnswer(TemporaryError):
    """The response came from a proxy or a missing route, so it says nothing about the object."""


class NotYet(TemporaryError):
    """Nothing is broken, but another object must first become idle or release this one."""


def brief(text: str, longest: int = 300) -> str:
    """Shorten a message, keeping both ends: a service may quote a whole request before the error.

    Mask secrets first, since a truncated one would no longer be recognised.
    """
    each = (longest - len(_GAP)) // 2
    return text if len(text) <= longest else text[:each] + _GAP + text[-each:]


def printable(text: str) -> str:
    """Replace unprintable characters with spaces, giving one line that any database can store."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def unreachable(url: str, error: BaseException) -> str:
    """A "could not reach" message with the innermost cause. Outer exceptions only wrap it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    cause = getattr(error, "verify_message", "") or getattr(error, "strerror", "") or str(error)
    return f"Could not reach {url}: {brief(cause).rstrip('.') or 'timed out'}."


def error_for(status: int, message: str, *, writing: bool, retry_after: float = 0) -> CloudError:
    # A 413 with a Retry-After is an older service's rate limit. Cinder's quota error has 0 there.
    is_throttled = status == 429 or (status == 413 and retry_after > 0)
    if is_throttled or status == 408 or status >= 500:
        error = TemporaryError(message, status=status, may_have_acted=writing and not is_throttled)
        error.retry_after = retry_after
        return error
    return {404: NotFound, 409: Conflict}.get(status, CloudError)(message, status=status)
