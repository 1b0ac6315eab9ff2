"""Imports the modules that declare this app's jobs."""
