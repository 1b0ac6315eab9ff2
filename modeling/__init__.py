"""Training and evaluation on a release folder. Imports neither Django nor Celery."""
