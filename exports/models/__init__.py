from exports.models.releases import Release

__all__ = ["Release"]
