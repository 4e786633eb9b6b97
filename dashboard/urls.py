from channels.security.websocket import WebsocketDenier
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path, re_path

from dashboard.live.consumers import OverviewFeed, StackFeed, StackListFeed
from orchestrator import commands

from .forms.accounts import SignInForm
from .views import (
    accounts,
    actions,
    activity,
    api_access,
    clouds,
    drafts,
    editor,
    groups,
    metric_sources,
    monitoring,
    overview,
    resources,
    revisions,
    sandbox,
    search,
    stacks,
    types,
)

_sign_in = LoginView.as_view(form_class=SignInForm, redirect_authenticated_user=True)

_ALARM = "projects/<project_id>/sandbox/alarms/<slug:alarm_id>"
_SOURCE = "projects/<project_id>/metrics/<name>"

urlpatterns = [
    path("", overview.page, name="home"),
    path("search/", search.results, name="search"),
    path("healthz", monitoring.health),
    path("readyz", monitoring.readiness, name="readiness"),
    path("metrics", monitoring.metrics),
    path("accounts/login/", _sign_in, name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("accounts/link/<int:user_id>/<token>/", accounts.follow_link, name="sign-in-link"),
    path("clouds/", clouds.page, name="clouds"),
    path("types/", types.listing, name="types"),
    path("types/<type_name>/", types.detail, name="type"),
    path("projects/<project_id>/", stacks.listing, name="stacks"),
    path("projects/<project_id>/activity/", activity.of_project, name="activity"),
    path("projects/<project_id>/quotas/", overview.quotas, name="quotas"),
    path("projects/<project_id>/new/", drafts.new, name="new"),
    path("projects/<project_id>/editor/colours/", editor.colours, name="colours"),
    path("projects/<project_id>/editor/problems/", editor.problems, name="problems"),
    path("projects/<project_id>/examples/<name>/", drafts.run_example, name="example"),
    path("projects/<project_id>/examples/<name>/plan/", drafts.plan_example, name="example-plan"),
    path("projects/<project_id>/sandbox/", sandbox.page, name="sandbox"),
    path("projects/<project_id>/sandbox/inventory/", sandbox.inventory, name="inventory"),
    path(
        "projects/<project_id>/sandbox/servers/<slug:server_id>/",
        sandbox.inject_fault,
        name="inject_fault",
    ),
    path(
        "projects/<project_id>/sandbox/servers/<slug:server_id>/application/",
        sandbox.set_application,
        name="set-application",
    ),
    path(f"{_ALARM}/fire/", sandbox.set_alarm, {"state": "alarm"}, "fire-alarm"),
    path(f"{_ALARM}/clear/", sandbox.set_alarm, {"state": "ok"}, "clear-alarm"),
    path("projects/<project_id>/metrics/", metric_sources.page, name="metric-sources"),
    path(f"{_SOURCE}/test/", metric_sources.test, name="test-metric-source"),
    path(f"{_SOURCE}/remove/", metric_sources.remove, name="remove-metric-source"),
    path("projects/<project_id>/api/", api_access.page, name="api-access"),
    path(
        "projects/<project_id>/api/revoke/<slug:credential_id>/", api_access.revoke, name="revoke"
    ),
    path("stacks/<stack_id>/", stacks.detail, name="stack"),
    path("stacks/<stack_id>/events/", stacks.events, name="events"),
    path("stacks/<stack_id>/resources/<resource_id>/", resources.page, name="resource"),
    path("stacks/<stack_id>/resources/<resource_id>/facts/", resources.facts),
    path("stacks/<stack_id>/resources/<resource_id>/scaling/", groups.scaling),
    path("stacks/<stack_id>/resources/<resource_id>/chart/", groups.chart),
    path("stacks/<stack_id>/resources/<resource_id>/replay/", groups.replay),
    path("stacks/<stack_id>/activity/", activity.of_stack, name="stack-activity"),
    path("stacks/<stack_id>/revisions/", revisions.page, name="revisions"),
    path("stacks/<stack_id>/revisions/<int:number>/", drafts.go_back, name="go-back"),
    path("stacks/<stack_id>/update/", drafts.update, name="update"),
    path("stacks/<stack_id>/retry/", drafts.retry, name="retry"),
    path("stacks/<stack_id>/suspend/", actions.run, {"command": commands.suspend_stack}, "suspend"),
    path("stacks/<stack_id>/resume/", actions.run, {"command": commands.resume_stack}, "resume"),
    path("stacks/<stack_id>/delete/", actions.run, {"command": commands.delete_stack}, "delete"),
    path("stacks/<stack_id>/check/", actions.run, {"command": commands.check_stack}, "check"),
    path("stacks/<stack_id>/look/", actions.run, {"command": commands.scan_stack}, "look"),
    path("stacks/<stack_id>/heal/", actions.heal, name="heal"),
    path("stacks/<stack_id>/repair/", drafts.repair, name="repair"),
    path("stacks/<stack_id>/cancel/", actions.cancel, name="cancel"),
    path("stacks/<stack_id>/unhook/", actions.unhook, name="unhook"),
    path("stacks/<stack_id>/mark/", actions.mark, name="mark"),
    path("stacks/<stack_id>/replace/", actions.replace_member, name="replace"),
    path("stacks/<stack_id>/remove/", actions.remove_member, name="remove"),
    path("stacks/<stack_id>/protect/", actions.protect_member, name="protect"),
    path("stacks/<stack_id>/resize/", actions.resize, name="resize"),
    path("stacks/<stack_id>/signal/", actions.signal, name="signal"),
    path("stacks/<stack_id>/webhook/", actions.webhook, name="webhook"),
    path("stacks/<stack_id>/reveal/", actions.reveal_output, name="reveal"),
    path("drafts/<uuid:draft_id>/files/", drafts.files, name="draft-files"),
    path("drafts/<uuid:draft_id>/parameters/", drafts.parameters, name="draft-parameters"),
    path("drafts/<uuid:draft_id>/choices/", drafts.choices, name="draft-choices"),
    path("drafts/<uuid:draft_id>/plan/", drafts.plan, name="draft-plan"),
]

websocket_urlpatterns = [
    path("live/overview/", OverviewFeed.as_asgi()),
    path("live/projects/<slug:id>/", StackListFeed.as_asgi()),
    path("live/stacks/<slug:id>/", StackFeed.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
