"""A run of `pairveil train tgap`: its steps, its folder, its metrics and its report."""
