"""The files of a root stack's revisions, each stored once."""

from collections.abc import Collection, Iterable

from django.db import models
from django.utils.crypto import salted_hmac

from .fields import SealedJSONField
from .statements import write_rows


class StoredFile(models.Model):
    root = models.ForeignKey("Stack", models.CASCADE, related_name="files", db_index=False)
    key = models.CharField(max_length=32)
    """How revisions refer to it. Unlike the digest, it survives a rotation of the secret key."""
    digest = models.CharField(max_length=64)
    text = SealedJSONField(always=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["root", "key"], name="file_key"),)
        indexes = (models.Index(fields=["root", "digest"], name="files_by_digest"),)

    def __str__(self) -> str:
        return self.key


def digest_of(root_id: str, text: str) -> str:
    """A keyed digest, so that someone who reads the database cannot test a guess at a file."""
    message = f"{root_id} {text}".encode(errors="surrogatepass")
    return salted_hmac("hearth.file", message, algorithm="sha256").hexdigest()


def store_files(root_id: str, revision: int, texts: Iterable[str]) -> dict[str, str]:
    """Store the texts that are new to a locked root stack, and return the key of every text."""
    digests = {text: digest_of(root_id, text) for text in texts}
    stored = StoredFile.objects.filter(root_id=root_id, digest__in=list(digests.values()))
    keys = dict(stored.values_list("digest", "key")) if revision > 1 else {}
    new = [
        StoredFile(root_id=root_id, key=f"{revision}.{number}", digest=digest, text=text)
        for number, (text, digest) in enumerate(digests.items())
        if digest not in keys
    ]
    write_rows(StoredFile, new, ("root_id", "key", "digest", "text"))
    keys |= {it.digest: it.key for it in new}
    return {text: keys[digest] for text, digest in digests.items()}


def read_files(root_id: str, keys: Collection[str]) -> dict[str, str]:
    return dict(StoredFile.objects.filter(root_id=root_id, key__in=keys).values_list("key", "text"))


def renew_digests() -> None:
    """Key every digest with the present secret key."""
    for file in StoredFile.objects.iterator(chunk_size=100):
        file.digest = digest_of(file.root_id, file.text)
        file.save(update_fields=["digest"])
