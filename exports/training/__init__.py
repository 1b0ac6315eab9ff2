"""Training runs on a release: their jobs, files and pages."""
