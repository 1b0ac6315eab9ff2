"""The only way to see an image."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from curation.access import MEMBERS, DatasetAPIView
from curation.images import files
from pairveil.core.api import ErrorsSerializer

# Long enough for a preloaded image to be used, and short, because of erasure.
_KEPT_BY_BROWSER = "private, max-age=600"


class ImageSizeSerializer(serializers.Serializer[Any]):
    size = serializers.ChoiceField(
        list(files.SIZES), required=False, help_text="Leave it out for the full size."
    )


class ImageView(DatasetAPIView):
    roles = MEMBERS

    @extend_schema(
        summary="An image, upright and without metadata",
        parameters=[ImageSizeSerializer],
        responses={(200, "image/*"): bytes, 400: ErrorsSerializer, 404: ErrorsSerializer},
    )
    def get(self, request: Request, sha256: str) -> HttpResponse:
        asked = ImageSizeSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size = asked.validated_data.get("size")
        image = get_object_or_404(self.dataset.images, sha256=sha256)
        try:
            content = files.rendition(image, size) if size else files.read(image)
        except FileNotFoundError:
            raise Http404("The image's file is missing from the file store.") from None
        kind = "png" if image.extension == "png" and not size else "jpeg"
        headers = {"Cache-Control": _KEPT_BY_BROWSER, "Vary": "Authorization, Cookie"}
        return HttpResponse(content, content_type=f"image/{kind}", headers=headers)
