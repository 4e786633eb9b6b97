"""The steps of a create or update, as a browser without scripts sends them."""

import re

from django.core.files.uploadedfile import SimpleUploadedFile

from orchestrator.models import Stack


def upload(name, content):
    return SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())


def address(page):
    return page.request["PATH_INFO"]


def submit(page, blank=(), **typed):
    """Submit the parameters form with its current values, overridden by `typed`.

    `blank` has the box to tick under each parameter.
    """
    form = page.context["form"]
    shown = {field.name: field.value() for field in form}
    shown |= {name: "" for name in shown if name == "parameter-password"}
    shown |= {f"blank-parameter-{name}": box for name, box in dict(blank).items()}
    typed = {name if name in shown else f"parameter-{name}": text for name, text in typed.items()}
    return page.client.post(address(page), shown | typed, follow=True)


def approve(page):
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', page.text))
    fields["confirm"] = fields.get("confirm") or re.search(r'id="stack-name">(.*?)<', page.text)[1]
    answer = page.client.post(address(page), fields)
    is_refused = answer.get("Location", "").startswith(address(page))
    return page.client.get(answer.url) if is_refused else answer


def apply(world, page):
    approve(page)
    world.settle()
    return Stack.objects.get(parent=None)


def update(page, stack, **fields):
    source = stack.latest_revision().source
    fields = {"name": source.template, "text": source.files[source.template], **fields}
    return page.client.post(f"/stacks/{stack.id}/update/", fields, follow=True)
