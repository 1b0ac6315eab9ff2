"""The public home of `filters`. The method itself is in `modeling.defences.tgap`."""
