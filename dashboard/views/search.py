"""The results in the search dialog, which every page has."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from dashboard.forms.stack_list import LONGEST_SEARCH
from dashboard.presenters.search import search
from orchestrator.models import Project


class _SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=LONGEST_SEARCH)


@never_cache
def results(request: HttpRequest) -> HttpResponse:
    form, matches = _SearchForm(request.GET), None
    if form.is_valid() and (text := form.cleaned_data["q"]):
        matches = search(text, Project.objects.readable_by(request.user), timezone.now())
    return render(request, "dashboard/parts/matches.html", {"form": form, "matches": matches})
