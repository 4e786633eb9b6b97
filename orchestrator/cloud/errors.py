"""What can go wrong in a cloud call, sorted by what the caller should do about it."""

_GAP = " [...] "


class CloudError(Exception):
    """The cloud said no, and would say so again."""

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
    """Wrong, expired or revoked. This says nothing of the object that was asked about."""


class TemporaryError(CloudError):
    """Worth trying again: throttled, unreachable, timed out or broken for now."""


class WrongAnswer(TemporaryError):
    """The answer is a proxy's, or is for a route that is missing. It says nothing of the object."""


class NotYet(TemporaryError):
    """Nothing is broken, but another object must become idle or let go first."""


def brief(text: str, longest: int = 300) -> str:
    """Keeps both ends, since a service may quote a whole request before it says what is wrong.

    Mask secrets first: half of one would no longer be recognised.
    """
    each = (longest - len(_GAP)) // 2
    return text if len(text) <= longest else text[:each] + _GAP + text[-each:]


def printable(text: str) -> str:
    """One line that any database can store."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def unreachable(url: str, error: BaseException) -> str:
    """With the innermost cause, which the layers around it only wrap in their own names."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    cause = getattr(error, "verify_message", "") or getattr(error, "strerror", "") or str(error)
    return f"Could not reach {url}: {brief(cause).rstrip('.') or 'timed out'}."


def error_for(status: int, message: str, *, writing: bool, retry_after: float = 0) -> CloudError:
    # A 413 is an older service's rate limit if it names a wait. Cinder's full quota names 0.
    is_throttled = status == 429 or (status == 413 and retry_after > 0)
    if is_throttled or status == 408 or status >= 500:
        error = TemporaryError(message, status=status, may_have_acted=writing and not is_throttled)
        error.retry_after = retry_after
        return error
    return {404: NotFound, 409: Conflict}.get(status, CloudError)(message, status=status)
