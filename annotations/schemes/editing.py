"""The admins' page for the scheme: edit it, see what that touches, and then apply it."""

import hashlib
import json
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from annotations.review.form import layout
from annotations.schemes import changing, guidelines, sources, versions
from annotations.schemes.differences import candidates
from annotations.schemes.forms import AttributeForm, FileForm, SchemeForm
from annotations.schemes.planning import touches_in_words
from curation.access import ADMINS, PageRequest, dataset_page
from curation.models import Dataset
from modeling.schema.scheme import PRESETS, Scheme
from modeling.text import decode
from pairveil.core.accounts.receipts import repeatable
from pairveil.core.errors import UserError
from pairveil.core.forms import errors_into


@dataset_page(ADMINS)
def edit(request: PageRequest) -> HttpResponse:
    if "version" not in request.POST:
        return _opened(request)
    form, context = SchemeForm(request.POST), {}
    if request.headers.get("HX-Request"):
        return repeatable(render(request, "schemes/preview.html", _preview(request.dataset, form)))
    if form.is_valid():
        context = _review(request, form)
        with errors_into(form):
            if _is_saved(request, form, context):
                return redirect("schemes:edit", request.dataset.name)
    return _page(request, form, _preview(request.dataset, form) | context)


def _opened(request: PageRequest) -> HttpResponse:
    """With the present scheme, or with a preset, an earlier version or a file in its place."""
    dataset, scheme, origin = request.dataset, request.dataset.scheme, ""
    preset, number = request.GET.get("preset", ""), request.GET.get("version", "")
    upload = FileForm(request.POST or None, request.FILES or None)
    if upload.is_valid():
        with errors_into(upload):
            if not upload.cleaned_data["file"]:
                raise UserError("Choose a file.", field="file")
            scheme = sources.from_toml(decode(upload.cleaned_data["file"]), "file").scheme
            origin = "your file"
    elif preset in PRESETS:
        scheme, origin = sources.from_preset(preset, scheme).scheme, f"the preset “{preset}”"
    elif number in map(str, range(1, dataset.scheme_version)):
        scheme, origin = versions.scheme_at(dataset, int(number)), f"version {number}"
    form = SchemeForm.showing(scheme, dataset.scheme_version, preset if preset in PRESETS else "")
    return _page(request, form, _cards(dataset, scheme) | {"origin": origin, "upload": upload})


def _review(request: PageRequest, form: SchemeForm) -> dict[str, Any]:
    """What could go on under a new name, and a stamp of the change as it would be shown."""
    old, new = request.dataset.scheme, form.scheme
    renames: dict[str, str] = {}
    # An attribute's new name decides which of its classes are left over.
    for _ in ("attributes", "classes"):
        possible = candidates(old, new, renames)
        for key, choices in possible.items():
            target = request.POST.get(f"rename:{key}", form.earlier_names.get(key))
            if target in choices:
                renames[key] = target
    change = [new.as_dict(), renames, request.dataset.scheme_version]
    return {
        "renames": renames,
        "leaving": [
            {"key": key, "attribute": key.partition(".")[0], "value": key.partition(".")[2]}
            | {"choices": choices, "chosen": renames.get(key)}
            for key, choices in possible.items()
            if choices
        ],
        "stamp": hashlib.sha256(json.dumps(change).encode()).hexdigest(),
        "diff": guidelines.diff(old.guidelines, new.guidelines),
    }


def _is_saved(request: PageRequest, form: SchemeForm, context: dict[str, Any]) -> bool:
    """Saves only what touches nothing, or what the admin has just been shown."""
    dataset, data = request.dataset, form.cleaned_data
    scale = PRESETS[data["preset"]].income_scale if data["preset"] else ""
    options: dict[str, Any] = {"renames": context["renames"], "income_scale": scale}
    options["based_on"] = dataset.scheme_version
    is_shown = request.POST.get("shown") == context["stamp"]
    if not is_shown:
        result = changing.set_scheme(dataset, form.scheme, dry_run=True, **options)
        touches = touches_in_words(result["touches"])
        overtaken = list(versions.stored(dataset).filter(number__gt=data["version"]))
        if result["changes"] and (touches or overtaken or "shown" in request.POST):
            context |= {"changes": result["changes"], "touches": touches, "overtaken": overtaken}
            return False
    result = changing.set_scheme(dataset, form.scheme, request.user, confirmed=is_shown, **options)
    if result["changed"]:
        messages.success(request, f"Version {result['version']} is in force.")
    else:
        messages.info(request, "Nothing differs, so no version was made.")
    return True


def _page(request: PageRequest, form: SchemeForm, context: dict[str, Any]) -> HttpResponse:
    shared = {
        "form": form,
        "upload": FileForm(),
        "blank": AttributeForm(prefix="NEW", initial={"subjects": ["author", "depicted"]}),
        "presets": PRESETS,
    }
    return repeatable(render(request, "schemes/edit.html", shared | context))


def _preview(dataset: Dataset, form: SchemeForm) -> dict[str, Any]:
    return _cards(dataset, form.scheme) if form.is_valid() else {"problems": form.problems()}


def _cards(dataset: Dataset, scheme: Scheme) -> dict[str, Any]:
    return layout(scheme, dataset.usd_per_unit) | {"text": scheme.guidelines}
