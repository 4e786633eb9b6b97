"""Writes a template from live servers. Heat has no such call."""

from orchestrator.commands.importing import import_servers

from .calls import Call, Json


def template(call: Call) -> Json:
    call.require_member("import servers")
    return {"template": import_servers(call.runtime, call.project, call.query.getlist("server"))}
